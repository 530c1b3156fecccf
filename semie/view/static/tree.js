// The search tree: a window of steps with every text written out, or the whole run in outline.
// @ts-nocheck
import { clusterColour, FONT, plot, plotText, theme } from "./plot.js";
import { count, oneLine } from "./text.js";

const FONT_SIZE = 14;
const TOP = 46; // room for the column headings
const MIN_ROW = 22;
const MAX_ROW = 40;
const MARKER_ROOM = 14;
const EDGE_ROOM = 44;
const MAX_LABEL = 230;
const MIN_HEADING = 60;

const ruler = document.createElement("canvas").getContext("2d");
function widthOf(text, bold) {
  ruler.font = `${bold ? "bold " : ""}${FONT_SIZE}px ${FONT}`;
  return ruler.measureText(text).width;
}

function shortened(text, room, fromLeft) {
  const characters = [...text];
  let shown = text;
  for (let keep = Math.min(characters.length, 60); keep > 1 && widthOf(shown, true) > room; keep--) {
    shown = fromLeft ? `…${characters.slice(1 - keep).join("")}` : `${characters.slice(0, keep - 1).join("")}…`;
  }
  return shown;
}

/** A step's nodes with their labels, and the width that they need. */
function column(run, index, maxLabel) {
  const step = run.steps[index];
  const items = step.nodes.map((node) => {
    const letter = step.clusters[node.cluster].letter;
    const notes = (node.finished ? " [end]" : "") + (node.count > 1 ? ` [×${node.count}]` : "");
    const words = oneLine(node.text).trim().replace(/ +/g, " ") || (node.finished || !node.text ? "" : "␣");
    const text = shortened(words, maxLabel - widthOf(`${letter}  ${notes}`, true)) + notes;
    return { node, letter, text, width: widthOf(`${letter}  ${text}`, true) };
  });
  return { index, step, items, width: MARKER_ROOM + Math.max(MIN_HEADING, ...items.map((item) => item.width)) };
}

/** The beams that the first column grows from, shown by their last words. */
function stubs(run, index, room) {
  const parents = [...new Set(run.steps[index].nodes.map((node) => node.parent))];
  return parents.map((id) => {
    const node = run.nodes.get(id) ?? { id: null, row: 0 };
    const before = (run.nodes.get(node.parent)?.text ?? "") + node.text;
    const text = id === null ? "prompt" : shortened(`…${oneLine(before).trim()}`, room, true);
    return { node, text: room > 50 ? text : "", width: room > 50 ? widthOf(text, true) : 0 };
  });
}

/** Pixel positions for as many steps up to `edge` as fit. */
function layOut(run, edge, width, minHeight) {
  const narrow = width < 560;
  const stubRoom = narrow ? 84 : 104;
  const maxLabel = Math.min(MAX_LABEL, width - stubRoom - EDGE_ROOM - MARKER_ROOM - 24);
  const columns = [];
  let used = 16;
  for (let index = edge; index >= 0; index--) {
    const next = column(run, index, maxLabel);
    used += next.width + EDGE_ROOM;
    if (columns.length && used + (index ? stubRoom : 60) > width) break;
    columns.unshift(next);
  }
  const roots = stubs(run, columns[0].index, columns[0].index ? stubRoom : 60);
  const reach = Math.max(...[...roots, ...columns.flatMap((c) => c.items)].map((item) => Math.abs(item.node.row)));
  const rowHeight = Math.min(MAX_ROW, Math.max(MIN_ROW, (minHeight - TOP - 8) / (2 * reach + 1)));
  const height = Math.max(minHeight, Math.floor(TOP + 8 + rowHeight * (2 * reach + 1)));
  const y = (node) => (TOP + height - 8) / 2 + node.row * rowHeight;

  let x = 8 + Math.max(...roots.map((root) => root.width));
  const slack = columns[0].index ? width - 12 - x - columns.reduce((sum, c) => sum + c.width + EDGE_ROOM, 0) : 0;
  const gap = EDGE_ROOM + Math.min(50, Math.max(0, slack / columns.length));
  roots.forEach((root) => Object.assign(root, { y: y(root.node), end: x + 4, columnEnd: x + 4 }));
  for (const current of columns) {
    current.x = x + gap;
    x = current.x + current.width;
    for (const item of current.items) {
      Object.assign(item, {
        x: current.x,
        y: y(item.node),
        end: current.x + MARKER_ROOM + item.width + 4,
        columnEnd: x + 4,
      });
    }
  }
  return { columns, roots, height, rowHeight };
}

