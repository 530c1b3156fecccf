// Compare, on one prompt: a small tree for each decoder, three charts and the bill.
(() => {
  const { h, fill, button, ask, attempt, plot, theme, number } = Semie;

  // A step is marked where its words were this uncertain, in nats, and its meaning this certain.
  const UNCERTAIN_WORDS = 1.0;
  const CERTAIN_MEANING = 0.35;

  let parts, charts, requestFill;
  let race = null;
  const pump = new Semie.Pump(() => race && drawAbout());

  const position = (step) => Math.max(...step.nodes.map((node) => node.position));
  const nameOf = (run) =>
    run.header.label +
    (new Set(race.runs.map((r) => r.header.settings.budget)).size > 1 ? `, G=${run.header.settings.budget}` : "");

  function mount(element, submit) {
    requestFill = submit;
    parts = { about: h(".s-about"), lanes: h(".s-lanes"), bill: h(".s-panel") };
    charts = [
      Semie.figure("Branches alive", "semie-width", 300, (canvas) =>
        drawLines(
          canvas,
          "branches",
          (step) => step.nodes.filter((n) => n.fate === "kept" && !n.finished).length,
          "vh",
        ),
      ),
      Semie.figure("Tokens spent", "semie-tokens", 300, (canvas) =>
        drawLines(canvas, "generated tokens", (step) => step.spent.generated_tokens, "linear"),
      ),
      Semie.figure("Words against meanings, on SEMIE's path", "semie-entropies", 300, drawEntropies),
    ];
    fill(
      element,
      h(
        ".s-stack",
        parts.about,
        parts.lanes,
        h(
          ".s-columns",
          charts.map((chart) => chart.element),
        ),
        parts.bill,
      ),
    );
    Semie.keepDrawn(parts.lanes, draw);
    Semie.whenShown(
      element,
      attempt(async () => {
        const before = !race && Semie.memory.get("race");
        const reply =
          race ||
          (before && (await ask("race.reopen", { race: before }).catch(() => null))) ||
          (await ask("race.recorded"));
        if (!race) show(reply, true);
      }),
    );
  }

  function show(reply, politely) {
    pump.stop();
    race = { ...reply, wholes: reply.runs, runs: reply.runs.map((whole) => new Semie.Run(whole)), politely };
    race.lanes = race.runs.map((run, index) => lane(run, race.wholes[index].id));
    Semie.memory.set("race", race.id);
    fill(
      parts.lanes,
      race.lanes.map((each) => each.element),
    );
    if (race.wholes[0].source !== "live" || politely) requestFill();
    draw();
  }

  function lane(run, id) {
    const open = attempt(async () => Semie.explore.show(await ask("explore.open_run", { run: id })));
    const [head, tree, answer] = [
      h(".s-lane-head"),
      h(".s-lane-tree", { onclick: open, title: "Open in Explore" }),
      h(".s-lane-answer"),
    ];
    return {
      head,
      tree,
      answer,
      open,
      element: h(".s-panel.s-lane", { "data-decoder": run.header.settings.decoder }, head, tree, answer),
    };
  }

  function draw() {
    if (!race || !parts.lanes.clientWidth) return;
    const tokens = Math.max(20, ...race.runs.map((run) => (run.steps.length ? position(run.steps.at(-1)) : 0)));
    const ours = race.runs.findLastIndex((run) => run.header.settings.decoder === "semie");
    race.runs.forEach((run, index) => {
      const { head, tree, answer, open } = race.lanes[index];
      const correct = race.correct[index];
      const whyNot = attempt(() => Semie.clusters.showMiss(race.wholes[ours].id, race.wholes[index].id));
      fill(
        head,
        h("b.s-decoder", { style: { "--colour": run.header.colour } }, nameOf(run)),
        correct != null && h(correct ? "b.s-right" : "b.s-warning", correct ? "✓ right" : "✗ wrong"),
        h("span.s-muted", `${number(run.steps.at(-1)?.spent.generated_tokens ?? 0)} tokens`),
        button("Open in Explore", open, { class: "s-link" }),
      );
      const text =
        run
          .leadingPath()
          .map((node) => node.text)
          .join("") + (run.answer?.cut ? " [cut at T]" : "");
      fill(
        answer,
        h(".s-lane-text", { tabindex: 0 }, text),
        run.answer &&
          race.runs[ours]?.answer &&
          run.answer.text !== race.runs[ours].answer.text &&
          button("Why did SEMIE miss this text?", whyNot, { class: "s-link" }),
      );
      answer.firstChild.scrollTop = answer.firstChild.scrollHeight;
      Semie.drawOutline(tree, run, { height: tree.clientHeight, tokens, colour: run.header.colour });
    });
    charts.forEach((chart) => chart.redraw());
    fill(
      parts.bill,
      h("strong", "The full bill"),
      Semie.table(
        ["Decoder", "Generated tokens", "Computed tokens", "Judge pairs", "Seconds"],
        race.runs.map((run) => {
          const spent = run.steps.at(-1)?.spent ?? {
            generated_tokens: 0,
            computed_tokens: 0,
            judge_pairs: 0,
            seconds: 0,
          };
          return [
            h("span.s-decoder", { style: { "--colour": run.header.colour } }, nameOf(run)),
            number(spent.generated_tokens),
            number(spent.computed_tokens),
            number(spent.judge_pairs),
            spent.seconds.toFixed(1),
          ];
        }),
      ),
      h(
        "p.s-muted",
        "Computed tokens count equal prefixes once. The decoders share each forward pass, and split its seconds by their rows.",
      ),
    );
    drawAbout();
  }

  function drawAbout() {
    const { source, header } = race.wholes[0];
    const unfinished = race.runs.some((run) => !run.answer);
    fill(
      parts.about,
      h(
        `span.s-tag.s-${source}`,
        source === "recorded" ? "Recorded race" : pump.running ? "Racing" : unfinished ? "Stopped" : "Finished",
      ),
      h(
        "span.s-muted",
        ` ${header.model.split("/").pop()} · seed ${header.settings.seed} · each tree runs along the tokens of the answer. One prompt proves nothing: try a set of problems. `,
      ),
      unfinished && !pump.running && button("Go on", attempt(run)),
    );
  }

  const legend = { showlegend: true, legend: { orientation: "h", y: 1.02, yanchor: "bottom", font: { size: 11 } } };
  const positionAxis = { title: { text: "position (tokens)" }, rangemode: "tozero" };

  function drawLines(canvas, title, value, shape) {
    const traces = (race?.runs ?? []).map((run) => ({
      name: nameOf(run),
      x: run.steps.map(position),
      y: run.steps.map(value),
      mode: "lines",
      // Best-of-n and self-consistency draw the same samples, so one is dashed to let the other show.
      line: {
        color: run.header.colour,
        shape,
        width: run.header.settings.decoder === "semie" ? 3 : 1.8,
        dash: run.header.settings.decoder === "self-consistency" ? "dash" : "solid",
      },
    }));
    plot(canvas, traces, { ...legend, xaxis: positionAxis, yaxis: { title: { text: title }, rangemode: "tozero" } });
  }

  function drawEntropies(canvas) {
    const run = race?.runs.findLast((each) => each.header.settings.decoder === "semie");
    const path = run?.leadingPath() ?? [];
    const start = (node) => node.position - node.tokenEntropies.length;
    const meaning = (node) => run.steps[node.step].entropy;
    const marked = path.filter(
      (node) => Math.max(...node.tokenEntropies) >= UNCERTAIN_WORDS && (meaning(node) ?? Infinity) <= CERTAIN_MEANING,
    );
    const along = (value) =>
      path.flatMap((node) => node.tokenEntropies.map((entropy, offset) => value(node, entropy, offset)));
    const x = along((node, _, offset) => start(node) + offset + 0.5);
    const text = along((node) => Semie.plotText(node.text));
    plot(
      canvas,
      [
        {
          name: "token entropy",
          x,
          y: along((_, entropy) => entropy),
          text,
          mode: "lines",
          line: { color: theme(canvas).muted, width: 1.2 },
          hovertemplate: "%{text}<extra></extra>",
        },
        {
          name: "Ĥ<sub>sem</sub>",
          x,
          y: along(meaning),
          mode: "lines",
          line: { color: Semie.decoders.semie.colour, width: 3, shape: "hvh" },
          hoverinfo: "skip",
        },
        {
          name: `words unsure (≥ ${UNCERTAIN_WORDS}), meaning sure (≤ ${CERTAIN_MEANING})`,
          x: [null],
          y: [null],
          mode: "markers",
          marker: { symbol: "square", size: 12, color: "rgba(230,159,0,0.35)" },
        },
      ],
      {
        ...legend,
        xaxis: positionAxis,
        yaxis: { title: { text: "nats" }, rangemode: "tozero" },
        shapes: marked.map((node) => ({
          type: "rect",
          x0: start(node),
          x1: node.position,
          yref: "paper",
          y0: 0,
          y1: 1,
          fillcolor: "rgba(230,159,0,0.25)",
          line: { width: 0 },
          layer: "below",
        })),
      },
    );
  }

  function run() {
    const mine = race;
    return pump.run(async () => {
      const news = await ask("race.advance", { race: mine.id, have: mine.runs.map((each) => each.steps.length) });
      mine.runs.forEach((each, index) => each.add(news.runs[index]));
      mine.correct = news.correct;
      draw();
      return mine.runs.some((each) => !each.answer);
    });
  }

  let stops = 0;
  Semie.race = {
    mount,
    /** Shows runs that were made elsewhere, such as one problem of a benchmark. */
    async open(reply) {
      Semie.showTab("compare", "one-prompt");
      await Semie.mounted("race");
      show(reply);
    },
    fillForm(form) {
      const { prompt, settings } = race.wholes[0].header;
      return race.politely && form.prompt
        ? form
        : { prompt, expected: race.expected, budget: settings.budget, cap: settings.cap };
    },
    start: attempt(async ({ decoders, expected, ...form }) => {
      const before = stops;
      show(await ask("race.start", { form, decoders, expected: expected ?? "" }));
      if (stops === before) await run();
    }),
    stop() {
      stops++;
      pump.stop();
    },
  };
})();
