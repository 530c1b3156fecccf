// A race's three charts.
import { figure, plot, plotText, theme } from "../../semie/view/static/plot.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { heading } from "../shell/frontier.js";
import { reach, semieOf } from "./lanes.js";

/**
 * @import { Race } from "./race.js"
 * @typedef {(run: Race["lanes"][number]["run"]) => {x: number[], y: number[], shape: string}} Curve
 */

// A step is marked where its words were this uncertain, in nats, and its meaning this certain.
const UNCERTAIN_WORDS = 1.0;
const CERTAIN_MEANING = 0.35;
/** @type {Record<string, string>} these draw the same samples as best-of-n, which must show through */
const DASHES = { "self-consistency": "dash", "adaptive-consistency": "dot" };
const NARROW = 400; // pixels, below which the legend cuts a long name off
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
    figure(title, file, 330, (canvas, race = current()) => race && draw(canvas, race), caption);
  const charts = [
    chart("Branches alive", "semie-width", (canvas, race) => drawLines(canvas, race, "branches", alive)),
    chart("Tokens spent", "semie-tokens", (canvas, race) => drawLines(canvas, race, "generated tokens", spending)),
    chart("Doubt about words, and about meaning", "semie-entropies", drawEntropies),
  ];
  const redraw = () => {
    for (const each of charts) each.redraw();
  };
  return { elements: charts.map((each) => each.element), redraw };
}

/**
 * How many kept branches cross each position. By steps it could not be told, since a step may be a whole answer.
 * @type {Curve}
 */
function alive(run) {
  const y = Array(reach(run).at(-1) ?? 0).fill(0);
  for (const { fate, parent, position, finished } of run.nodes.values()) {
    const end = position - Number(finished); // to end is not to branch
    if (fate === "kept") for (let at = run.nodes.get(parent)?.position ?? 0; at < end; at++) y[at]++;
  }
  return { x: [...y.keys()], y, shape: "hv" };
}

/** @type {Curve} */
const spending = (run) => ({
  x: [0, ...reach(run)],
  y: [0, ...run.steps.map((step) => step.spent.generated_tokens)],
  shape: "linear",
});

/** @type {(canvas: HTMLElement, race: Race, title: string, curve: Curve) => void} */
function drawLines(canvas, race, title, curve) {
  const traces = race.lanes.map(({ run, name }) => {
    const { x, y, shape } = curve(run);
    const { colour: color, judged, settings } = run.header;
    const line = { color, shape, width: judged ? 3 : 1.8, dash: DASHES[settings.decoder] ?? "solid" };
    const short = canvas.clientWidth < NARROW ? name.replace("Adaptive consistency", "Adaptive") : name;
    return { name: plotText(short), x, y, mode: "lines", line };
  });
  const yaxis = { title: { text: title }, rangemode: "tozero" };
  const range = [0, 1.02 * Math.max(1, ...traces.map(({ x }) => x.at(-1) ?? 0))]; // a last step may go straight up
  plot(canvas, traces, { ...heading(canvas, "", traces.length), xaxis: { ...POSITION, range }, yaxis });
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
      name: `words: token entropy${run?.header.caveat ? ", at least" : ""}`,
      x,
      y: tokens.map((token) => token.entropy),
      text: tokens.map((token) => plotText(token.node.text)),
      mode: "lines",
      line: { color: theme(canvas).muted, width: 1.2 },
      hovertemplate: "%{text}<extra></extra>",
    },
    {
      name: "meaning: Ĥ<sub>sem</sub>",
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
    ...heading(canvas, run ? `On the path of ${run.header.label}` : "No lane searches by meaning", 3, 320),
    xaxis: POSITION,
    yaxis: { title: { text: "nats" }, rangemode: "tozero" },
    shapes: marked.map((node) => ({ ...band, x0: node.start, x1: node.position, fillcolor: "rgba(230,159,0,0.25)" })),
  });
}
