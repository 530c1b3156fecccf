// Entropy and width for each step, and the leading text shaded by entropy.
import { markedText } from "./chat.js";
import { h } from "./dom.js";
import { plot, theme } from "./plot.js";
import { symbols } from "./text.js";

/** @import { Run } from "./run.js" */

const MARGIN = { l: 30, r: 26, t: 6, b: 20 };
const WORDINGS_COLOUR = "#e69f00";
const FEW_STEPS = 60;
export const CHART_KEY =
  "Line: spread of meanings, Ĥ_sem. Dots: spread of wordings. Both in nats, left. Bars: branches, B_t, right. Along: steps.";

/** A run that still grows has room to grow into. */
const stepsShown = (/** @type {Run} */ run) => Math.max(run.steps.length, run.answer ? 2 : 6);

/** @type {(element: HTMLElement, run: Run, selected: number, zoom: number) => void} */
export function drawChart(element, run, selected, zoom) {
  const colours = theme(element);
  const { steps } = run;
  const x = steps.map((_, index) => index + 1);
  const few = steps.length <= FEW_STEPS;
  const widest = Math.max(2, ...steps.map((step) => step.width));
  const narrowed = x.filter((number) => steps[number - 1].narrowed);
  const traces = [
    {
      x: x.flatMap((at) => (few ? [at - 0.36, at - 0.36, at + 0.36, at + 0.36] : [at - 0.5, at + 0.5])),
      y: steps.flatMap(({ width }) => (few ? [0, width, width, 0] : [width, width])),
      mode: "none",
      fill: "tozeroy",
      fillcolor: "rgba(128,136,150,0.25)",
    },
    {
      x,
      y: steps.map((step) => step.lexical),
      mode: steps.length > 1 ? "lines" : "markers",
      line: { color: WORDINGS_COLOUR, width: 1.5 * zoom, dash: "dot" },
      yaxis: "y2",
    },
    run.header.judged && {
      x,
      y: steps.map((step) => step.entropy),
      mode: few ? "lines+markers" : "lines",
      line: { color: colours.accent, width: 2.5 * zoom },
      marker: { size: 6 * zoom },
      cliponaxis: false,
      yaxis: "y2",
    },
    narrowed.length && {
      x: narrowed,
      y: narrowed.map(() => 0.25),
      mode: "markers",
      marker: { symbol: "triangle-down", size: 7, color: colours.warn },
    },
  ].filter((trace) => !!trace);
  const axis = { showgrid: false, automargin: false, tickfont: { size: 11 * zoom, color: colours.muted } };
  const shown = stepsShown(run);
  const line = { color: colours.text, width: 1.5 };
  const layout = {
    margin: MARGIN,
    xaxis: { ...axis, range: [0.5, shown + 0.5], ...(shown <= 8 && { dtick: 1, tickprefix: zoom > 1 ? "" : "step " }) },
    yaxis: { ...axis, side: "right", range: [0, widest * 1.1], dtick: Math.ceil(widest / 2) },
    yaxis2: { ...axis, overlaying: "y", side: "left", tickmode: "auto", nticks: 3, rangemode: "tozero" },
    shapes: [{ type: "line", x0: selected + 1, x1: selected + 1, yref: "paper", y0: 0, y1: 1, line }],
  };
  plot(element, traces, layout, { staticPlot: true });
}

/**
 * The chart's key, with the chosen step's values.
 * @type {(run: Run, step: Frame) => HTMLElement[]}
 */
export function chartKey(run, { entropy, lexical, width, narrowed }) {
  /** @type {(mark: string, words: string, value: string | number | undefined, help: string) => HTMLElement} */
  const entry = (mark, words, value, title) =>
    h("span", { title }, h(`span.s-mark.s-mark-${mark}`), symbols(words), " ", h("b", value ?? "–"));
  const spread = "in nats: 0 where all agree, on the left axis";
  return [
    run.header.judged && entry("line", "spread of meanings Ĥ_sem", entropy?.toFixed(2), `Semantic entropy, ${spread}`),
    entry(
      "dots",
      `${run.header.judged ? "" : "spread "}of wordings`,
      lexical?.toFixed(2),
      `Lexical entropy, ${spread}`,
    ),
    entry("bar", "branches B_t", width, "How many meanings may go on, on the right axis"),
    narrowed && h("span.s-warning", { title: "The G·T cap left room for fewer rollouts" }, "▼ narrowed"),
  ].filter((each) => !!each);
}

/**
 * The step under a pointer event on the chart.
 * @type {(element: HTMLElement, run: Run, event: PointerEvent) => number}
 */
export function stepAt(element, run, event) {
  const box = element.getBoundingClientRect();
  const share = (event.clientX - box.left - MARGIN.l) / (box.width - MARGIN.l - MARGIN.r);
  return Math.max(0, Math.min(run.last, Math.floor(share * stepsShown(run))));
}

/** @type {(run: Run, path: TreeNode[], selected: number, onNode: (node: TreeNode) => unknown) => HTMLElement[]} */
export function shadedText(run, path, selected, onNode) {
  return path.map((node) => {
    const entropy = run.steps[node.step].entropy;
    const shade = Math.round(45 * Math.min(1, (entropy ?? 0) / Math.log(5)));
    return h(
      "span",
      {
        class: node.step === selected && "s-current",
        style: { "--shade": `${shade}%` },
        title: `Step ${node.step + 1}: entropy ${entropy?.toFixed(2) ?? "not measured"}`,
        onclick: () => onNode(node),
      },
      markedText(node),
    );
  });
}
