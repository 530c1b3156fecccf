// Entropy and width for each step.
import { h } from "./dom.js";
import { plot, theme } from "./plot.js";
import { symbols } from "./text.js";

/** @import { Run } from "./run.js" */

const MARGIN = { l: 30, r: 26, t: 6, b: 20 };
const WORDINGS_COLOUR = "#e69f00";
const FEW_STEPS = 60;
export const CHART_KEY =
  "Line: spread of meanings, Ĥ_sem. Dots: spread of wordings. Both in nats, left. Bars: room for branches, B_t, right. Along: steps.";

/** A run that still grows has room to grow into. */
const stepsShown = (/** @type {Run} */ run) => Math.max(run.steps.length, run.answer ? 1 : 6);

/**
 * B_t is scaled to the entropies' axis and has its scale written beside it, since a second axis is slow to draw.
 * @type {(element: HTMLElement, run: Run, zoom: number) => void}
 */
function drawChart(element, run, zoom) {
  const colours = theme(element);
  const { steps } = run;
  const shown = stepsShown(run);
  const x = steps.map((_, index) => index + 1);
  const few = steps.length <= FEW_STEPS;
  const top = Math.max(1, ...steps.map((step) => Math.max(step.entropy ?? 0, step.lexical ?? 0)));
  const widest = Math.max(2, ...steps.map((step) => step.width));
  const bars = steps.map((step) => (top * step.width) / widest);
  const narrowed = x.filter((number) => steps[number - 1].narrowed);
  const font = { size: 11 * zoom, color: colours.muted };
  const scale = [...new Set([widest, Math.ceil(widest / 2)])];
  const traces = [
    {
      x: x.flatMap((at) => (few ? [at - 0.36, at - 0.36, at + 0.36, at + 0.36] : [at - 0.5, at + 0.5])),
      y: bars.flatMap((bar) => (few ? [0, bar, bar, 0] : [bar, bar])),
      mode: "none",
      fill: "tozeroy",
      fillcolor: "rgba(128,136,150,0.25)",
    },
    {
      x,
      y: steps.map((step) => step.lexical),
      mode: steps.length > 1 ? "lines" : "markers",
      line: { color: WORDINGS_COLOUR, width: 1.5 * zoom, dash: "dot" },
    },
    run.header.judged && {
      x,
      y: steps.map((step) => step.entropy),
      mode: few ? "lines+markers" : "lines",
      line: { color: colours.accent, width: 2.5 * zoom },
      marker: { size: (shown > 16 ? 4 : 6) * zoom },
      cliponaxis: false,
    },
    {
      x: scale.map(() => shown + 0.5),
      y: scale.map((width) => (top * width) / widest),
      text: scale.map((width) => `\u00a0${width}`),
      mode: "text",
      textposition: "middle right",
      textfont: font,
      cliponaxis: false,
    },
    narrowed.length && {
      x: narrowed,
      y: narrowed.map(() => top / 10),
      mode: "markers",
      marker: { symbol: "triangle-down", size: 7, color: colours.warn },
    },
  ].filter((trace) => !!trace);
  const axis = { showgrid: false, automargin: false, tickfont: font };
  const layout = {
    margin: { ...MARGIN, b: MARGIN.b * zoom },
    xaxis: { ...axis, range: [0.5, shown + 0.5], ...(shown <= 6 && { dtick: 1, tickprefix: "step " }) },
    yaxis: { ...axis, range: [0, 1.05 * top], dtick: Math.ceil(top / 2) },
  };
  plot(element, traces, layout, { staticPlot: true });
}

/** Plots again only when the run or the room has changed. The line at the chosen step is the style sheet's. */
export function stepChart() {
  const element = h(".s-chart", { role: "slider", tabindex: 0, "aria-label": "Step", "aria-valuemin": 1 });
  /** @type {unknown[]} */
  let drawnFor = [];

  /** @type {(run: Run, selected: number, zoom: number) => void} */
  function update(run, selected, zoom) {
    const { clientWidth, clientHeight } = element;
    const now = [run, run.steps.at(-1), run.answer, zoom, clientWidth, clientHeight, theme(element).panel];
    if (now.some((each, place) => each !== drawnFor[place])) drawChart(element, run, zoom);
    drawnFor = now;
    const along = ((selected + 0.5) / stepsShown(run)) * (clientWidth - MARGIN.l - MARGIN.r);
    element.style.setProperty("--s-chosen", `${MARGIN.l + along}px`);
    element.ariaValueMax = String(run.steps.length);
    element.ariaValueNow = String(selected + 1);
    element.ariaValueText = `Step ${selected + 1}: ${run.steps[selected].headline}`;
  }
  return { element, update };
}

/**
 * The chart's key, with the chosen step's values.
 * @type {(run: Run, step: Frame) => HTMLElement[]}
 */
export function chartKey(run, { entropy, lexical, width, narrowed }) {
  /** @type {(mark: string, words: string, value: string | number | undefined, help: string) => HTMLElement} */
  const entry = (mark, words, value, title) =>
    h("span", { title }, h(`span.s-mark.s-mark-${mark}`), symbols(words), " ", h("b", value ?? "–"));
  const spread = "0 where all agree, on the left axis";
  return [
    run.header.judged && entry("line", "spread of meanings Ĥ_sem", entropy?.toFixed(2), `Semantic entropy, ${spread}`),
    entry(
      "dots",
      `${run.header.judged ? "" : "spread "}of wordings`,
      lexical?.toFixed(2),
      `Lexical entropy, ${spread}`,
    ),
    entry("bar", "room for branches B_t", width, "How many meanings may go on, on the right axis"),
    narrowed && h("span.s-warning", { title: "The budget left room for fewer samples" }, "▼ narrowed"),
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
