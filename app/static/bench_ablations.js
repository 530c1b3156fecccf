// Benchmarks: the ablations of the judge and of m × L, each beside the paper's table.
(() => {
  const { h, fill, table, percent, number, plot, plotText } = Semie;

  const VARIANTS = {
    "judge=none": "No clustering",
    "judge=random": "Random clusters",
    "judge=semantic": "Semantic clusters",
    "judge=nli": "NLI judge",
    "rule=strict": "NLI, strict rule",
    "rule=loose": "NLI, loose rule",
    "rule=consistent": "NLI, consistent rule",
    "view=history": "NLI, history view",
    "checks=off": "NLI, no extra checks",
  };

  let element;
  const maps = []; // kept between draws, since each figure watches the page's size and theme

  const variantName = (variant) => (Object.hasOwn(VARIANTS, variant) ? VARIANTS[variant] : variant);
  const onGrid = (entry) => /^m=\d+, ?L=\d+$/.test(entry.variant);
  const saving = (entry) => (entry.efficiency ? `${entry.efficiency.toFixed(2)}×` : "–");
  const paperSetting = ({ model, dataset, budget }) => `${model} on ${dataset} · G = ${budget}`;
  const asReported = (table) => `Paper's Table ${table}, as reported`;
  const notHere = (flag) => h("p.s-panel.s-muted", `Not in these results. semie bench --ablation ${flag} measures it.`);
  const section = (title, about, ...panels) =>
    h("section.s-stack", h("h3", title), h("p.s-muted", about), h(".s-columns", panels));

  function draw(panels, reported, withTable3) {
    const judges = panels.filter((panel) => !panel.ablations.every(onGrid)).map(judgesTable);
    const grids = panels.flatMap((panel) => panel.grids.map((grid) => ({ panel, grid })));
    const figures = [{ grid: reported.table_5 }, ...grids].map(heatMap);
    const paper = h(
      ".s-panel.s-stack",
      h("strong", asReported(4)),
      h("p.s-muted", paperSetting(reported.table_4)),
      table(
        ["Clustering", "Accuracy", "Tokens", "Saving"],
        reported.table_4.rows.map((row) => [
          variantName(row.variant),
          percent(row.accuracy),
          number(row.mean_tokens),
          saving(row),
        ]),
      ),
    );
    fill(
      element,
      section(
        "Does judging by meaning help?",
        "SEMIE with other ways to cluster. The saving is the tokens with no clustering, divided by the row's.",
        judges.length ? judges : notHere("judges"),
        paper,
      ),
      section(
        "How many rollouts, and how long?",
        "SEMIE without the G·T cap. Each cell gives the accuracy and the generated tokens; darker is more accurate.",
        grids.length ? figures.slice(1).map((map) => map.element) : notHere("rollouts"),
        figures[0].element,
      ),
      withTable3 && h(".s-panel", Semie.benchBest.meansTable([], reported)),
    );
    figures.forEach((map) => map.redraw());
  }

  const unequal = (entries) =>
    new Set(entries.map((entry) => entry.n)).size > 1 &&
    h("p.s-note", "These variants ran on different numbers of problems, so they do not compare directly.");

  function variantsTable(panel, entries) {
    return table(
      ["Variant", "G", "n", "Accuracy", "95% interval", "Tokens", "Saving", "Seconds"],
      entries.map((entry) => [
        Semie.benchProblems.link(panel, entry, variantName(entry.variant)),
        entry.budget,
        entry.n,
        percent(entry.accuracy),
        entry.interval.map(percent).join("–"),
        number(entry.mean_tokens),
        saving(entry),
        entry.mean_seconds?.toFixed(1) ?? "–",
      ]),
    );
  }

  function judgesTable(panel) {
    const order = (entry) => Object.keys(VARIANTS).indexOf(entry.variant);
    const entries = panel.ablations.filter((entry) => !onGrid(entry));
    entries.sort((a, b) => a.budget - b.budget || order(a) - order(b));
    return h(
      ".s-panel.s-stack",
      h("strong", "Measured here"),
      h("p.s-muted", Semie.benchmarks.describe(panel, entries)),
      variantsTable(panel, entries),
      unequal(entries),
    );
  }

  /** The paper's grid comes first, and has no panel. */
  function heatMap({ panel, grid }, place) {
    if (!maps[place]) {
      const [title, file] = panel ? ["Measured here", "semie-m-by-l"] : [asReported(5), "paper-table-5"];
      maps[place] = Semie.figure(title, file, 300, (canvas) => drawHeatMap(canvas, maps[place]));
      maps[place].table = h("div");
      if (panel) maps[place].element.append(h("details", h("summary", "As a table"), maps[place].table));
    }
    const own = (entry) => onGrid(entry) && entry.decoder === grid.decoder && entry.budget === grid.budget;
    const entries = panel?.ablations.filter(own);
    if (panel) fill(maps[place].table, variantsTable(panel, entries));
    return Object.assign(maps[place], { panel, grid, entries });
  }

  function drawHeatMap(canvas, { panel, grid, entries }) {
    const cells = grid.m.flatMap((_, y) => grid.L.map((_, x) => ({ x, y, accuracy: grid.accuracy[y][x] })));
    const annotations = cells
      .filter((cell) => cell.accuracy != null)
      .map(({ x, y, accuracy }) => ({
        x,
        y,
        showarrow: false,
        font: { color: accuracy > 0.7 ? "#ffffff" : "#111827" },
        text: `<b>${plotText(percent(accuracy))}</b><br>${number(grid.mean_tokens[y][x])} tokens`,
      }));
    const ticks = (values, text) => ({
      tickvals: [...values.keys()],
      ticktext: values.map(String),
      showgrid: false,
      title: { text },
    });
    const title = panel
      ? `${Semie.benchmarks.describe(panel, entries)} · G = ${grid.budget}`
      : `As reported · ${paperSetting(grid)}`;
    // One scale for every map, so that equal colours mean equal accuracy.
    const colours = {
      zmin: 0,
      zmax: 1,
      colorscale: [
        [0, "#eff6fc"],
        [0.7, "#4a9fd4"],
        [1, "#00456e"],
      ],
    };
    const look = { showscale: false, xgap: 3, ygap: 3, hoverinfo: "none" };
    plot(canvas, [{ type: "heatmap", z: grid.accuracy, ...colours, ...look }], {
      ...Semie.heading(canvas, title, 0),
      annotations,
      xaxis: ticks(grid.L, "tokens in a rollout, L"),
      yaxis: { ...ticks(grid.m, "rollouts, m"), autorange: "reversed" },
    });
    if (!panel) return;
    Semie.onPoint(
      canvas,
      Semie.attempt(({ x, y }) => {
        const entry = entries.find((each) => each.variant.replace(" ", "") === `m=${grid.m[y]},L=${grid.L[x]}`);
        return entry && Semie.benchProblems.showPoint(panel, entry);
      }),
    );
  }

  Semie.benchAblations = { mount: () => (element = h(".s-stack")), draw, variantName };
})();
