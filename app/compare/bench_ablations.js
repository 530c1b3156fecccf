// The ablations of the judge and of m × L, each beside the paper's table, and any other variants.
import { fill, h, table } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { number, percent } from "../../semie/view/static/text.js";
import { decoderStyle, drawFrontier } from "../shell/frontier.js";
import { linkTo, showPoint } from "./bench_problems.js";
import { describe, JUDGE_VARIANTS, pointName, shortName } from "./names.js";

/**
 * @import { Child } from "../../semie/view/static/dom.js"
 * @typedef {{model: string, dataset: string, budget: number}} PaperSetting
 */

const MISSES = ["never generated", "merged away", "pruned", "outscored", "cannot tell"];

export const element = h(".s-stack");
/** @type {((canvas: HTMLElement) => void) | undefined} */
let drawSweeps;
const sweepChart = figure("Accuracy and cost as one setting changes", "semie-sweeps", 400, (canvas) =>
  drawSweeps?.(canvas),
);

const onGrid = (/** @type {Point} */ entry) => /^m=\d+, ?L=\d+$/.test(entry.variant);
const variesJudge = (/** @type {Point} */ entry) => entry.decoder === "semie" && JUDGE_VARIANTS.has(entry.variant);
const saving = (/** @type {Point} */ entry) => (entry.efficiency ? `${entry.efficiency.toFixed(2)}×` : "–");
const paperSetting = (/** @type {PaperSetting} */ { model, dataset, budget }) =>
  `${model} on ${dataset} · G = ${budget}`;
/** @type {(place: number, setting: PaperSetting, figures: Child) => HTMLElement} */
const asReported = (place, setting, figures) =>
  h(
    ".s-panel.s-stack",
    h("strong", `Paper's Table ${place}, as reported`),
    h("p.s-muted", paperSetting(setting)),
    figures,
  );

/** @type {(title: string, about: string, ...panels: Child[]) => HTMLElement} */
const section = (title, about, ...panels) =>
  h("section.s-stack", h("h3", title), h("p.s-muted", about), h(".s-columns", panels));

/** @type {(shown: BenchView, reported: Catalogue["reported"], plotted: FolderPanel | undefined) => void} */
export function draw(shown, { table_4: table4, table_5: table5 }, plotted) {
  /** @type {(belongs: (entry: Point) => boolean, figures?: typeof variantsTable) => HTMLElement[]} */
  const measured = (belongs, figures = variantsTable) =>
    shown.panels.flatMap((panel) => {
      const entries = panel.ablations.filter(belongs);
      const elsewhere = plotted && (plotted.problems_key !== panel.problems_key || plotted.dataset !== panel.dataset);
      const cautions = [
        ...(panel.source === plotted?.source ? [] : shown.folders[panel.source].cautions),
        new Set(entries.map((entry) => entry.n)).size > 1 &&
          "These variants ran on different numbers of problems, so they do not compare directly.",
        elsewhere && "These are not the problems of the plot above, so the accuracies do not compare with it.",
      ].map((caution) => caution && h("p.s-note", caution));
      if (!entries.length) return [];
      const about = [h("strong", "Measured here"), h("p.s-muted", describe(shown, panel, entries))];
      return [h(".s-panel.s-stack", about, figures(panel, entries), cautions, missesTable(entries))];
    });
  const isOther = (/** @type {Point} */ entry) => !variesJudge(entry) && !onGrid(entry);
  const sweepsOf = (/** @type {FolderPanel} */ { sweeps, ablations }) =>
    sweeps.filter(({ points }) => points.some((at) => isOther(ablations[at])));
  const swept = [plotted ?? [], shown.panels].flat().find((panel) => sweepsOf(panel).length);
  drawSweeps = (canvas) => {
    if (!swept) return;
    const lines = new Map(
      sweepsOf(swept).map(({ decoder, budget, fixed, points }) => [
        [decoderStyle(decoder).label, `G=${budget}`, fixed].filter(Boolean).join(", "),
        points.map((at) => swept.ablations[at]),
      ]),
    );
    const [points, title] = [[...new Set([...lines.values()].flat())], describe(shown, swept, swept.ablations)];
    drawFrontier(canvas, points, [], { title, lines, onClick: (point) => showPoint(swept, point) });
  };
  const [others, judges] = [measured(isOther), measured(variesJudge)];
  const grids = measured(onGrid, (panel, entries) =>
    h(
      ".s-stack",
      panel.grids.map((grid) => [h("b", `${decoderStyle(grid.decoder).label}, G = ${grid.budget}`), gridTable(grid)]),
      h(
        "details",
        h("summary", "As a table, with 95% intervals and links to the problems"),
        variantsTable(panel, entries),
      ),
    ),
  );
  const papersRows = table4.rows.map((/** @type {Point} */ row) => [
    shortName({ ...row, decoder: "semie" }),
    percent(row.accuracy),
    number(row.mean_tokens),
    saving(row),
  ]);
  fill(
    element,
    others.length > 0 &&
      section(
        "Variants",
        "A variant is a decoder with some of its settings changed.",
        swept && sweepChart.element,
        others,
      ),
    judges.length > 0 &&
      section(
        "Does judging by meaning help?",
        "SEMIE with other ways to cluster. A saving of 2× means half the tokens of a run that merges nothing.",
        judges,
        asReported(4, table4, table(["Clustering", "Accuracy", "Tokens", "Saving"], papersRows)),
      ),
    grids.length > 0 &&
      section(
        "How many samples, and how long?",
        "These runs had no limit on their tokens. Each cell gives the accuracy, as a number and a bar, and the generated tokens.",
        grids,
        asReported(5, table5, gridTable(table5)),
      ),
  );
  sweepChart.redraw();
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

/** @param {FolderPanel["grids"][number]} grid */
function gridTable({ m, L, accuracy, mean_tokens: tokens }) {
  /** @type {(share: number | null, spent: number) => Child} */
  const cell = (share, spent) =>
    share != null &&
    h(
      ".s-mass",
      { style: { "--colour": "#4a9fd4", "--mass": `${100 * share}%` } },
      h("b", percent(share)),
      `${number(spent)} tokens`,
    );
  const rows = /** @type {number[]} */ (m).map((rollouts, y) => [
    `m = ${rollouts}`,
    ...[...L.keys()].map((x) => cell(accuracy[y][x], tokens[y][x])),
  ]);
  return table(["Rollouts", .../** @type {number[]} */ (L).map((length) => `of L = ${length} tokens`)], rows);
}

/**
 * Returns a table of where each point lost the right answer. Points that do not record that, such as those from another
 * harness, are left out.
 * @param {Point[]} points
 */
export function missesTable(points) {
  const rows = points.flatMap(({ misses, best_accuracy: best, ...point }) =>
    misses
      ? [[pointName(point), point.n - point.correct, ...MISSES.map((miss) => misses[miss]), percent(best ?? 0)]]
      : [],
  );
  const head = [
    "Point",
    "Wrong",
    ...MISSES.map((miss) => miss[0].toUpperCase() + miss.slice(1)),
    "If a right answer always won",
  ];
  return (
    rows.length > 0 &&
    h(
      "details.s-misses",
      h("summary", "Where the right answer was lost"),
      table(head, rows, true),
      h(
        "p.s-muted",
        "These counts come from the saved runs. The last column counts a run as right if any of its finished answers is right.",
      ),
    )
  );
}
