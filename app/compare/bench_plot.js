// Compare's first picture: each decoder's accuracy against its cost, and a few sentences that say what it shows.
import { choice, fill, h, link } from "../../semie/view/static/dom.js";
import { figure, onPoint, plot, plotText } from "../../semie/view/static/plot.js";
import { number, percent } from "../../semie/view/static/text.js";
import { FIGURE_FONT } from "../../semie/view/static/wrap.js";
import { tabRow } from "../shell/fields.js";
import { decoderStyle, heading, pointAxes, pointTraces } from "../shell/frontier.js";
import { whenChanged } from "../shell/panel.js";
import { view } from "../shell/store.js";
import { showPoint } from "./bench_problems.js";
import { LABEL_TYPE, placeLabels } from "./line_labels.js";
import { describe, folderName, plotName } from "./names.js";
import { keyOf, plotOnShow, plots, results } from "./results.js";

/** The decoders that the plot opens with: the paper's four, and greedy as the cheapest. */
const ALWAYS_SHOWN = ["semie", "eden", "beam", "best-of-n", "greedy"];
const MOST_LABELS = 12; // more decoders than this get a legend
const MOST_BUTTONS = 3; // more plots than this get a list
const COSTS = {
  mean_tokens: {
    name: "Generated tokens",
    unit: "generated tokens",
    meaning: "Every token of every sample counts, as in the paper.",
  },
  mean_computed_tokens: {
    name: "Computed tokens",
    unit: "computed tokens",
    meaning: "Samples that begin with the same tokens share the work on those tokens, so they count once.",
  },
  mean_seconds: {
    name: "Seconds",
    unit: "seconds",
    meaning: "The time of the model and of the judge. Many runs were batched together, and each is charged its part.",
  },
};

const [plotSwitch, costSwitch, finding, notes] = [h("span"), h(".s-bar"), h("p.s-finding"), h(".s-stack.s-muted")];
const chart = figure("Accuracy against cost: up and left is better", "semie-frontier", 420, drawPlot);
chart.element.append(notes);
export const element = h(
  ".s-panel.s-stack.s-bench-main",
  { hidden: true },
  h(".s-bar.s-spread", h("p.s-lead", "Which decoder gets the most right for its tokens?"), plotSwitch),
  finding,
  costSwitch,
  h(".s-flat", chart.element),
);

/** @param {FolderPanel} panel */
function axisOf(panel) {
  const axis = view.get("bench cost");
  return axis && axis in panel.frontier ? axis : "mean_tokens";
}

/** @param {Point[]} points */
const mostAccurate = (points) =>
  points.toSorted((a, b) => b.accuracy - a.accuracy || a.mean_tokens - b.mean_tokens).at(0);

/** @param {Point[]} points */
const decodersOf = (points) => [...new Set(points.map((point) => point.decoder))];

/**
 * Returns the points that the plot opens with: those of `ALWAYS_SHOWN` and of the most accurate other decoder. If there
 * are few decoders, or none of `ALWAYS_SHOWN`, it returns all the points.
 * @param {Point[]} points
 */
function firstPoints(points) {
  const rest = points.filter(({ decoder }) => !ALWAYS_SHOWN.includes(decoder));
  if (rest.length === points.length || decodersOf(points).length <= ALWAYS_SHOWN.length + 1) return points;
  const shown = [...ALWAYS_SHOWN, mostAccurate(rest)?.decoder];
  return points.filter(({ decoder }) => shown.includes(decoder));
}

/** @param {FolderPanel} panel */
const pointsOnShow = ({ points }) => (view.get("bench all decoders") ? points : firstPoints(points));

/**
 * Returns the sentences above the plot: the most accurate point, a cheaper one that comes close, and the paper's
 * method. Hidden decoders count too, since hiding one must not change the verdict.
 * @type {(panel: FolderPanel, axis: CostAxis) => string}
 */
