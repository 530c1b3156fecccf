// A race's three charts.
import { figure, plot, plotText, theme } from "../../semie/view/static/plot.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { position, semieOf } from "./lanes.js";

/** @import { Race } from "./race.js" */

// A step is marked where its words were this uncertain, in nats, and its meaning this certain.
const UNCERTAIN_WORDS = 1.0;
const CERTAIN_MEANING = 0.35;
const LEGEND = { showlegend: true, legend: { orientation: "h", y: 1.02, yanchor: "bottom", font: { size: 11 } } };
const POSITION = { title: { text: "position (tokens)" }, rangemode: "tozero" };

/** @param {() => Race | null} current */
export function raceCharts(current) {
  const caption = () => {
    const header = current()?.lanes[0].run.header;
    return header
      ? [`“${brief(header.prompt, 400)}”`, `${shortModel(header.model)} · seed ${header.settings.seed}`]
      : [];
  };
  /** @type {(title: string, file: string, draw: (canvas: HTMLElement, race: Race) => void) => ReturnType<typeof figure>} */
  const chart = (title, file, draw) =>
    figure(title, file, 300, (canvas, race = current()) => race && draw(canvas, race), caption);
  const alive = (/** @type {Frame} */ step) => step.nodes.filter((n) => n.fate === "kept" && !n.finished).length;
  const charts = [
    chart("Branches alive", "semie-width", (canvas, race) => drawLines(canvas, race, "branches", alive, "vh")),
    chart("Tokens spent", "semie-tokens", (canvas, race) =>
      drawLines(canvas, race, "generated tokens", (step) => step.spent.generated_tokens, "linear"),
    ),
    chart("Words against meanings, on SEMIE's path", "semie-entropies", drawEntropies),
  ];
  const redraw = () => {
    for (const each of charts) each.redraw();
  };
  return { elements: charts.map((each) => each.element), redraw };
}

/** @type {(canvas: HTMLElement, race: Race, title: string, value: (step: Frame) => number, shape: string) => void} */
function drawLines(canvas, race, title, value, shape) {
  const traces = race.lanes.map(({ run, name }) => ({
    name: plotText(name),
    x: run.steps.map(position),
    y: run.steps.map(value),
    mode: "lines",
    // Best-of-n and self-consistency draw the same samples, so one is dashed to let the other show.
    line: {
      color: run.header.colour,
      shape,
      width: run.header.judged ? 3 : 1.8,
      dash: run.header.settings.decoder === "self-consistency" ? "dash" : "solid",
    },
  }));
  plot(canvas, traces, { ...LEGEND, xaxis: POSITION, yaxis: { title: { text: title }, rangemode: "tozero" } });
}

/** @type {(canvas: HTMLElement, race: Race) => void} */
function drawEntropies(canvas, race) {
  const run = semieOf(race);
  const path = (run?.leadingPath() ?? []).map((node) => ({
    ...node,
    start: node.position - node.tokenEntropies.length,
    meaning: run?.steps[node.step].entropy ?? null,
  }));
  const marked = path.filter(
    (node) => Math.max(...node.tokenEntropies) >= UNCERTAIN_WORDS && (node.meaning ?? Infinity) <= CERTAIN_MEANING,
  );
  const tokens = path.flatMap((node) =>
    node.tokenEntropies.map((entropy, offset) => ({ node, entropy, x: node.start + offset + 0.5 })),
  );
  const x = tokens.map((token) => token.x);
  const traces = [
    {
      name: "token entropy",
      x,
      y: tokens.map((token) => token.entropy),
      text: tokens.map((token) => plotText(token.node.text)),
      mode: "lines",
      line: { color: theme(canvas).muted, width: 1.2 },
      hovertemplate: "%{text}<extra></extra>",
    },
    {
      name: "Ĥ<sub>sem</sub>",
      x,
      y: tokens.map((token) => token.node.meaning),
      mode: "lines",
      line: { color: run?.header.colour, width: 3, shape: "hvh" },
      hoverinfo: "skip",
    },
    {
      name: `words unsure (≥ ${UNCERTAIN_WORDS}), meaning sure (≤ ${CERTAIN_MEANING})`,
      x: [null],
      y: [null],
      mode: "markers",
      marker: { symbol: "square", size: 12, color: "rgba(230,159,0,0.35)" },
    },
  ];
  const band = { type: "rect", yref: "paper", y0: 0, y1: 1, line: { width: 0 }, layer: "below" };
  plot(canvas, traces, {
    ...LEGEND,
    xaxis: POSITION,
    yaxis: { title: { text: "nats" }, rangemode: "tozero" },
    shapes: marked.map((node) => ({ ...band, x0: node.start, x1: node.position, fillcolor: "rgba(230,159,0,0.25)" })),
  });
}
