// Benchmarks: starting, stopping and resuming a small run.
(() => {
  const { h, fill, button, choice, ask, attempt, memory } = Semie;

  const REDRAW_MS = 2000; // a report takes far longer than a turn's bookkeeping
  const KINDS = [
    ["", "Decoders"],
    ["judges", "SEMIE's judges (Table 4)"],
    ["rollouts", "SEMIE's m × L (Table 5)"],
  ];

  let element, parts, requestSettings;
  let wanted = null; // the form's own fields, while Explore's settings are on their way
  let standing = null;
  let stops = 0;
  const pump = new Semie.Pump(() => drawProgress());

  function mount(submit) {
    requestSettings = submit;
    // One button that stays in place, so that a click between two turns is never lost.
    parts = { bar: h("progress"), text: h("span"), button: button("Stop", attempt(stopOrResume)) };
    element = h(".s-bar.s-panel.s-bench-progress", { hidden: true }, parts.bar, parts.text, parts.button);
    return element;
  }

  function checkboxes(legend, options, checked) {
    const boxes = options.map(([value]) => h("input", { type: "checkbox", value, checked: checked.includes(value) }));
    const labels = options.map(([, text], place) => h("label.s-field", boxes[place], text));
    return {
      element: h(".s-bar", { role: "group", "aria-label": legend }, h("span.s-muted", legend), labels),
      values: () => options.filter((_, place) => boxes[place].checked).map(([value]) => value),
    };
  }

  const countInput = (value) => h("input.s-number", { type: "number", min: 1, value, required: true });

  function drawForm(drawer, catalogue, folders, source, about) {
    drawer.newRun ??= newRunForm(catalogue); // keeps what was typed
    let serial = 1;
    while (folders.includes(`results/run-${serial}`)) serial++;
    const { folder } = drawer.newRun;
    if (!folder.value || folders.includes(folder.value)) folder.value = `results/run-${serial}`;
    fill(
      drawer,
      drawer.newRun.element,
      h(
        "p.s-muted",
        "The model, T, the seed and the judge are those under Settings in Explore. ",
        "It runs while this page is open, and every finished run is kept. For large runs, use semie bench.",
      ),
      about?.plan && about.request && resumeForm(source, about),
    );
  }

  function newRunForm(catalogue) {
    const { form, field, submitButton } = Semie.benchmarks;
    const chosen = { dataset: catalogue.datasets[0], ablation: "" };
    const names = Object.keys(Semie.decoders);
    const decoders = checkboxes(
      "Decoders",
      names.map((name) => [name, Semie.decoders[name].label]),
      names,
    );
    const budgets = checkboxes(
      "Budgets G",
      [3, 5, 7].map((budget) => [budget, budget]),
      [3],
    );
    const [count, folder, path] = [countInput(10), h("input", { size: 18, required: true }), h("input", { size: 26 })];
    const pathField = Object.assign(field("File on the server", path), { hidden: true });
    const chooseData = (name) => {
      chosen.dataset = name;
      pathField.hidden = name === catalogue.datasets[0];
      path.placeholder = name === "custom" ? "questions.csv" : "empty: fetch it from the hub";
    };
    const chooseKind = (kind) => {
      chosen.ablation = kind;
      decoders.element.hidden = Boolean(kind);
    };
    const submit = () => {
      const file = !pathField.hidden && path.value.trim();
      wanted = {
        folder: folder.value,
        dataset: chosen.dataset + (file ? `=${file}` : ""),
        count: count.valueAsNumber,
        decoders: decoders.values(),
        budgets: budgets.values(),
        ablation: chosen.ablation || null,
      };
      requestSettings();
    };
    const element = form(
      submit,
      choice("Data set", catalogue.datasets, chosen.dataset, chooseData),
      pathField,
      field("Problems", count),
      choice("Vary", KINDS, "", chooseKind),
      decoders.element,
      budgets.element,
      field("Save in", folder),
      submitButton("Start"),
    );
    return { element, folder };
  }

  function resumeForm(folder, { plan, request }) {
    const { form, field } = Semie.benchmarks;
    const count = countInput(request.limit ?? 100);
    return form(
      () => begin("bench_run.resume", { folder, count: count.valueAsNumber }),
      h("span", `Or go on with ${folder}, using its own settings and model (${plan.model}).`),
      field("Problems in all", count),
      h("button.s-button", { type: "submit" }, "Resume this folder"),
    );
  }

  async function begin(action, args) {
    pump.stop();
    const before = stops;
    standing = await ask(action, args);
    memory.set("bench run", standing.id);
    Semie.benchmarks.closeDrawer();
    await Semie.benchmarks.show(standing.source);
    if (stops === before) await run();
  }

  function run() {
    const { id, source } = standing;
    let drawn = { at: 0, done: standing.done };
    return pump.run(async () => {
      const news = await ask("bench_run.advance", { run: id });
      if (standing.id !== id) return false;
      standing = news;
      const last = news.done === news.total || !pump.running;
      if (news.done > drawn.done && (last || Date.now() > drawn.at + REDRAW_MS)) {
        if (Semie.benchmarks.isShowing(source)) await Semie.benchmarks.show(source);
        drawn = { at: Date.now(), done: news.done };
      }
      drawProgress();
      return news.done < news.total;
    });
  }

  function stopOrResume() {
    if (!pump.running) return run();
    stops++;
    pump.stop();
  }

  function drawProgress() {
    element.hidden = !standing;
    if (!standing) return;
    const { done, total, secondsLeft, model, source } = standing;
    const time = secondsLeft < 90 ? `${Math.ceil(secondsLeft)} s` : `${Math.round(secondsLeft / 60)} min`;
    const left = secondsLeft == null ? "measuring the time left" : `about ${time} left`;
    const state = done === total ? "finished" : pump.running ? left : "stopped";
    Object.assign(parts.bar, { max: total, value: done });
    fill(
      parts.text,
      `${done} of ${total} runs, ${state} `,
      h("span.s-muted", `· ${Semie.benchmarks.shortModel(model)} · ${source}`),
    );
    const label = pump.running ? "Stop" : "Resume";
    if (parts.button.textContent !== label) fill(parts.button, label);
    parts.button.hidden = done === total;
  }

  /** The run from before a reload, stopped. */
  async function recall() {
    const before = memory.get("bench run");
    standing ??= before && (await ask("bench_run.standing", { run: before }).catch(() => null));
    drawProgress();
  }

  Semie.benchRun = {
    mount,
    drawForm,
    recall,
    start: attempt((settings) => begin("bench_run.start", { form: settings, ...wanted })),
  };
})();