function whatWins(panel, axis) {
  const { points } = panel;
  const cost = (/** @type {Point} */ point) => point[axis] ?? 0;
  const hasBudgets = points.some(({ budget }) => budget !== points[0].budget);
  const say = (/** @type {Point} */ point) => {
    const name = decoderStyle(point.decoder).label + (hasBudgets ? ` at budget ${point.budget}` : "");
    const spent = axis === "mean_seconds" ? cost(point).toFixed(1) : number(cost(point));
    const hidden = pointsOnShow(panel).includes(point) ? "" : " (not shown)";
    return `${name}${hidden}, ${percent(point.accuracy)} right for ${spent} ${COSTS[axis].unit}`;
  };
  const [best] = points.toSorted((a, b) => b.accuracy - a.accuracy || cost(a) - cost(b));
  const [thrifty] = points.filter((point) => point.accuracy >= best.interval[0]).sort((a, b) => cost(a) - cost(b));
  const papers = mostAccurate(points.filter(({ decoder }) => decoder === "semie"));
  return [
    `Most accurate: ${say(best)}.`,
    cost(thrifty) < cost(best) && `Cheaper, with an accuracy so close that the gap may be luck: ${say(thrifty)}.`,
    papers && ![best, thrifty].includes(papers) && `The paper's method: ${say(papers)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Returns a line's colour, made darker on a light page and lighter on a dark one, so that text in it can be read.
 * @type {(colour: string, isDark: boolean) => string}
 */
function readable(colour, isDark) {
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${channels.map((channel) => Math.round(0.7 * channel + (isDark ? 0.3 * 255 : 0)))})`;
}

/** @param {HTMLElement} canvas */
function drawPlot(canvas) {
  const [shown, panel] = [results.reply?.shown, plotOnShow()];
  if (!shown || !panel) return;
  const [points, axis] = [pointsOnShow(panel), axisOf(panel)];
  const traces = pointTraces(canvas, points, axis);
  const isLabelled = traces.length <= MOST_LABELS;
  const top = heading(canvas, describe(shown, panel, panel.points), isLabelled ? 0 : traces.length);
  // Both counts of tokens share one scale, so that the switch shows which points move.
  const costs = points.flatMap((point) => [point[axis] ?? 0, axis === "mean_seconds" ? 0 : point.mean_tokens]);
  const axes = pointAxes(points, axis, 1.15 * Math.max(...costs) || 1);
  // The margins are fixed, since the labels are placed in pixels.
  const margin = { ...top.margin, l: 58, r: 8, b: 62 };
  const [width, height] = [canvas.clientWidth - margin.l - margin.r, canvas.clientHeight - margin.t - margin.b];
  const [[, right], [low, high]] = [axes.xaxis.range, axes.yaxis.range];
  const lines = traces.map(({ x, y, customdata: [first] }) => ({
    name: decoderStyle(points[first].decoder).label + (points[first].decoder === "semie-plus" ? " (ours)" : ""),
    spots: x.map((cost, at) => ({ x: (width * cost) / right, y: (height * (high - y[at])) / (high - low) })),
  }));
  const labels = placeLabels(isLabelled ? lines : [], width, height).map(({ marker, centre, isFar }, line) => {
    const [{ x, y, line: stroke }, { name, spots }] = [traces[line], lines[line]];
    return {
      text: `<b>${plotText(name)}</b>`,
      font: {
        family: FIGURE_FONT,
        size: LABEL_TYPE.size,
        color: readable(stroke.color, document.body.classList.contains("dark")),
      },
      x: x[marker],
      y: y[marker],
      ax: centre.x - spots[marker].x,
      ay: centre.y - spots[marker].y,
      arrowcolor: isFar ? stroke.color : "rgba(0,0,0,0)",
      arrowwidth: 1,
      arrowhead: 0,
      standoff: 5,
      borderpad: 0,
    };
  });
  plot(canvas, traces, {
    ...top,
    margin,
    xaxis: { ...axes.xaxis, automargin: false, tickangle: 0 },
    yaxis: { ...axes.yaxis, automargin: false },
    hovermode: "closest",
    annotations: labels,
  });
  onPoint(canvas, (clicked) => showPoint(panel, points[clicked.customdata]));
}

/**
 * Returns the options of the switch between plots. Two plots of the same model and data set also name their folders.
 */
function plotOptions() {
  const isTwice = (/** @type {FolderPanel} */ panel) =>
    plots().filter((other) => plotName(other) === plotName(panel)).length > 1;
  return plots().map((panel) => [
    keyOf(panel),
    plotName(panel) + (isTwice(panel) ? `, ${folderName(panel.source)}` : ""),
  ]);
}

function draw() {
  const [shown, panel] = [results.reply?.shown, plotOnShow()];
  element.hidden = !panel;
  if (!shown || !panel) return;
  const choosePlot = (/** @type {string} */ key) => {
    view.set("bench plot", key);
    view.set("bench problems", null);
  };
  const control = plots().length > MOST_BUTTONS ? choice : tabRow;
  fill(plotSwitch, plots().length > 1 && control("Plot", plotOptions(), keyOf(panel), choosePlot));

  const axis = axisOf(panel);
  const costs = Object.entries(COSTS).flatMap(([key, { name }]) => (key in panel.frontier ? [[key, name]] : []));
  const chooseCost = (/** @type {string} */ key) => view.set("bench cost", /** @type {CostAxis} */ (key));
  fill(
    costSwitch,
    costs.length > 1 && [tabRow("Cost", costs, axis, chooseCost), h("span.s-muted", COSTS[axis].meaning)],
  );
  fill(finding, whatWins(panel, axis));
  chart.redraw();
  fill(
    notes,
    h("p", howToRead(panel), " ", decodersLink(panel)),
    shown.folders[panel.source].cautions.map((caution) => h("p.s-note", caution)),
    !panel.same_problems && h("p.s-note", "These points were not all measured on the same problems."),
  );
}

/** @param {FolderPanel} panel */
function howToRead({ points }) {
  const [{ budget }] = points;
  const point = points.every((each) => each.budget === budget)
    ? `A point is one decoder, which may spend the tokens of ${budget} full-length answers (budget G = ${budget}).`
    : "A line is one decoder, and a point on it one budget G: it may spend the tokens of G full-length answers.";
  return `${point} The bar through a point shows how much of its accuracy may be luck. Click a point for its problems.`;
}

/** @param {FolderPanel} panel */
function decodersLink({ points }) {
  const [all, isAll] = [decodersOf(points).length, Boolean(view.get("bench all decoders"))];
  const label = isAll
    ? "Show only the paper's four decoders, greedy and the best other one"
    : `Show all ${all} decoders`;
  const toggle = () => view.set("bench all decoders", !isAll);
  return decodersOf(firstPoints(points)).length < all && link(label, toggle, { "data-key": "all decoders" });
}

whenChanged(() => [results.reply, plotOnShow(), view.get("bench cost"), view.get("bench all decoders")], draw);