const lines = (paths, line, opacity = 1) => ({
  x: paths.flatMap((points) => [...points.map((point) => point[0]), null]),
  y: paths.flatMap((points) => [...points.map((point) => point[1]), null]),
  mode: "lines",
  line,
  opacity,
  hoverinfo: "skip",
});

/** Straight to the end of the parent's column, so that it crosses no label, then an S-curve. */
function edgePoints(parent, child) {
  const curve = Array.from({ length: 11 }, (_, i) => i / 10).map((t) => [
    parent.columnEnd + t * (child.x - 7 - parent.columnEnd),
    parent.y + t * t * (3 - 2 * t) * (child.y - parent.y),
  ]);
  return [[parent.end, parent.y], ...curve];
}

const symbolOf = (node) =>
  node.fate === "pruned"
    ? "x-thin-open"
    : (node.finished ? "square" : "circle") + (node.fate === "merged" ? "-open" : "");

function headings(columns, colours, { judge }) {
  const noun = ["none", "random"].includes(judge) ? "option" : "meaning";
  const notes = ({ step }) => [step.edit && "edited", step.narrowed && "narrowed"].filter(Boolean).join(", ");
  const summary = (c) => {
    const kept = c.items.filter((item) => item.node.fate === "kept").length;
    const long = `${count(c.step.clusters.length, noun)}, ${kept} kept`;
    return notes(c) || (widthOf(long) < c.width + 24 ? long : `${kept} kept`);
  };
  const mark = (c) => (c.step.warnings.length ? ` <span style="color:${colours.warn}">⚠</span>` : "");
  return {
    x: columns.map((c) => c.x - 8),
    y: columns.map(() => 22),
    mode: "text",
    textposition: "middle right",
    text: columns.map((c) => `<b>Step ${c.index + 1}</b>${mark(c)}<br>${summary(c)}`),
    textfont: { size: 12, color: colours.muted },
  };
}

function words(items, x, position, colour, format) {
  return {
    x: items.map(x),
    y: items.map((item) => item.y),
    mode: "text",
    textposition: position,
    text: items.map(format),
    textfont: { size: FONT_SIZE, color: items.map(colour) },
  };
}

/** Draws the steps up to `edge`, and returns the box of each node's label. */
function drawWindow(element, run, { edge, step, node, height: minHeight }) {
  const colours = theme(element);
  const width = element.clientWidth;
  const { columns, roots, height, rowHeight } = layOut(run, edge, width, minHeight);
  const items = columns.flatMap((c) => c.items);
  const placed = new Map([...roots, ...items].map((item) => [item.node.id, item]));
  const leading = new Set(run.leadingPath(edge).map((n) => n.id));
  const edges = (test) =>
    items.filter((item) => test(item.node)).map((item) => edgePoints(placed.get(item.node.parent), item));
  const band = (item) => [
    [item.x - 10, item.y],
    [item.end - 2, item.y],
  ];
  const clustered = items.filter((item) => item.node.fate !== "pruned");
  const tints = [...new Set(clustered.map((item) => clusterColour(item.node.cluster)))].map((color) =>
    lines(
      clustered.filter((item) => clusterColour(item.node.cluster) === color).map(band),
      { color, width: 20 },
      0.17,
    ),
  );
  const bold = (item, text) => (leading.has(item.node.id) ? `<b>${text}</b>` : text);

  const traces = [
    ...tints,
    lines(
      edges((n) => n.fate !== "kept"),
      { color: colours.muted, width: 1, dash: "dot" },
      0.8,
    ),
    lines(
      edges((n) => n.fate === "kept" && !leading.has(n.id)),
      { color: colours.muted, width: 1.6 },
    ),
    lines(
      edges((n) => leading.has(n.id)),
      { color: colours.text, width: 3 },
    ),
    {
      x: items.map((item) => item.x),
      y: items.map((item) => item.y),
      mode: "markers",
      marker: {
        symbol: items.map((item) => symbolOf(item.node)),
        opacity: 1,
        size: items.map((item) => 7 + 11 * Math.sqrt(item.node.share)),
        color: items.map((item) => clusterColour(item.node.cluster)),
        line: { width: items.map((item) => (item.node.fate === "kept" ? 0 : 2)) },
      },
    },
    words(
      items,
      (item) => item.x + MARKER_ROOM,
      "middle right",
      (item) => (item.node.fate === "kept" ? colours.text : colours.muted),
      (item) => `<b>${item.letter}</b>\u00a0\u00a0${bold(item, plotText(item.text))}`,
    ),
    words(
      roots,
      (item) => item.end - 4,
      "middle left",
      () => colours.muted,
      (item) => plotText(item.text),
    ),
    headings(columns, colours, run.header.settings),
  ];
  const chosen = items.find((item) => item.node.id === node);
  const current = columns.find((c) => c.index === step);
  const shapes = [
    current && {
      type: "rect",
      x0: current.x - 16,
      x1: current.x + current.width + 8,
      y0: 2,
      y1: height - 2,
      fillcolor: colours.muted,
      opacity: 0.08,
      line: { width: 0 },
      layer: "below",
    },
    chosen && {
      type: "rect",
      x0: chosen.x - 12,
      x1: chosen.end,
      y0: chosen.y - 11,
      y1: chosen.y + 11,
      line: { color: colours.text, width: 1.5 },
    },
  ].filter(Boolean);
  const pixels = { xaxis: { range: [0, width], visible: false }, yaxis: { range: [height, 0], visible: false } };
  plot(
    element,
    traces,
    { ...pixels, width, height, margin: { l: 0, r: 0, t: 0, b: 0 }, shapes },
    { staticPlot: true },
  );
  return items.map((item) => ({
    node: item.node,
    left: item.x - 12,
    right: item.end,
    top: item.y - rowHeight / 2,
    bottom: item.y + rowHeight / 2,
  }));
}

