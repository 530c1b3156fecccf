// The token–accuracy plot and its table, for Compare and the lessons.
import { h, table } from "../../semie/view/static/dom.js";
import { onPoint, plot, plotText, theme } from "../../semie/view/static/plot.js";
import { percent } from "../../semie/view/static/text.js";
import { form } from "./server.js";

/** @import { Child } from "../../semie/view/static/dom.js" */

const AXES = {
  mean_tokens: "generated tokens per problem",
  mean_computed_tokens: "computed tokens per problem",
  mean_seconds: "seconds per problem",
};
const DASHES = ["solid", "dash", "dot", "dashdot"];
const SYMBOLS = ["circle", "x", "diamond", "triangle-up", "square", "star", "cross", "triangle-down"];
// Colours and markers for decoders from other harnesses. Seven colours and five markers give 35 different looks.
const OTHER_COLOURS = ["#8f7fd6", "#999933", "#44aa99", "#cc6677", "#56b4e9", "#aa4499", "#a6761d"];
const OTHER_SYMBOLS = ["hexagon", "pentagon", "triangle-left", "triangle-right", "hourglass"];
/** @type {string[]} */
const others = [];

/**
 * Returns a decoder's label, colour and marker, which are the same in every figure.
 * @param {string} name
 */
export function decoderStyle(name) {
  const place = Object.keys(form.decoders).indexOf(name);
  if (place >= 0) return { ...form.decoders[name], symbol: SYMBOLS[place % SYMBOLS.length] };
  if (!others.includes(name)) others.push(name);
  const [colour, symbol] = [OTHER_COLOURS, OTHER_SYMBOLS].map((list) => list[others.indexOf(name) % list.length]);
  return { label: name, colour, symbol };
}

/** @param {string} name */
export const decoderName = (name) =>
  h("span.s-decoder", { style: { "--colour": decoderStyle(name).colour } }, decoderStyle(name).label);

/**
 * Returns the plotly layout for a line of small print and a legend above a plot. They are drawn inside the figure, so
 * that a downloaded copy includes them.
 * @type {(canvas: HTMLElement, text: string, legendEntries: number, entryWidth?: number) => PlotAttributes}
 */
export function heading(canvas, text, legendEntries, entryWidth = 160) {
  /** @type {string[]} */
  const lines = [];
  for (const part of text ? text.split(" · ") : []) {
    const joined = `${lines.at(-1)} · ${part}`;
    if (lines.length && joined.length * 6.7 < canvas.clientWidth) lines[lines.length - 1] = joined;
    else lines.push(part);
  }
  const perRow = Math.max(entryWidth > 200 ? 1 : 2, Math.floor((canvas.clientWidth - 66) / entryWidth));
  const legendRows = Math.ceil(legendEntries / perRow);
  const font = { size: 12, color: theme(canvas).muted };
  const place = { x: 0, xanchor: "left", y: 1, yanchor: "top", pad: { t: lines.length > 1 ? 15 : 5 } };
  const columns = { entrywidthmode: "fraction", entrywidth: 0.97 / perRow };
  return {
    title: { text: lines.map(plotText).join("<br>"), font, ...place },
    margin: { l: 50, r: 16, t: 14 + 16 * lines.length + 20 * legendRows, b: 40 },
    showlegend: legendEntries > 0,
    // The legend has fixed columns, so that it takes as many rows as the margin has room for.
    legend: { orientation: "h", y: 1.01, yanchor: "bottom", font: { size: 12 }, ...columns },
  };
}

/**
 * Returns the range of the accuracy axis, in percent: all the points' intervals, widened to multiples of ten. On a
 * fixed range of 0–100, the points of a large benchmark would overlap.
 * @param {Point[]} points
 */
function accuracyRange(points) {
  const ends = points.length ? points.flatMap((point) => point.interval) : [0, 1];
  const [low, high] = [10 * Math.floor(10 * Math.min(...ends)), 10 * Math.ceil(10 * Math.max(...ends))];
  const margin = 0.03 * (high - low);
  return [low - margin, high + margin];
}

/** @param {Point[]} points */
const budgetsOf = (points) => [...new Set(points.map((point) => point.budget))].sort((a, b) => a - b);

/**
 * Returns a plotly trace for each line, with a marker and an interval at each of its points.
 * @param {HTMLElement} canvas
 * @param {Point[]} points
 * @param {CostAxis} axis
 * @param {Map<string, Point[]>} [lines] each line's points, by its name; by default a line is a decoder
 */
