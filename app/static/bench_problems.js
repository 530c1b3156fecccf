// Benchmarks: the problems behind a point A, beside those of a point B, and the way from a problem to Compare.
(() => {
  const { h, fill, button, choice, ask, attempt, number } = Semie;

  const FIRST_ROWS = 100;
  const FILTERS = {
    All: () => true,
    "A wrong": ({ a }) => !a.correct,
    "A wrong, B right": ({ a, b }) => !a.correct && b?.correct === true,
    "A right, B wrong": ({ a, b }) => a.correct && b?.correct === false,
  };

  let element, list, again, opener;
  let shown = null; // points a and b, the `others` that may be b, and the server's listing
  let filter = "All";
  let requests = 0;
  const pump = new Semie.Pump(() => {});

  const shortName = ({ decoder, variant }) =>
    variant ? Semie.benchAblations.variantName(variant) : Semie.decoderStyle(decoder).label;
  const pointName = (point) => `${shortName(point)}, G=${point.budget}`;
  const signed = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;
  const verdict = ({ interval: [low, high] }, subject = "") =>
    low > 0 ? `${subject}better` : high < 0 ? `${subject}worse` : "too close to tell";

  /** Names a point for the server. `label` is for its lane in Compare, and `name` for this panel. */
  function pickOf({ source, model, dataset }, point) {
    const { decoder, budget, variant, accuracy } = point;
    const names = { label: shortName(point), name: pointName(point) };
    return { source, model, dataset, decoder, budget, variant, accuracy, ...names };
  }

  function mount() {
    [list, again] = [h(".s-stack"), h(".s-stack.s-note", { role: "status" })];
    const onkeydown = (event) => event.key === "Escape" && dismiss();
    element = h(
      "section.s-panel.s-stack.s-bench-problems",
      { hidden: true, tabindex: -1, "aria-label": "Problems", onkeydown },
      list,
      again,
    );
    return element;
  }

  function link(panel, point, content) {
    const name = `Problems of ${pointName(point)}`;
    return button(
      content,
      attempt(() => showPoint(panel, point)),
      { class: "s-link", title: name, "aria-label": name, "data-key": `${panel.source} ${name}` },
    );
  }

  /** B starts as the most accurate rival at the same budget. */
  function showPoint(panel, point) {
    const kin = point.variant ? panel.ablations : panel.points;
    const others = kin.filter((each) => each !== point).map((each) => pickOf(panel, each));
    const [b] = others.filter((each) => each.budget === point.budget).sort((x, y) => y.accuracy - x.accuracy);
    return showPair(pickOf(panel, point), b ?? others[0], others, "All");
  }

  async function showPair(a, b, others, firstFilter) {
    opener = document.activeElement;
    filter = firstFilter;
    await load(a, b, others);
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest" });
  }

  async function load(a, b, others) {
    const mine = ++requests;
    const listing = await ask("bench_problems.listing", { a, b });
    if (mine !== requests) return;
    shown = { a, b, others, ...listing, rows: FIRST_ROWS };
    cancel();
    element.hidden = false;
    draw();
  }

  function draw() {
    const { a, b, others, problems, paired } = shown;
    const filters = Object.keys(FILTERS)
      .slice(0, b ? 4 : 2)
      .map((name) => [name, `${name} (${problems.filter(FILTERS[name]).length})`]);
    const matching = problems.filter(FILTERS[filter]);
    const outcome = (run) =>
      run
        ? [
            h(run.correct ? "b.s-right" : "b.s-warning", run.correct ? "✓ right" : "✗ wrong"),
            h("span.s-muted", ` ${number(run.tokens)} tokens`),
          ]
        : h("span.s-muted", "not run");
    const rows = matching.slice(0, shown.rows).map((problem) => [
      button(
        problem.prompt ? `${problem.id}. ${problem.prompt}` : `Problem ${problem.id}`,
        attempt(() => openRuns(problem)),
        { class: "s-link", title: "Open its runs in Compare" },
      ),
      outcome(problem.a),
      ...(b ? [outcome(problem.b)] : []),
    ]);
    const chooseB = attempt((place) => load(a, others[place], others));
    fill(
      list,
      h(
        ".s-bar",
        h("strong", `A: ${a.name}`),
        others.length
          ? choice(
              "against B",
              others.map((each, place) => [place, each.name]),
              others.indexOf(b),
              chooseB,
            )
          : b && h("strong", `against B: ${b.name}`),
        choice("Show", filters, filter, (name) => ((filter = name), draw())),
        h(".s-spacer"),
        button("Close", dismiss),
      ),
      h(
        "p.s-muted",
        `${Semie.benchmarks.shortModel(a.model)} on ${a.dataset}. `,
        paired &&
          `On the ${Semie.count(paired.n, "problem")} that both ran, B's accuracy minus A's is ` +
            `${signed(paired.difference)} points (95% interval ${paired.interval.map(signed).join(" to ")}): ` +
            `${verdict(paired, "B is ")}. `,
        "Click a problem to see its runs in Compare.",
      ),
      rows.length ? Semie.table(["Problem", "A", ...(b ? ["B"] : [])], rows) : h("p", "No problem is of this kind."),
      matching.length > shown.rows && h("div", button(`Show all ${number(matching.length)}`, showAll)),
    );
  }

  function showAll() {
    shown.rows = Infinity;
    draw();
  }

  async function openRuns(problem) {
    const { a, b, others } = shown;
    const picks = b ? [a, b] : [a];
    const rivals = others.filter((each) => each !== b && each.budget === a.budget);
    cancel();
    const reply = await ask("bench_problems.open_runs", { picks, rivals, problem: problem.id });
    if (reply.race) await Semie.race.open(reply.race);
    else offerDecoding(picks, problem.id, reply.again);
  }

  function offerDecoding(picks, problem, { model, needsData }) {
    const { form, field, submitButton, isPrivate } = Semie.benchmarks;
    const data = h("input", { size: 34, placeholder: "empty: fetch it from the hub" });
    fill(
      again,
      h(
        "p",
        `These results keep no traces. Problem ${problem} can be decoded again with the same settings and seed. `,
        "That loads ",
        h("b", model),
        ", and downloads it first if need be.",
      ),
      form(
        () => decodeAgain(picks, problem, data.value),
        needsData && isPrivate() && field(`Your copy of ${picks[0].dataset}`, data),
        submitButton("Decode again"),
        button("Cancel", cancel),
      ),
    );
    again.querySelector("[type=submit]").focus();
  }

  async function decodeAgain(picks, problem, data) {
    const offer = [...again.children];
    const progress = h("span", "Loading the model…");
    fill(again, h(".s-bar", h("progress"), progress, button("Stop", cancel)));
    again.querySelector("button").focus();
    try {
      const { race, tokens } = await ask("bench_problems.decode_again", { picks, problem, data });
      if (progress.isConnected) await finish(race, tokens, progress);
      if (progress.isConnected) await conclude(await ask("race.reopen", { race: race.id }));
    } catch (error) {
      if (progress.isConnected) fill(again, offer);
      throw error;
    }
  }

  function finish(race, expected, progress) {
    const runs = race.runs.map((whole) => new Semie.Run(whole));
    return pump.run(async () => {
      const news = await ask("race.advance", { race: race.id, have: runs.map((run) => run.steps.length) });
      runs.forEach((run, place) => run.add(news.runs[place]));
      const spent = runs.reduce((sum, run) => sum + tokensOf(run), 0);
      fill(progress, `Decoding: ${number(spent)} of ${number(expected)} tokens`);
      return runs.some((run) => !run.answer);
    });
  }

  const tokensOf = (run) => run.steps.at(-1)?.spent.generated_tokens ?? 0;

  function conclude(race) {
    cancel();
    return Semie.race.open(race);
  }

  function cancel() {
    pump.stop();
    if (again.contains(document.activeElement)) element.focus({ preventScroll: true });
    fill(again);
  }

  function close() {
    requests++;
    cancel();
    element.hidden = true;
  }

  function dismiss() {
    close();
    opener?.focus();
  }

  Semie.benchProblems = { mount, link, showPoint, showPair, close, pickOf, pointName, signed, verdict };
})();
