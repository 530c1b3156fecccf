// Tools that look beyond one step: another judge on the whole run, a missed answer, and labelled pairs.
(() => {
  const { h, fill, button, ask, attempt, count } = Semie;

  const [surveyResult, missPicker, scoreResult] = [
    h(".s-stack", { role: "status" }),
    h(".s-bar"),
    h(".s-stack", { role: "status" }),
  ];
  const stop = button("Stop", () => pump.stop(), { hidden: true });
  const pump = new Semie.Pump(() => (stop.hidden = !pump.running));

  function openRun() {
    const state = Semie.clusters.state();
    if (!state?.run) throw new Semie.Refusal("Open a step of a run first.");
    return state;
  }

  /** Asks about each step in turn, and reports as it goes. */
  async function survey(changes, report) {
    const { run, steps } = openRun();
    const found = [];
    let index = 0;
    await pump.run(async () => {
      found.push(await ask("clusters.survey_step", { run, index, changes }));
      fill(surveyResult, report(++index, steps, found.filter(Boolean), run));
      return index < steps;
    });
    await Semie.explore.refresh(run);
  }

  const rejudge = attempt(() => {
    const { changes } = openRun();
    if (!Object.keys(changes).length) throw new Semie.Refusal("Change a setting under “What if…” first.");
    const arrow = (pair, digits = 0) => pair.map((value) => value.toFixed(digits)).join(" → ");
    const described = Object.entries(changes)
      .map((entry) => entry.join(" = "))
      .join(", ");
    return survey(changes, (done, steps, found, run) => [
      h("p", `With ${described}, ${found.length} of ${done < steps ? `the first ${done}` : done} steps would change.`),
      found.length > 0 &&
        Semie.table(
          ["Step", "Clusters", Semie.symbols("Ĥ_sem"), Semie.symbols("B_t"), "Other beams go on"],
          found.map((change) => [
            button(`Step ${change.step}`, () => Semie.clusters.open(run, change.step - 1), { class: "s-link" }),
            arrow(change.clusters),
            arrow(change.semantic_entropy, 2),
            arrow(change.branching_factor),
            change.other_beams ? "yes" : "no",
          ]),
        ),
    ]);
  });

  const findWarnings = attempt(() =>
    survey({}, (done, steps) =>
      h("p", `Every pair of ${done} of ${steps} steps is judged. The tree marks what is worth a look with ⚠.`),
    ),
  );

  async function score(file) {
    const { judge, rule, view, checks, similarity } = Semie.clusters.state()?.settings ?? {};
    fill(scoreResult, "Scoring…");
    const result = await ask("clusters.score", { file, changes: { judge, rule, view, checks, similarity } }).finally(
      () => fill(scoreResult),
    );
    fill(
      scoreResult,
      h(
        "p",
        h(
          "b",
          `${count(result.wrong_merges, "wrong merge")} in ${result.different_pairs} pairs that differ, ${count(result.wrong_splits, "wrong split")} in ${result.same_pairs} that mean the same, `,
        ),
        `${result.milliseconds_per_pair.toFixed(1)} ms a pair.`,
      ),
      result.mistakes.length > 0 &&
        h(
          "details",
          h("summary", "The mistakes"),
          Semie.table(
            ["One", "The other", "The judge said"],
            result.mistakes.map((m) => [...m.texts, m.explanation]),
          ),
        ),
    );
  }

  async function refresh() {
    const run = Semie.clusters.state()?.run;
    const rivals = run ? await ask("clusters.rivals", { run }).catch(() => []) : [];
    fill(
      missPicker,
      rivals.length
        ? Semie.choice(
            "Another run",
            [["", "Choose…"], ...rivals],
            "",
            attempt((other) => other && Semie.clusters.showMiss(run, other)),
          )
        : h("span.s-muted", "Race this prompt in Compare first."),
      Semie.fileButton("Open another decoder's run", async (file) =>
        Semie.clusters.showMiss(openRun().run, (await ask("explore.open_file", { file })).id),
      ),
    );
  }

  const panel = () =>
    h(
      "details.s-panel.s-tool",
      h("summary", "Beyond this step: the whole run, a missed answer, labelled pairs"),
      h(
        ".s-columns",
        h(
          ".s-stack",
          h("h3", "The whole run"),
          h(
            ".s-bar",
            button("Re-judge with the what-if settings", rejudge),
            button("Look for warnings", findWarnings),
            stop,
          ),
          surveyResult,
        ),
        h(".s-stack", h("h3", "Why did SEMIE miss it?"), missPicker),
        h(
          ".s-stack",
          h("h3", "Score the what-if judge"),
          h(
            ".s-bar",
            Semie.fileButton("On your labelled pairs", score),
            button(
              "On the built-in pairs",
              attempt(() => score()),
              { title: "Model-labelled; the default judge was tuned on half of them" },
            ),
          ),
          scoreResult,
        ),
      ),
    );

  Semie.judgeTools = { panel, refresh };
})();
