// Benchmarks: what changed between two folders, problem by problem.
(() => {
  const { h, fill, button, choice, ask, attempt, percent, number } = Semie;

  function drawForm(element, sources) {
    const { form, submitButton, folderName } = Semie.benchmarks;
    if (sources.length < 2) return fill(element, h("p", "This needs two folders. Run or open another one first."));
    const chosen = { before: sources.at(-2), after: sources.at(-1) };
    const options = sources.map((source) => [source, folderName(source)]);
    const result = h(".s-stack");
    const compare = async () => {
      const asked = { ...chosen };
      fill(result);
      draw(result, asked, await ask("benchmarks.changes", asked));
    };
    fill(
      element,
      form(
        compare,
        choice("Before", options, chosen.before, (source) => (chosen.before = source)),
        choice("After", options, chosen.after, (source) => (chosen.after = source)),
        submitButton("Compare"),
        h("span.s-muted", "Did a change help? Run the same problems into two folders."),
      ),
      result,
    );
  }

  function draw(element, sources, { changes, folders, settings, otherProblems }) {
    const { pointName, signed, verdict } = Semie.benchProblems;
    const changed = Object.entries(settings ?? {}).map(([name, [old, now]]) => `${name} ${old} → ${now}`);
    const seeds = [...new Set(Object.values(folders).map(({ plan }) => plan?.settings.seed ?? "not recorded"))];
    const title = (change) => `${Semie.benchmarks.shortModel(change.model)} on ${change.dataset}`;
    const problems = (change, kind, filter) => {
      const open = attempt(() => showProblems(sources, change, filter));
      return change[kind].length ? button(`${change[kind].length} ${kind}`, open, { class: "s-link" }) : "0";
    };
    const row = (change) => [
      pointName(change),
      change.n,
      `${percent(change.before.accuracy)} → ${percent(change.after.accuracy)}`,
      problems(change, "fixed", "A wrong, B right"),
      problems(change, "broken", "A right, B wrong"),
      `${signed(change.difference)} (${change.interval.map(signed).join(" to ")})`,
      verdict(change),
      `${number(change.before.mean_tokens)} → ${number(change.after.mean_tokens)}`,
    ];
    const head = ["Point", "n", "Accuracy", "Fixed", "Broken", "Change, % points (95% interval)", "Verdict", "Tokens"];
    fill(
      element,
      settings && h("p", changed.length ? `Settings that differ: ${changed.join(", ")}.` : "The settings are equal."),
      otherProblems && h("p.s-note", "The data set differs between the two, so equal ids may be other problems."),
      [...Map.groupBy(changes, title)].map(([name, own]) => [
        h("strong", `${name} · seed ${seeds.join(" → ")}`),
        Semie.table(head, own.map(row)),
      ]),
    );
  }

  function showProblems(sources, change, filter) {
    const [a, b] = ["before", "after"].map((side) => {
      const pick = Semie.benchProblems.pickOf({ ...change, source: sources[side] }, change[side]);
      return { ...pick, label: `${pick.label}, ${side}`, name: `${pick.name}, ${side}` };
    });
    return Semie.benchProblems.showPair(a, b, [], filter);
  }

  Semie.benchChanges = { drawForm };
})();
