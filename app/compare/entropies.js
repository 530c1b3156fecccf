// Plots the token entropy and the semantic entropy along the leading path of a race's SEMIE run.
import { figure, plot, plotText, theme } from "../../semie/view/static/plot.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { heading } from "../shell/frontier.js";
import { semieOf } from "./lanes.js";

/** @import { Race } from "./race.js" */

// A step is marked if a token's entropy is at least the first of these, and its semantic entropy at most the second, in
// nats.
const UNCERTAIN_WORDS = 1.0;
const CERTAIN_MEANING = 0.35;

/** @param {() => Race | null} current */
export function entropiesChart(current) {
  const caption = () => {
    const header = current()?.lanes[0].run.header;
    return header
      ? [`“${brief(header.prompt, 400)}”`, `${shortModel(header.model)} · seed ${header.settings.seed}`]
      : [];
  };
  const draw = (/** @type {HTMLElement} */ canvas, race = current()) => race && drawEntropies(canvas, race);
  return figure("Entropy of the next token, and of the meaning", "semie-entropies", 300, draw, caption);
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
    ...heading(
      canvas,
      run ? `Along the answer of ${run.header.label}` : "None of these decoders measures semantic entropy",
      3,
      320,
    ),
    xaxis: { title: { text: "position (tokens)" }, rangemode: "tozero" },
    yaxis: { title: { text: "nats" }, rangemode: "tozero" },
    shapes: marked.map((node) => ({ ...band, x0: node.start, x1: node.position, fillcolor: "rgba(230,159,0,0.25)" })),
  });
}