export function pointTraces(canvas, points, axis, lines) {
  const [colours, budgets] = [theme(canvas), budgetsOf(points)];
  const cost = (/** @type {Point} */ point) => point[axis] ?? 0;
  const size = (/** @type {Point} */ point) =>
    budgets.length > 1 ? 9 + (7 * budgets.indexOf(point.budget)) / (budgets.length - 1) : 14;
  const nameOf = (/** @type {Point} */ { decoder }) =>
    decoderStyle(decoder).label + (decoder === "semie-plus" ? " (our extension)" : "");
  const byBudget = points.toSorted((a, b) => a.budget - b.budget);
  return [...(lines ?? Map.groupBy(byBudget, nameOf))].map(([name, own], place) => {
    const { label, colour, symbol } = decoderStyle(own[0].decoder);
    const [below, above] = [0, 1].map((end) => own.map((p) => 100 * Math.abs(p.interval[end] - p.accuracy)));
    const hover = (/** @type {Point} */ point) =>
      `${label}, G=${point.budget} ${point.variant}: ${point.correct} of ${point.n} right, ${cost(point).toFixed(1)} ${AXES[axis]}`;
    return {
      name: plotText(name),
      x: own.map(cost),
      y: own.map((point) => 100 * point.accuracy),
      customdata: own.map((point) => points.indexOf(point)),
      mode: "lines+markers",
      line: { color: colour, width: 2, dash: lines && DASHES[place % DASHES.length] },
      marker: { color: colour, symbol, opacity: 1, size: own.map(size), line: { color: colours.panel, width: 1 } },
      error_y: { array: above, arrayminus: below, symmetric: false, color: `${colour}55`, thickness: 1.2, width: 3 },
      text: own.map((point) => plotText(hover(point))),
      hovertemplate: "%{text}<extra></extra>",
    };
  });
}

/**
 * Returns the plotly layout of both axes. `right` is the greatest cost in view.
 * @type {(points: Point[], axis: CostAxis, right: number) => Record<"xaxis" | "yaxis", PlotAttributes>}
 */
export function pointAxes(points, axis, right) {
  const budgets = budgetsOf(points);
  const sizes = budgets.length > 1 ? `<br>small to large markers: budget G = ${budgets.join(", ")}` : "";
  return {
    xaxis: { range: [0, right], title: { text: AXES[axis] + sizes } },
    yaxis: { range: accuracyRange(points), ticksuffix: "%", title: { text: "accuracy, with 95% interval" } },
  };
}

/**
 * Plots accuracy against generated tokens, and shades the area that the frontier beats.
 * @param {HTMLElement} canvas
 * @param {Point[]} points
 * @param {number[]} frontier the places of the points that nothing beats, cheapest first
 * @param {{title?: string, onClick?: (point: Point) => unknown, lines?: Map<string, Point[]>}} options
 */
export function drawFrontier(canvas, points, frontier, { title = "", onClick, lines } = {}) {
  const right = 1.1 * Math.max(0, ...points.map((point) => point.mean_tokens)) || 1;
  const best = frontier.map((index) => points[index]);
  const edge = (/** @type {number} */ place) => best[place + 1]?.mean_tokens ?? right;
  const traces = pointTraces(canvas, points, "mean_tokens", lines);
  const line = {
    name: "frontier",
    mode: "lines",
    hoverinfo: "skip",
    line: { color: theme(canvas).muted, dash: "dash", width: 1 },
    x: best.flatMap((point, place) => [point.mean_tokens, edge(place)]),
    y: best.flatMap((point) => [100 * point.accuracy, 100 * point.accuracy]),
  };
  plot(canvas, [...(best.length ? [line] : []), ...traces], {
    ...heading(canvas, title, traces.length + 1, traces.some(({ name }) => name.length > 16) ? 205 : 160),
    ...pointAxes(points, "mean_tokens", right),
    hovermode: "closest",
    annotations: points
      .filter((point) => point.variant && points.length <= 12)
      .map((point) => ({
        x: point.mean_tokens,
        y: 100 * point.accuracy,
        text: plotText(point.variant),
        showarrow: false,
        yshift: 14,
      })),
    shapes: best.map((point, place) => ({
      type: "rect",
      x0: point.mean_tokens,
      x1: edge(place),
      y0: 0,
      y1: 100 * point.accuracy,
      layer: "below",
      fillcolor: decoderStyle(point.decoder).colour,
      opacity: 0.1,
      line: { width: 0 },
    })),
  });
  if (onClick) onPoint(canvas, (clicked) => onClick(points[clicked.customdata]));
}

/**
 * @param {Point[]} points
 * @param {(point: Point, name: Child) => Child} linked
 */
export function pointsTable(points, linked = (_, name) => name) {
  const mean = (/** @type {number | null} */ value, digits = 0) =>
    value?.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "–";
  const head = ["Decoder", "G", "n", "Accuracy", "95% interval", "Generated", "Computed", "Judge pairs", "Seconds"];
  const rows = points.map((point) => [
    linked(point, decoderName(point.decoder)),
    point.budget,
    point.n,
    percent(point.accuracy),
    point.interval.map(percent).join("–"),
    mean(point.mean_tokens),
    mean(point.mean_computed_tokens),
    mean(point.mean_judge_pairs),
    mean(point.mean_seconds, 1),
  ]);
  return table(head, rows, true);
}
