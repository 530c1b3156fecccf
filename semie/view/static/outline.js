// The whole run without text, along the tokens generated: Explore's overview, and a race's lanes.
import { clusterColour, plot, theme } from "./plot.js";

/**
 * @import { Run } from "./run.js"
 * @import { Box } from "./tree.js"
 */

const PROMPT = { position: 0, row: 0 };

/** @param {TreeNode} node */
const symbolOf = ({ fate, finished }) =>
  fate === "pruned" ? "x-thin-open" : (finished ? "square" : "circle") + (fate === "merged" ? "-open" : "");

/**
 * A lane has one `colour`, and the length in `tokens` that all lanes share. Returns each node's box.
 * @type {(element: HTMLElement, run: Run, view: {step: number, height: number, width?: number, tokens?: number, colour?: string}) => Box[]}
 */
export function drawOutline(element, run, { step, height, width = element.clientWidth, tokens, colour }) {
  const colours = theme(element);
  const nodes = [...run.nodes.values()];
  const kept = nodes.filter((node) => node.fate === "kept");
  const dropped = nodes.filter((node) => node.fate !== "kept");
  const end = tokens ?? nodes.reduce((most, node) => Math.max(most, node.position), 1);
  const reach = nodes.reduce((most, node) => Math.max(most, Math.abs(node.row)), 2) + 1;

  /** @type {(into: TreeNode[], color: string, width: number, opacity?: number) => PlotAttributes} */
  const edges = (into, color, width, opacity = 1) => {
    const along = (/** @type {"position" | "row"} */ axis) =>
      into.flatMap((node) => [(run.nodes.get(node.parent) ?? PROMPT)[axis], node[axis], null]);
    return { x: along("position"), y: along("row"), mode: "lines", line: { color, width }, opacity, hoverinfo: "skip" };
  };
  const roomy = !colour && width / run.steps.length >= 8;
  const dots = roomy ? nodes : kept.filter((node) => node.finished);
  const at = (/** @type {number} */ index) => Math.max(...run.steps[index].nodes.map((node) => node.position));
  const warned = colour ? [] : run.steps.flatMap((each, index) => (each.warnings.length ? [at(index)] : []));
  const traces = [
    edges(dropped, colours.muted, 0.6, 0.45),
    edges(kept, colour ?? colours.muted, 1.2, 0.8),
    edges(run.leadingPath(), colour ?? colours.text, 3),
    {
      x: dots.map((node) => node.position),
      y: dots.map((node) => node.row),
      mode: "markers",
      marker: {
        size: 7,
        color: colour ?? dots.map((node) => clusterColour(node.cluster)),
        symbol: dots.map(symbolOf),
        line: { width: dots.map((node) => (node.fate === "kept" ? 0 : 1.2)) },
      },
    },
    { x: warned, y: warned.map(() => 0.3 - reach), mode: "text", text: "⚠", textfont: { color: colours.warn } },
  ];
  const margin = { l: 10, r: 10, t: 6, b: colour ? 22 : 44 };
  const range = [-0.01 * end, 1.02 * end];
  const title = { text: colour ? "" : "position in the answer (tokens)" };
  const line = { color: colours.accent, width: 2 };
  const shapes = step < 0 ? [] : [{ type: "line", x0: at(step), x1: at(step), yref: "paper", y0: 0, y1: 1, line }];
  const xaxis = { range, title, automargin: false, showgrid: false };
  const yaxis = { range: [reach, -reach], visible: false };
  plot(element, traces, { width, height, margin, xaxis, yaxis, shapes }, { staticPlot: true });
  return nodes.map((node) => {
    const x = margin.l + ((node.position - range[0]) / (range[1] - range[0])) * (width - margin.l - margin.r);
    const y = margin.t + ((node.row + reach) / (2 * reach)) * (height - margin.t - margin.b);
    return { node, column: node.step, left: x - 4, right: x + 4, top: y - 4, bottom: y + 4 };
  });
}
