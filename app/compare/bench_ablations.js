// The ablations of the judge and of m × L, each beside the paper's table, and any other variants.
import { fill, h, table } from "../../semie/view/static/dom.js";
import { figure, onPoint, plot, plotText } from "../../semie/view/static/plot.js";
import { number, percent } from "../../semie/view/static/text.js";
import { decoderStyle, heading } from "../shell/frontier.js";
import { meansTable } from "./bench_best.js";
import { linkTo, showPoint } from "./bench_problems.js";
import { missesTable, sweepFigure } from "./bench_sweeps.js";
import { describe, JUDGE_VARIANTS, shortName } from "./names.js";

/**
 * @import { Child } from "../../semie/view/static/dom.js"
 * @typedef {{model: string, dataset: string, budget: number}} PaperSetting
 * @typedef {{grid: FolderPanel["grids"][number], title: string, open?: (m: number, length: number) => unknown}} HeatMap
 */

export const element = h(".s-stack");
/** @type {{chart: ReturnType<typeof figure>, below: HTMLElement, map: HeatMap}[]} kept, since each watches the page */
const figures = [];

const onGrid = (/** @type {Point} */ entry) => /^m=\d+, ?L=\d+$/.test(entry.variant);
const variesJudge = (/** @type {Point} */ entry) => entry.decoder === "semie" && JUDGE_VARIANTS.has(entry.variant);
const saving = (/** @type {Point} */ entry) => (entry.efficiency ? `${entry.efficiency.toFixed(2)}×` : "–");
const paperSetting = (/** @type {PaperSetting} */ { model, dataset, budget }) =>
  `${model} on ${dataset} · G = ${budget}`;
const asReported = (/** @type {number} */ place) => `Paper's Table ${place}, as reported`;
const notHere = (/** @type {string} */ flag) =>
  h("p.s-panel.s-muted", `Not in these results. semie bench --ablation ${flag} measures it.`);

/** @type {(title: string, about: string, ...panels: Child[]) => HTMLElement} */
const section = (title, about, ...panels) =>
  h("section.s-stack", h("h3", title), h("p.s-muted", about), h(".s-columns", panels));

/** @type {(shown: BenchView, reported: Catalogue["reported"], plotted: FolderPanel | undefined, withPaper: boolean) => void} */
export function draw(shown, reported, plotted, withPaper) {
  /** @type {(panel: FolderPanel, entries: Point[]) => Child} */
  const cautions = (panel, entries) => [
    panel.source !== plotted?.source && shown.folders[panel.source].cautions.map((caution) => h("p.s-note", caution)),
    new Set(entries.map((entry) => entry.n)).size > 1 &&
      h("p.s-note", "These variants ran on different numbers of problems, so they do not compare directly."),
    plotted &&
      (plotted.problems_key !== panel.problems_key || plotted.dataset !== panel.dataset) &&
      h("p.s-note", "These are not the problems of the plot above, so the accuracies do not compare with it."),
  ];
  const tables = (/** @type {(entry: Point) => boolean} */ belongs) =>
    shown.panels.flatMap((panel) => {
      const entries = panel.ablations.filter(belongs);
      if (!entries.length) return [];
      const about = h("p.s-muted", describe(shown, panel, entries));
      const parts = [
        h("strong", "Measured here"),
        about,
        variantsTable(panel, entries),
        cautions(panel, entries),
        missesTable(entries),
      ];
      return [h(".s-panel.s-stack", parts)];
    });
  const isOther = (/** @type {Point} */ entry) => !variesJudge(entry) && !onGrid(entry);
  const [judges, others] = [tables(variesJudge), tables(isOther)];
  const lines = shown.panels
    .map((panel) => ({
      panel,
      sweeps: panel.sweeps.filter(({ points }) => points.some((at) => isOther(panel.ablations[at]))),
    }))
    .filter(({ sweeps }) => sweeps.length)
    .map((swept, place) =>
      sweepFigure(place, { ...swept, title: describe(shown, swept.panel, swept.panel.ablations) }),
    );

  const paperGrid = heatMap(0, { grid: reported.table_5, title: `As reported · ${paperSetting(reported.table_5)}` });
  const grids = shown.panels
    .flatMap((panel) => panel.grids.map((grid) => ({ panel, grid })))
    .map(({ panel, grid }, place) => {
      const entries = panel.ablations.filter(
        (e) => onGrid(e) && e.decoder === grid.decoder && e.budget === grid.budget,
      );
      const title = `${decoderStyle(grid.decoder).label} · ${describe(shown, panel, entries)} · G = ${grid.budget}`;
      /** @type {HeatMap["open"]} */
      const open = (m, length) => {
        const entry = entries.find((each) => each.variant.replace(" ", "") === `m=${m},L=${length}`);
        return entry && showPoint(panel, entry);
      };
      const asTable = h("details", h("summary", "As a table"), variantsTable(panel, entries));
      return heatMap(place + 1, { grid, title, open }, [cautions(panel, entries), asTable]);
    });

  fill(
    element,
    others.length > 0 &&
      section(
        "Variants",
        "Rows that name a variant of their decoder.",
        lines.map((chart) => chart.element),
        others,
      ),
    (withPaper || judges.length > 0) &&
      section(
        "Does judging by meaning help?",
        "SEMIE with other ways to cluster. The saving is the tokens with no clustering, divided by the row's.",
        judges.length ? judges : notHere("judges"),
        paperTable4(reported.table_4),
      ),
    (withPaper || grids.length > 0) &&
      section(
        "How many rollouts, and how long?",
        "Without the G·T cap. Each cell gives the accuracy and the generated tokens; darker is more accurate.",
        grids.length ? grids : notHere("rollouts"),
        paperGrid,
      ),
    withPaper && !plotted && h(".s-panel", meansTable({}, reported)),
  );
  for (const chart of [...lines, ...figures.map((each) => each.chart)]) chart.redraw();
}