/** The whole run without text, along the tokens generated. Returns each node's box, like `drawWindow`. */
function drawOutline(element, run, { step, height, tokens, colour }) {
  const colours = theme(element);
  const width = element.clientWidth;
  const nodes = [...run.nodes.values()];
  const kept = nodes.filter((node) => node.fate === "kept");
  const dropped = nodes.filter((node) => node.fate !== "kept");
  const end = tokens ?? nodes.reduce((most, node) => Math.max(most, node.position), 1);
  const reach = nodes.reduce((most, node) => Math.max(most, Math.abs(node.row)), 2) + 1;
  const leading = run.leadingPath();
  const edges = (list) =>
    list.map((node) => [run.nodes.get(node.parent) ?? { position: 0, row: 0 }, node].map((n) => [n.position, n.row]));
  const marks = (list, size, color) => ({
    x: list.map((n) => n.position),
    y: list.map((n) => n.row),
    mode: "markers",
    marker: {
      size,
      color,
      symbol: list.map(symbolOf),
      line: { width: list.map((n) => (n.fate === "kept" ? 0 : 1.2)) },
    },
  });
  const roomy = !colour && width / run.steps.length >= 8;
  const dots = roomy ? nodes : kept.filter((node) => node.finished);
  const at = (index) => Math.max(...run.steps[index].nodes.map((node) => node.position));
  const warned = colour ? [] : run.steps.flatMap((s, index) => (s.warnings.length ? [at(index)] : []));
  const traces = [
    lines(edges(dropped), { color: colours.muted, width: 0.6 }, 0.45),
    lines(edges(kept), { color: colour ?? colours.muted, width: 1.2 }, 0.8),
    lines(edges(leading), { color: colour ?? colours.text, width: 3 }),
    marks(dots, 7, colour ?? dots.map((node) => clusterColour(node.cluster))),
    { x: warned, y: warned.map(() => 0.3 - reach), mode: "text", text: "⚠", textfont: { color: colours.warn } },
  ];
  const margin = { l: 10, r: 10, t: 6, b: colour ? 22 : 44 };
  const range = [-0.01 * end, 1.02 * end];
  plot(
    element,
    traces,
    {
      width,
      height,
      margin,
      xaxis: {
        range,
        title: { text: colour ? "" : "position in the answer (tokens)" },
        automargin: false,
        showgrid: false,
      },
      yaxis: { range: [reach, -reach], visible: false },
      shapes:
        step >= 0
          ? [
              {
                type: "line",
                x0: at(step),
                x1: at(step),
                yref: "paper",
                y0: 0,
                y1: 1,
                line: { color: colours.accent, width: 2 },
              },
            ]
          : [],
    },
    { staticPlot: true },
  );
  return nodes.map((node) => {
    const x = margin.l + ((node.position - range[0]) / (range[1] - range[0])) * (width - margin.l - margin.r);
    const y = margin.t + ((node.row + reach) / (2 * reach)) * (height - margin.t - margin.b);
    return { node, left: x - 4, right: x + 4, top: y - 4, bottom: y + 4 };
  });
}

export { drawWindow, drawOutline };
