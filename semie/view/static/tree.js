// The search as a picture: a card for each meaning, and bands as thick as the weight that they carry.
import { LABEL, PADDING, SMALL, tagWidth } from "./cards.js";
import { layOut, TOP } from "./layout.js";
import { clusterColour, plot, theme } from "./plot.js";
import { band, elementsOf, rounded, Sketch } from "./sketch.js";
import { BEATS, plainHeadline } from "./story.js";
import { wrap } from "./wrap.js";

/**
 * @import { Band, Column, Placed } from "./layout.js"
 * @import { Run } from "./run.js"
 * @import { Paint, Rectangle } from "./sketch.js"
 *
 * @typedef {{node: TreeNode, column: number, left: number, right: number, top: number, bottom: number}} Box
 *
 * @typedef {object} TreeView
 * @property {number} edge the last step drawn
 * @property {number} beat how far that step has come
 * @property {boolean} moving whether it has only just come so far
 * @property {number} step the chosen one
 * @property {number | null} node
 * @property {boolean} unfolded whether the chosen card shows all its wordings
 * @property {boolean} ringed whether it is marked as chosen
 * @property {boolean} warnings
 * @property {number} width
 * @property {number} height
 * @property {number} zoom
 */

const LAYERS = { backdrop: 0, bands: 1, cards: 2, marks: 3, wordings: 11 };
const RADIUS = 7;
const CLEAR = "rgba(0,0,0,0)";
const MOTION = { duration: 420, easing: "ease-in-out" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {string} colour as #rrggbb */
const channels = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

/** @type {(colour: string, opacity: number) => string} */
const tint = (colour, opacity) => `rgba(${channels(colour)},${opacity})`;

/**
 * As `tint` looks on `ground`, but hiding what lies behind.
 * @type {(colour: string, opacity: number, ground: string) => string}
 */
const solidTint = (colour, opacity, ground) =>
  channels(ground).reduce(
    (hex, value, at) =>
      hex +
      Math.round(value + opacity * (channels(colour)[at] - value))
        .toString(16)
        .padStart(2, "0"),
    "#",
  );

/** @type {(box: Rectangle, by: number) => Rectangle} */
const grown = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

class Picture extends Sketch {
  /** @type {Box[]} */
  boxes = [];

  /**
   * @param {Run} run
   * @param {TreeView} view
   * @param {Record<string, string>} colours
   */
  constructor(run, view, colours) {
    super(view.zoom);
    this.run = run;
    this.view = view;
    this.colours = colours;
    /** @type {Set<number | null | undefined>} */
    this.leading = new Set([null, ...run.leadingPath(view.edge).map((node) => node.id)]);
  }

  /**
   * What arrives or changes at this beat is a group of its own.
   * @type {(column: Column, item?: Placed) => string}
   */
  groupOf({ index }, item) {
    const { edge, beat, moving } = this.view;
    if (!moving || index < edge || item?.kind === "lane") return "still";
    if (beat < BEATS.branch || index > edge) return item ? "arriving" : "still";
    return item?.kind === "dropped" ? "fading" : "still";
  }

  /**
   * A dropped meaning keeps its colour until its step's last beat.
   * @type {(column: Column, item: Placed) => Placed["kind"]}
   */
  kindOf({ index }, { kind }) {
    return kind === "dropped" && index === this.view.edge && this.view.beat === BEATS.merge ? "kept" : kind;
  }

  /** @param {Placed} item */
  colourOf({ id, node = this.run.nodes.get(id ?? null) }) {
    const { text, muted, panel } = this.colours;
    const onDark = channels(panel)[0] < channels(text)[0];
    return node ? solidTint(clusterColour(node.cluster), onDark ? 0.72 : 1, text) : muted;
  }

  /** @type {(column: Column, each: Band) => void} */
  band(column, { from, to, thickness, start, startThickness, end }) {
    const kind = this.kindOf(column, to);
    const strong = kind === "winner" || (to.id != null && this.leading.has(from.id) && this.leading.has(to.id));
    const grey = kind === "dropped" || kind === "wording";
    const colour = grey ? this.colours.muted : this.colourOf(column.index > this.view.edge ? from : to);
    const points = band([from.x + from.width, start, startThickness], [to.x, end, thickness]);
    // A lane is its band, drawn on across the column.
    if (kind === "lane")
      points.splice(points.length / 2, 0, [to.x + to.width, end], [to.x + to.width, end + thickness]);
    const strength = grey ? 0.2 : strong || this.endsInWinner(to) ? 0.62 : 0.34;
    this.shape(this.groupOf(column, to), LAYERS.bands, points, { fill: tint(colour, strength) });
  }

  /** @param {Placed} item */
  endsInWinner({ kind, id }) {
    const answers = this.view.edge === this.run.last && kind === "lane" ? (this.run.answer?.answers ?? []) : [];
    const ballot = answers.find((answer) => answer.won)?.ballot;
    return answers.some((answer) => answer.node === id && ballot != null && answer.ballot === ballot);
  }

  /** @type {(item: Placed, kind: Placed["kind"]) => Paint} */
  paintOf(item, kind) {
    const { text, muted, panel, line } = this.colours;
    if (kind === "winner" || kind === "prompt") return { fill: text };
    if (kind === "dropped") return { fill: CLEAR, line: tint(muted, 0.7), width: 1, dash: "3px,3px" };
    if (kind === "earlier") return { fill: CLEAR, line, width: 1 };
    if (kind !== "kept") return { fill: panel, line: tint(muted, 0.7), width: 1 };
    const colour = this.colourOf(item);
    const leads = this.leading.has(item.id);
    return { fill: leads ? solidTint(colour, 0.12, panel) : panel, line: colour, width: leads ? 2 : 1.2 };
  }

  /** @type {(group: string, item: Placed, kind: Placed["kind"], lift?: number) => [TreeNode, Rectangle][]} */
  card(group, item, kind, lift = 0) {
    const { x, width, rows, tag } = item;
    const { text, muted, panel } = this.colours;
    this.shape(group, lift + LAYERS.cards, rounded(item, RADIUS), this.paintOf(item, kind));
    const ink = kind === "winner" || kind === "prompt" ? panel : kind === "dropped" ? muted : text;
    /** @type {[TreeNode, Rectangle][]} */
    const wordings = [];
    let y = item.y + (item.height - rows.reduce((sum, row) => sum + row.type.leading + (row.above ?? 0), 0)) / 2;
    if (tag) {
      const pill = { x: x + PADDING.x - 3, y: y + rows[0].type.leading / 2 - 8, width: tagWidth(tag), height: 16 };
      const fill = kind === "kept" ? tint(this.colourOf(item), 0.3) : tint(muted, 0.15);
      this.shape(group, lift + LAYERS.marks, rounded(pill, 8), { fill });
      this.write(group, [pill.x + 5, pill.y + 8], tag, LABEL, ink, lift + 10);
    }
    for (const { text: words, type, indent = 0, above = 0, muted: quiet, node } of rows) {
      const rule = { x: x + PADDING.x, y: Math.round(y + above / 2), width: width - 2 * PADDING.x, height: 1 };
      if (above)
        this.shape(group, LAYERS.marks, rounded(rule, 0), { fill: tint(kind === "winner" ? panel : muted, 0.3) });
      y += above;
      this.write(group, [x + PADDING.x + indent, y + type.leading / 2], words, type, quiet ? muted : ink, lift + 10);
      if (node) wordings.push([node, { x: x + 4, y, width: width - 8, height: type.leading }]);
      y += type.leading;
    }
    return wordings;
  }

  /** @param {Column} column */
  heading({ index, x, width }) {
    const { run, view, colours } = this;
    const step = run.steps[index];
    const group = index > view.edge && view.moving ? "arriving" : "still";
    const name = step ? `Step ${index + 1}` : run.answer?.answers.length === 1 ? "Answer" : "Answers";
    const notes = [
      step?.edit && (step.written ? "yours" : "edited"),
      view.warnings && step?.narrowed && "narrowed",
    ].filter(Boolean);
    const title = [name, ...notes].join(", ") + (view.warnings && step?.warnings.length ? " ⚠" : "");
    this.write(group, [x + 1, 15], title, { ...LABEL, size: 13 }, colours.text);
    const rule = run.answer?.rule === "vote" ? "Those that agree vote together" : "The best score wins";
    const beat = index === view.edge ? view.beat : BEATS.branch;
    const words = step ? plainHeadline(step, beat) : rule;
    const linesOf = (/** @type {string} */ text) => wrap(text, SMALL, width + 4);
    const clauses = words.split(/(?<=,) (?=so |cut to )/).flatMap(linesOf);
    const lines = linesOf(words).length > 1 && clauses.length === 2 ? clauses : linesOf(words);
    const brief = step ? [`${step.clusters.filter((cluster) => cluster.kept).length} kept`] : [];
    for (const [place, line] of (lines.length > 2 ? brief : lines).entries())
      this.write(group, [x + 1, 31 + 15 * place], line, SMALL, colours.muted);
  }

  /** @type {(column: Column, height: number) => void} */
  column(column, height) {
    const { index, x, width, items } = column;
    const { view, colours, zoom } = this;
    const backdrop = { x: x - 8, y: 2, width: width + 16, height: height - 4 };
    if (index === view.step && this.run.last)
      this.shape("still", LAYERS.backdrop, rounded(backdrop, 10), { fill: tint(colours.muted, 0.07) });
    if (index >= 0) this.heading(column);
    for (const each of column.bands) this.band(column, each);
    for (const item of items.filter(({ kind }) => kind !== "lane")) {
      const group = this.groupOf(column, item);
      const parts = this.card(group, item, this.kindOf(column, item));
      if (item.node) parts.push([item.node, grown(item, 2.5)]);
      for (const [node, box] of parts) {
        const [left, top] = [box.x * zoom, box.y * zoom];
        this.boxes.push({
          node,
          column: index,
          left,
          top,
          right: left + box.width * zoom,
          bottom: top + box.height * zoom,
        });
      }
      const chosen = index === view.step && view.ringed ? parts.filter(([node]) => node.id === view.node) : [];
      if (!chosen.length) continue;
      const ring = { ...chosen[0][1], height: chosen.reduce((sum, [, box]) => sum + box.height, 0) };
      this.shape(group, LAYERS.marks, rounded(ring, RADIUS + 2), { fill: CLEAR, line: colours.text, width: 1.5 });
    }
  }
}

/**
 * Draws the steps up to `edge`. Returns each node's box, an unfolded wording's before that of its card.
 * @type {(element: HTMLElement, run: Run, view: TreeView) => Box[]}
 */
export function drawTree(element, run, asked) {
  const view = { ...asked, moving: asked.moving && !stillness.matches };
  const { zoom } = view;
  const picture = new Picture(run, view, theme(element));
  const focus = { ...view, leading: /** @type {Set<number | null>} */ (picture.leading) };
  const { columns, wordings, width, height } = layOut(run, focus, {
    width: view.width / zoom,
    height: view.height / zoom,
  });
  for (const column of columns) picture.column(column, height);

  // The wordings of the first beat are drawn once more, unseen but for their way into their cards.
  const gathering = view.moving && view.beat === BEATS.merge ? wordings : [];
  for (const [place, item] of gathering.entries())
    picture.card(`wording${place}`, item, "wording", LAYERS.wordings + place * 20);
  const traces = picture.traces().map((trace) => (trace.uid.startsWith("wording") ? { ...trace, opacity: 0 } : trace));

  for (const animation of element.getAnimations({ subtree: true })) animation.cancel();
  const layout = {
    width: Math.floor(width * zoom),
    height: Math.floor(height * zoom),
    margin: { l: 0, r: 0, t: 0, b: 0 },
    xaxis: { range: [0, width], visible: false },
    yaxis: { range: [height, 0], visible: false },
  };
  plot(element, traces, layout, { staticPlot: true });
  if (view.moving) setInMotion(element, gathering, columns.at(-1)?.items ?? [], view);
  return picture.boxes;
}

/** @type {(element: HTMLElement, wordings: Placed[], cards: Placed[], view: TreeView) => void} */
function setInMotion(element, wordings, cards, { beat, zoom }) {
  /** @type {(group: string, frames: PropertyIndexedKeyframes) => void} */
  const animate = (group, frames) => {
    for (const part of elementsOf(element, group)) part.animate(frames, MOTION);
  };
  animate("arriving", { opacity: beat === BEATS.sample ? [0, 1] : [0, 0, 1] });
  animate("fading", { opacity: [1, 0.25, 1] });
  for (const [place, { node, y }] of wordings.entries()) {
    const home = cards.find((card) => card.node && card.node.cluster === node?.cluster);
    const way = `translateY(${((home?.y ?? Math.max(TOP, y)) - y) * zoom}px)`;
    animate(`wording${place}`, { transform: ["none", way, way], opacity: [1, 1, 0], offset: [0, 0.7, 1] });
  }
}
