// The Benchmarks tab: which results are on show, and the main plot. The bench_*.js files draw its other parts.
(() => {
  const { h, fill, button, choice, ask, attempt, memory } = Semie;

  const RECORDED = ""; // in place of a source: all the folders that come with the package
  const COSTS = {
    mean_tokens: "generated tokens",
    mean_computed_tokens: "computed tokens",
    mean_seconds: "seconds, with the judge's",
  };

  let parts, figure, catalogue;
  let shown = null; // the server's view of `source`
  let source = RECORDED;
  let panelKey = null;
  let axis = "mean_tokens";
  let drawer = null;
  let requests = 0;

  const shortModel = (model) => model.replace(/\/+$/, "").split("/").pop();
  const folderName = (name) => name.replace(/^recorded:(.*)/, "$1 (recorded)");
  const keyOf = (panel) => JSON.stringify([panel.source, panel.model, panel.dataset]);
  const plots = () => shown?.panels.filter((panel) => panel.points.length) ?? [];
  const rowsIn = (panel) => panel.points.reduce((sum, point) => sum + point.n, 0);
  const sourcesOf = (name) => (name === RECORDED ? catalogue.recorded : [name]);
  const ownFolders = () => [...new Set([...catalogue.own, ...(memory.get("bench folders") ?? [])])];
  const current = () =>
    plots().find((panel) => keyOf(panel) === panelKey) ?? plots().sort((a, b) => rowsIn(b) - rowsIn(a))[0];
  const axisOf = (panel) => (axis in panel.frontier ? axis : "mean_tokens");

  function sizeOf(points) {
    const [least, most] = [Math.min, Math.max].map((end) => end(...points.map((point) => point.n)));
    return `n = ${least}${most > least ? ` to ${most}` : ""}`;
  }

  /** What must stand beside every figure: model, data set, n and seed. */
  function describe(panel, points) {
    const settings = shown.folders[panel.source].plan?.settings;
    const how = settings ? `seed ${settings.seed} · T = ${settings.max_tokens}` : "seed not recorded";
    return `${shortModel(panel.model)} on ${panel.dataset} · ${sizeOf(points)} · ${how}`;
  }

  function mount(element, submit) {
    const drawers = ["run", "open", "changes"].map((name) => [name, h(".s-panel.s-stack", { hidden: true })]);
    parts = { bar: h(".s-bar"), empty: h("div"), notes: h(".s-muted"), points: h(".s-panel.s-stack") };
    parts.drawers = Object.fromEntries(drawers);
    figure = Semie.figure("Accuracy against cost: up and left is better", "semie-frontier", 520, drawPlot);
    figure.element.append(parts.notes);
    const problems = Semie.benchProblems.mount();
    parts.main = h(".s-bench-main", { hidden: true }, figure.element, Semie.benchBest.mount());
    fill(
      element,
      h(
        ".s-stack.s-bench",
        parts.bar,
        Object.values(parts.drawers),
        Semie.benchRun.mount(submit),
        parts.empty,
        parts.main,
        problems,
        parts.points,
        Semie.benchAblations.mount(),
      ),
    );
    Semie.whenShown(element, attempt(load));
  }

  /** Each time the tab is shown, because a command may have added rows meanwhile. */
  async function load() {
    const first = !catalogue;
    catalogue = await ask("benchmarks.catalogue");
    await show(memory.get("bench source") ?? RECORDED).catch(() => show(RECORDED));
    if (first) await Semie.benchRun.recall();
  }

  async function show(name) {
    const mine = ++requests;
    const view = await ask("benchmarks.view", { sources: sourcesOf(name) });
    if (mine !== requests) return;
    if (name !== source) Semie.benchProblems.close();
    [source, shown] = [name, view];
    memory.set("bench source", name);
    if (name !== RECORDED) memory.set("bench folders", [...new Set([...(memory.get("bench folders") ?? []), name])]);
    draw();
  }

  function draw() {
    const panel = current();
    drawBar(panel);
    parts.main.hidden = parts.points.hidden = !panel;
    fill(parts.empty, !panel && h("p.s-panel", whyNoPlot()));
    Semie.benchAblations.draw(shown.panels, catalogue.reported, !panel);
    if (!panel) return;
    figure.redraw();
    Semie.benchBest.draw(panel, plots(), shown.overall, catalogue);
    fill(
      parts.notes,
      "Click a point for its problems. In the shaded area, some point is as accurate for less.",
      !panel.same_problems && h("p.s-note", "These points were not all measured on the same problems."),
    );
    fill(
      parts.points,
      h("strong", "The points, as means per problem"),
      Semie.pointsTable(panel.points, (point, name) => Semie.benchProblems.link(panel, point, name)),
      h(
        "p.s-muted",
        "An answer has at most T tokens, and budget G allows a run G·T. ",
        "Generated tokens are the paper's count. Computed tokens count equal prefixes once. ",
        "Seconds are a run's share of shared forward passes, plus its judge's time.",
      ),
    );
  }

  function whyNoPlot() {
    if (shown.panels.length) return "These results hold ablations only, so there is no plot of the decoders.";
    if (source !== RECORDED) return "No run in this folder has finished yet.";
    return `No results come with this copy.${catalogue.private ? " Run a benchmark, or open a folder." : ""}`;
  }

  function drawBar(panel) {
    const folders = [[RECORDED, "Recorded with the package"], ...ownFolders()];
    const title = (each) => `${shortModel(each.model)} on ${each.dataset}`;
    const twice = (each) => plots().filter((other) => title(other) === title(each)).length > 1;
    const titles = plots().map((each) => [
      keyOf(each),
      `${title(each)}${twice(each) ? `, ${folderName(each.source)}` : ""}`,
    ]);
    const costs = Object.entries(COSTS).filter(([name]) => panel && name in panel.frontier);
    const toggle = (label, name) =>
      button(label, () => toggleDrawer(name), { "aria-pressed": String(drawer === name) });
    // Replacing a list would close it under the pointer while a run fills the plot in.
    const state = JSON.stringify([folders, source, titles, panel && keyOf(panel), costs, drawer]);
    if (parts.bar.state === state) return;
    parts.bar.state = state;
    fill(
      parts.bar,
      folders.length > 1 && choice("Results", folders, source, attempt(chooseSource)),
      titles.length > 1 && choice("Plot", titles, keyOf(panel), choosePlot),
      costs.length > 1 && choice("Cost", costs, axisOf(panel), (name) => ((axis = name), figure.redraw())),
      h(".s-spacer"),
      catalogue.private && [toggle("Run a benchmark…", "run"), toggle("Open a folder…", "open")],
      (catalogue.private || catalogue.recorded.length > 1) && toggle("Compare two folders…", "changes"),
      button("Save CSV", attempt(saveCsv), { disabled: !shown.panels.length }),
    );
  }

  async function chooseSource(name) {
    parts.bar.state = null; // a folder that cannot be read must not stay selected
    await show(name).finally(() => drawBar(current()));
  }

  function choosePlot(key) {
    panelKey = key;
    Semie.benchProblems.close();
    draw();
  }

  function drawPlot(canvas) {
    const panel = current();
    if (!panel) return;
    Semie.drawFrontier(canvas, panel.points, panel.frontier[axisOf(panel)], {
      axis: axisOf(panel),
      title: describe(panel, panel.points),
      onPoint: attempt((point) => Semie.benchProblems.showPoint(panel, point)),
    });
  }

  function toggleDrawer(name) {
    drawer = drawer === name ? null : name;
    for (const [each, element] of Object.entries(parts.drawers)) element.hidden = each !== drawer;
    drawBar(current());
    if (!drawer) return;
    const element = parts.drawers[drawer];
    if (drawer === "run") Semie.benchRun.drawForm(element, catalogue, ownFolders(), source, shown.folders[source]);
    if (drawer === "open") drawOpen(element);
    if (drawer === "changes") Semie.benchChanges.drawForm(element, [...catalogue.recorded, ...ownFolders()]);
    element.querySelector("input, select")?.focus();
  }

  function closeDrawer() {
    const opener = parts.bar.querySelector("[aria-pressed=true]");
    opener?.focus();
    if (drawer) toggleDrawer(drawer);
  }

  /** A row of fields that Enter submits. */
  function form(submit, ...children) {
    const onsubmit = (event) => {
      event.preventDefault();
      attempt(submit)();
    };
    return h("form.s-bar", { onsubmit }, children);
  }

  const field = (label, input) => h("label.s-field", h("span", label), input);
  const submitButton = (label) => h("button.s-button.s-primary", { type: "submit", "data-key": label }, label);

  function drawOpen(element) {
    const path = h("input", { size: 50, placeholder: "results/gsm8k", required: true });
    const open = async () => {
      await show(path.value.trim());
      closeDrawer();
    };
    fill(
      element,
      form(open, field("Folder on the server", path), submitButton("Open")),
      h("p.s-muted", "One that semie bench wrote, or a table of result rows from another harness."),
    );
  }

  async function saveCsv() {
    Semie.download("semie-benchmarks.csv", await ask("benchmarks.csv", { sources: sourcesOf(source) }), "text/csv");
  }

  Semie.benchmarks = {
    mount,
    show,
    closeDrawer,
    describe,
    sizeOf,
    shortModel,
    folderName,
    form,
    field,
    submitButton,
    isShowing: (name) => name === source,
    isPrivate: () => catalogue.private,
  };
})();