/** @param {PaperSetting & {rows: Point[]}} reported */
function paperTable4(reported) {
  const rows = reported.rows.map((row) => [
    JUDGE_VARIANTS.get(row.variant),
    percent(row.accuracy),
    number(row.mean_tokens),
    saving(row),
  ]);
  const about = h("p.s-muted", paperSetting(reported));
  return h(
    ".s-panel.s-stack",
    h("strong", asReported(4)),
    about,
    table(["Clustering", "Accuracy", "Tokens", "Saving"], rows),
  );
}

/** @type {(panel: FolderPanel, entries: Point[]) => HTMLElement} */
function variantsTable(panel, entries) {
  const order = (/** @type {Point} */ entry) => [...JUDGE_VARIANTS.keys()].indexOf(entry.variant);
  const rows = entries
    .toSorted((a, b) => a.budget - b.budget || order(a) - order(b))
    .map((entry) => [
      linkTo(panel, entry, shortName(entry)),
      entry.budget,
      entry.n,
      percent(entry.accuracy),
      entry.interval.map(percent).join("–"),
      number(entry.mean_tokens),
      saving(entry),
      entry.mean_seconds?.toFixed(1) ?? "–",
    ]);
  return table(["Variant", "G", "n", "Accuracy", "95% interval", "Tokens", "Saving", "Seconds"], rows, true);
}

/**
 * The paper's grid has place 0.
 * @type {(place: number, map: HeatMap, below?: Child) => HTMLElement}
 */
function heatMap(place, map, below) {
  if (!figures[place]) {
    const [title, file] = place ? ["Measured here", "semie-m-by-l"] : [asReported(5), "paper-table-5"];
    const chart = figure(title, file, 300, (canvas) => drawHeatMap(canvas, figures[place].map));
    figures[place] = { chart, map, below: chart.element.appendChild(h(".s-stack")) };
  }
  figures[place].map = map;
  fill(figures[place].below, below);
  return figures[place].chart.element;
}

/** @type {(canvas: HTMLElement, map: HeatMap) => void} */
function drawHeatMap(canvas, { grid, title, open }) {
  const annotations = /** @type {(number | null)[][]} */ (grid.accuracy).flatMap((row, y) =>
    row.flatMap((accuracy, x) => {
      if (accuracy == null) return [];
      const text = `<b>${plotText(percent(accuracy))}</b><br>${number(grid.mean_tokens[y][x])} tokens`;
      return [{ x, y, text, showarrow: false, font: { color: accuracy > 0.7 ? "#ffffff" : "#111827" } }];
    }),
  );
  /** @type {(values: number[], text: string) => PlotAttributes} */
  const ticks = (values, text) => ({
    tickvals: [...values.keys()],
    ticktext: values.map(String),
    showgrid: false,
    title: { text },
  });
  // One scale for every map, so that equal colours mean equal accuracy.
  const colorscale = [
    [0, "#eff6fc"],
    [0.7, "#4a9fd4"],
    [1, "#00456e"],
  ];
  const look = { colorscale, zmin: 0, zmax: 1, showscale: false, xgap: 3, ygap: 3, hoverinfo: "none" };
  plot(canvas, [{ type: "heatmap", z: grid.accuracy, ...look }], {
    ...heading(canvas, title, 0),
    annotations,
    xaxis: ticks(grid.L, "tokens in a rollout, L"),
    yaxis: { ...ticks(grid.m, "rollouts, m"), autorange: "reversed" },
  });
  if (open) onPoint(canvas, ({ x, y }) => open(grid.m[y], grid.L[x]));
}
