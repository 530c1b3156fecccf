// Plots the right and wrong answers by their doubt, with a threshold that the visitor can drag.
import { fill, h } from "../../semie/view/static/dom.js";
import { figure, plot, plotText, theme } from "../../semie/view/static/plot.js";
import { brief, count, number, percent } from "../../semie/view/static/text.js";
import { view } from "../shell/store.js";

/** @import { Shown } from "./tab.js" */

const MARGIN = { l: 74, r: 14, t: 22, b: 42 };
const DOT = 10; // pixels from one dot to the next, where there is room
const [LEFT, RIGHT] = [-0.06, 1.06];
const LANES = [
  { correct: null, name: "no grade", colour: "#8a8f98", symbol: "circle" },
  { correct: false, name: "wrong", colour: "#d55e00", symbol: "x" },
  { correct: true, name: "right", colour: "#009e73", symbol: "circle" },
];

/**
 * Returns the doubt from which this set's answers are flagged.
 * @param {Shown} set
 */
export const thresholdOf = (set) => view.get("questions flag")?.[set.id] ?? set.threshold;

/** @param {(place: number) => unknown} open */
export function thresholdPanel(open) {
  /** @type {Shown | undefined} */
  let set;
  /** @type {{place: number, x: number, y: number}[]} in pixels */
  let dots = [];
  const chart = figure("Each dot is one question", "semie-questions", 310, drawDots, () => [
    set?.about ?? "",
    outcome(),
  ]);
  const attributes = { type: "range", min: 0, max: 1, step: 0.01, "aria-label": "Threshold" };
  const slider = /** @type {HTMLInputElement} */ (h("input.s-grow", attributes));
  const [label, readout] = [h("b"), h("p.s-outcome-of-threshold", { role: "status" })];
  chart.element.append(h("label.s-bar", label, slider), readout);
  chart.canvas.classList.add("s-draggable");

  const value = () => (set ? thresholdOf(set) : 0);

  /** @param {number} to */
  function move(to) {
    const rounded = Math.round(100 * Math.min(1, Math.max(0, to))) / 100;
    if (!set || rounded === value()) return;
    view.set("questions flag", { ...view.get("questions flag"), [set.id]: rounded });
  }

  /**
   * Returns the rows that have a doubt. An answer that was not checked is neither flagged nor trusted, so it gets no
   * dot.
   */
  const checkedRows = () =>
    (set?.rows ?? []).flatMap((row, place) => (row.doubt == null ? [] : [{ ...row, doubt: row.doubt, place }]));

  function outcome() {
    const unchecked = (set?.rows.length ?? 0) - checkedRows().length;
    return `${flaggedAndKept()}${unchecked ? ` Not checked: ${count(unchecked, "more answer")}.` : ""}`;
  }

  function flaggedAndKept() {
    const rows = checkedRows();
    const tally = (/** @type {boolean | null} */ correct) => {
      const own = rows.filter((row) => row.correct === correct);
      return { all: own.length, flagged: own.filter((row) => row.doubt >= value()).length };
    };
    const [right, wrong, unknown] = [true, false, null].map(tally);
    const flagged = right.flagged + wrong.flagged + unknown.flagged;
    const first = `This flags ${number(flagged)} of ${count(rows.length, "answer")}`;
    if (!right.all && !wrong.all) return `${first}.`;
    const [keptRight, kept] = [right.all - right.flagged, right.all + wrong.all - right.flagged - wrong.flagged];
    const before = percent(right.all / (right.all + wrong.all));
    const rest = kept
      ? ` Of the rest, ${percent(keptRight / kept)} are right, against ${before} before any are flagged.`
      : "";
    return `${first}: ${wrong.flagged} of the ${wrong.all} wrong ones, and ${right.flagged} of the ${right.all} right ones.${rest}`;
  }

  /** @param {HTMLElement} canvas */
  function drawDots(canvas) {
    const rows = checkedRows();
    const lanes = LANES.filter((lane) => rows.some((row) => row.correct === lane.correct));
    const [width, height] = [canvas.clientWidth - MARGIN.l - MARGIN.r, canvas.clientHeight - MARGIN.t - MARGIN.b];
    const across = (/** @type {number} */ doubt) => ((doubt - LEFT) / (RIGHT - LEFT)) * width;
    const laneHeight = height / Math.max(1, lanes.length);
    dots = [];
    /** @type {PlotAttributes[]} */
    const counts = [];
    const traces = lanes.map(({ correct, colour, symbol }, lane) => {
      // Dots that would cover each other are stacked, and pressed together where their lane is full.
      const stacks = Map.groupBy(
        rows.filter((row) => row.correct === correct),
        (row) => Math.round(across(row.doubt) / DOT),
      );
      const placed = [...stacks.values()].flatMap((stack) => {
        const gap = Math.min(DOT / laneHeight, 0.86 / stack.length);
        const label = { x: stack[0].doubt, y: lane + 0.38, xanchor: "left", xshift: 4, showarrow: false };
        const alone =
          !stacks.has(Math.round(across(label.x) / DOT) + 1) && !stacks.has(Math.round(across(label.x) / DOT) + 2);
        if (gap < DOT / laneHeight / 2 && alone)
          counts.push({ ...label, text: `×${stack.length}`, font: { size: 12 } });
        return stack.map((row, level) => ({ ...row, y: lane + gap * (level - (stack.length - 1) / 2) }));
      });
      for (const { place, doubt, y } of placed)
        dots.push({ place, x: MARGIN.l + across(doubt), y: MARGIN.t + height - (y + 0.5) * laneHeight });
      const marker = { color: colour, symbol, size: 8, opacity: 0.85 };
      return { x: placed.map((dot) => dot.doubt), y: placed.map((dot) => dot.y), mode: "markers", marker };
    });
    const colours = theme(canvas);
    const full = { yref: "paper", y0: 0, y1: 1, x0: value() };
    const above = { x: value(), yref: "paper", y: 1, yanchor: "bottom", showarrow: false, font: { size: 12 } };
    const axis = { range: [LEFT, RIGHT], automargin: false, showgrid: false };
    const title = width < 400 ? "doubt" : "← backed by the samples or the source      doubt      not backed →";
    plot(
      canvas,
      traces,
      {
        margin: MARGIN,
        xaxis: { ...axis, tickformat: ".0%", title: { text: title } },
        yaxis: {
          ...axis,
          range: [-0.5, lanes.length - 0.5],
          tickvals: [...lanes.keys()],
          ticktext: lanes.map((lane) => `${plotText(lane.name)} `),
        },
        shapes: [
          {
            ...full,
            type: "rect",
            x1: RIGHT,
            fillcolor: colours.warn,
            opacity: 0.1,
            line: { width: 0 },
            layer: "below",
          },
          { ...full, type: "line", x1: value(), line: { color: colours.text, width: 2 } },
        ],
        annotations: [
          ...counts,
          { ...above, text: "trusted ◀ ", xanchor: "right" },
          { ...above, text: " ▶ flagged", xanchor: "left" },
        ],
      },
      { staticPlot: true },
    );
  }

  /** @param {PointerEvent} event */
  function under(event) {
    const box = chart.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const doubt = LEFT + ((x - MARGIN.l) / (box.width - MARGIN.l - MARGIN.r)) * (RIGHT - LEFT);
    return { doubt, dot: dots.find((dot) => Math.hypot(dot.x - x, dot.y - y) < DOT / 2 + 1) };
  }

  // A click on a dot opens its question. Any other press, or a press that moves, drags the threshold.
  /** @type {{x: number, place: number} | null} */
  let onDot = null;
  chart.canvas.onpointerdown = (event) => {
    const { dot, doubt } = under(event);
    chart.canvas.setPointerCapture(event.pointerId);
    onDot = dot ? { x: event.clientX, place: dot.place } : null;
    if (!dot) move(doubt);
  };
  chart.canvas.onpointermove = (event) => {
    const { dot, doubt } = under(event);
    const row = dot && set?.rows[dot.place];
    chart.canvas.title = row ? `${brief(row.question, 120)}\n${brief(row.answer, 120)}` : "";
    chart.canvas.style.cursor = row && !event.buttons ? "pointer" : "";
    if (!event.buttons || (onDot && Math.abs(event.clientX - onDot.x) < 4)) return;
    onDot = null;
    move(doubt);
  };
  chart.canvas.onpointerup = () => onDot && open(onDot.place);
  slider.oninput = () => move(slider.valueAsNumber);

  /** @param {Shown} next */
  function draw(next) {
    set = next;
    slider.value = String(value());
    fill(label, `Flag answers with a doubt of ${percent(value())} or more`);
    fill(readout, outcome());
    chart.redraw();
  }
  return { element: chart.element, draw };
}
