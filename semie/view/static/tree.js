// Draws one run's branches: running text along lines that are as thick as their weight.
import { heightOf, leadsOf, MARK_WIDTH, wordsOf } from "./cells.js";
import { CLEARANCE, GUTTER } from "./layout.js";
import { bend, dot, LAYERS, mix, outline, rectangle } from "./sketch.js";
import { BEATS } from "./story.js";
import { count, percent } from "./text.js";
import { BODY, SMALL, widthOf, wrap } from "./wrap.js";

/**
 * @import { Cell, Row } from "./cells.js"
 * @import { Drawing } from "./figure.js"
 * @import { Column, Lanes } from "./layout.js"
 * @import { Rectangle } from "./sketch.js"
 * @typedef {{parent: number | null, text: string, count: number, finished?: boolean}} Sampled
 */

const THICKNESS = { least: 1.6, most: 11, plain: 3 };
/** If a folded step is narrower than this many pixels, only the branches that go on after the fold are drawn. */
const CROWDED = 9;
/**
 * The most wordings that are animated one by one as they merge. It is limited because each needs a trace of its own.
 */
const MOST_MOVING = 16;

/** @param {number} weight */
const thicknessOf = (weight) => Math.max(THICKNESS.least, THICKNESS.most * weight);

export class Tree {
  /**
   * @param {Drawing} drawing
   * @param {Lanes} lanes
   * @param {number} top
   */
  constructor(drawing, lanes, top) {
    this.drawing = drawing;
    this.lanes = lanes;
    this.run = lanes.run;
    this.top = top;
    const { edge, beat } = drawing.view;
    const decided = Math.min(beat === BEATS.branch ? edge : edge - 1, this.run.last);
    this.leading = new Set(this.run.leadingPath(decided).map((node) => node.id));
  }

  /** @param {number | null} id */
  yOf(id) {
    return this.top + this.lanes.lines[this.lanes.places.get(id)?.lane ?? 0];
  }

  /** @param {number | null} id */
  colourOf(id) {
    return this.lanes.places.get(id)?.colour ?? this.drawing.colours.muted;
  }

  /** @param {number | null} id */
  lineColourOf(id) {
    const isStrong = id === null || this.leading.has(id);
    const { text, panel } = this.drawing.colours;
    const isOnDark = panel < text;
    return mix(mix(this.colourOf(id), isOnDark ? 0.75 : 1, text), isStrong ? 1 : 0.7, panel);
  }

  /** @param {Column[]} columns */
  draw(columns) {
    const { view, sketch, colours } = this.drawing;
    const drawn = columns.filter(({ index }) => index <= view.edge);
    if (columns[0].index === 0) sketch.shape(dot([columns[0].x - 3, this.yOf(null)], 6), colours.text);
    const surviving = this.surviving(drawn);
    for (const column of drawn) {
      const step = this.run.steps[column.index];
      const beat = column.index === view.edge ? view.beat : BEATS.branch;
      if (!step) this.waiting(column, this.answerEnds());
      else if (beat === BEATS.sample) this.samples(column, step.nodes);
      else this.step(column, step, beat, surviving);
    }
    const last = columns[columns.length - 1];
    /** Draws the last column, in which the branches that give the same answer join. */
    const answers = last.index === view.steps && this.lanes.cells.get(last.index);
    if (answers && view.edge === view.steps - 1 && view.beat === BEATS.branch) this.answers(last, answers);
  }

  /** Returns the ids of the branches that end in the answers' column, if this run has one. */
  answerEnds() {
    return [...(this.lanes.cells.get(this.drawing.view.steps)?.values() ?? [])].flatMap((cell) => cell.ends ?? []);
  }

  /**
   * Returns the ids of the nodes to draw. In a crowded fold, those are only the nodes from which something after the
   * fold descends.
   * @param {Column[]} columns
   */
  surviving(columns) {
    /** @type {Set<number | null>} */
    const needed = new Set();
    for (const [place, { index, width }] of [...columns.entries()].reverse()) {
      const step = this.run.steps[index];
      const isBorder = width >= CROWDED || place === columns.length - 1 || index === this.run.last;
      for (const [id] of isBorder ? (step?.passing ?? []) : []) needed.add(id);
      for (const node of step?.nodes ?? []) if (isBorder || needed.has(node.id)) needed.add(node.id).add(node.parent);
    }
    return needed;
  }

  /**
   * Draws thin lines for the branches that pass through this column without growing, such as earlier answers.
   * @type {(column: Column, ids: (number | null)[]) => void}
   */
  waiting({ x, width }, ids) {
    const { sketch, colours } = this.drawing;
    for (const id of ids.filter((each) => each !== null)) {
      const colour = mix(this.colourOf(id), 0.4, colours.panel);
      sketch.shape(bend([x, this.yOf(id)], [x + width, this.yOf(id)], 1.2), colour, LAYERS.backdrop + 0.5);
    }
  }

  /** @type {(column: Column, step: Frame, beat: number, surviving: Set<number | null>) => void} */
  step(column, step, beat, surviving) {
    const { x, width, index, open } = column;
    const { sketch, view } = this.drawing;
    const isNew = view.moving && index === view.edge;
    const group = isNew && beat < BEATS.branch ? "arriving" : "still";
    const start = x + (open ? GUTTER : width);
    const flows = this.run.header.settings.weights === "carried";
    this.waiting(
      column,
      step.passing.map(([id]) => id).filter((id) => !view.axis || !this.run.answer || this.answerEnds().includes(id)),
    );
    for (const [rank, node] of leadsOf(this.run, step).entries()) {
      if (node.fate !== "kept" || !surviving.has(node.id)) continue;
      const [y, colour] = [this.yOf(node.id), this.lineColourOf(node.id)];
      const weighs = beat > BEATS.merge && (open || width >= CROWDED);
      const thickness = weighs ? thicknessOf(step.clusters[rank].weight) : THICKNESS.plain;
      for (const [parent, weight] of step.cards[rank].sources.filter(([id]) => surviving.has(id))) {
        const from = this.yOf(parent);
        // Only carried weights flow from a parent to its child, so any other fork is drawn as a plain link.
        const link = flows && weighs ? thicknessOf(weight) : THICKNESS.least + 0.4;
        sketch.shape(bend([x, from], [start, y], from === y ? thickness : link), colour, LAYERS.lines, group);
      }
      const label = open && beat > BEATS.merge ? this.labelOf(step, node, width) : "";
      const end = x + width - (node.finished && open ? 8 : 0);
      const gap = label && widthOf(label, SMALL) + 8;
      const stretches = gap ? [start, end - gap - 8, end - 8, end] : [start, end];
      for (let at = 0; open && at < stretches.length; at += 2)
        sketch.shape(bend([stretches[at], y], [stretches[at + 1], y], thickness), colour, LAYERS.lines, group);
      if (gap) sketch.write([end - gap - 4, y], label, SMALL, this.inkOf(node.id), group);
      if (node.finished) sketch.shape(rectangle({ x: end - 4, y: y - 7, width: 4, height: 14 }), colour, 2, group);
    }
    for (const [lane, cell] of this.lanes.cells.get(index) ?? []) this.cell(column, lane, cell, beat);
  }

  /**
   * Returns the label on a branch's line: its weight, and notes such as "thinking" or "★ Chosen". It is "" if it would
   * not fit.
   * @type {(step: Frame & {letters?: Record<number, string>}, node: TreeNode, width: number) => string}
   */
  labelOf(step, node, width) {
    const { view } = this.drawing;
    const { letter, weight } = step.clusters[node.cluster];
    if (step.letters) return `meaning ${step.letters[node.id]}`;
    const samples = step.nodes.reduce((sum, each) => sum + (each.cluster === node.cluster ? each.count : 0), 0);
    const isWinner = this.run.answer?.node === node.id && !this.answerEnds().length && view.beat === BEATS.branch;
    const isTied = step.clusters.filter((cluster) => cluster.weight === weight).length > 1;
    const parts = [
      node.parts?.some(([text, isThinking]) => isThinking && text.trim()) && "thinking",
      isWinner && step.cards.length > 1 && (isTied ? "★ Chosen in a tie" : "★ Chosen"),
      !this.run.last && !node.finished && this.run.answer?.settled && "not finished",
      step.meanings && step.entropy !== null && !this.run.last && width > 300 && count(samples, "sample"),
      step.entropy !== null &&
        width > 90 &&
        `${view.letters && node.step === view.step ? `${letter} ` : ""}${percent(weight)}`,
    ];
    const label = parts.filter(Boolean).join(" · ");
    return widthOf(label, SMALL) + GUTTER + 28 <= width ? label : "";
  }

  /**
   * Returns a branch's colour, mixed with the text's so that small type in it can be read.
   * @param {number | null} id
   */
  inkOf(id) {
    return mix(this.colourOf(id), 0.66, this.drawing.colours.text);
  }

  /**
   * Draws the rows of words above and below one lane's line in a column.
   * @type {(column: Column, lane: number, cell: Cell, beat: number) => void}
   */
  cell(column, lane, { above, below }, beat) {
    const { sketch, colours, view } = this.drawing;
    const line = this.top + this.lanes.lines[lane];
    const [left, width] = [column.x + GUTTER, column.width - GUTTER - 2];
    const [first] = above;
    if (first.role === "dropped" && first.node) {
      const stub = bend([column.x, line], [left + 24, line], 1.2);
      sketch.shape(stub, mix(colours.muted, 0.5, colours.panel), LAYERS.lines);
    }
    if (first.role === "kept" && this.leading.has(first.node?.id ?? -1) && this.lanes.lines.length > 1) {
      const box = { x: left - 4, y: line - CLEARANCE - heightOf(above) - 1 };
      const widest = Math.max(...above.map((row) => widthOf(row.text, row.type)));
      const tint = mix(this.colourOf(first.node?.id ?? null), 0.14, colours.panel);
      sketch.shape(rectangle({ ...box, width: widest + 8, height: heightOf(above) + 2 }), tint, LAYERS.backdrop + 0.6);
    }
    let y = line - CLEARANCE - heightOf(above);
    for (const row of [...above, ...below]) {
      if (row === below[0]) y = line + CLEARANCE;
      const box = { x: left, y, width, height: row.type.leading };
      const moves = view.moving && column.index === view.edge && row.node;
      const gathers = moves && beat === BEATS.merge && (row.node?.place ?? 0) < MOST_MOVING;
      const fades = moves && beat === BEATS.branch && row.role === "dropped";
      this.row(row, box, beat, gathers ? `wording${row.node?.place}` : fades ? "fading" : "still");
      if (row.node) this.drawing.mark(row.node, column.index, box);
      y += row.type.leading;
    }
    const rows = this.drawing.boxes.filter((box) => box.column === column.index && box.node.id === view.node);
    if (view.ringed && [...above, ...below].some((row) => row.node?.id === view.node) && column.index === view.step) {
      const height = rows[rows.length - 1].y + rows[rows.length - 1].height - rows[0].y;
      const ring = { x: left - 5, y: rows[0].y - 1, width: width + 7, height: height + 2 };
      for (const side of outline(ring, 1.2)) sketch.shape(side, colours.text);
    }
  }

  /** @type {(row: Row, box: Rectangle, beat: number, group: string) => void} */
  row({ text, type, role, node, mark, tail }, { x, y, height }, beat, group) {
    const { sketch, colours } = this.drawing;
    // A meaning is dropped only in the last beat.
    const isGrey = role === "note" || (role === "dropped" && beat === BEATS.branch);
    const lead = node && role === "merged" ? this.run.steps[node.step].cards[node.cluster].lead : null;
    const colour = isGrey ? colours.muted : lead === null ? colours.text : this.inkOf(lead);
    const [middle, indent] = [y + height / 2, mark === undefined ? 0 : MARK_WIDTH];
    if (mark) sketch.write([x, middle], isGrey || mark === "=" ? mark : "≠", type, colour, group);
    sketch.write([x + indent, middle], text, type, colour, group);
    if (tail && beat > BEATS.merge)
      sketch.write([x + indent + widthOf(text, type) + 6, middle], tail, type, colours.muted, group);
  }

  /** @type {(column: Column, cells: Map<number, Cell>) => void} */
  answers(column, cells) {
    const { sketch, colours } = this.drawing;
    const last = this.run.steps[this.run.last];
    const weights = new Map([
      ...last.passing,
      ...last.cards.map(({ lead }, rank) => /** @type {Flow} */ ([lead, last.clusters[rank].weight])),
    ]);
    const flows = this.run.header.settings.weights === "carried";
    for (const [lane, cell] of cells) {
      const [y, ends] = [this.top + this.lanes.lines[lane], cell.ends ?? []];
      const thickness = (/** @type {(number | null)[]} */ ids) =>
        flows ? thicknessOf(ids.reduce((/** @type {number} */ sum, id) => sum + (weights.get(id) ?? 0), 0)) : 2;
      const isOpen = cell.above[0].role === "note";
      const colourOf = (/** @type {number | null} */ id) =>
        isOpen ? mix(colours.muted, 0.4, colours.panel) : this.lineColourOf(id);
      const start = column.x + GUTTER;
      for (const id of ends)
        sketch.shape(bend([column.x, this.yOf(id)], [start, y], thickness([id])), colourOf(id), LAYERS.lines);
      sketch.shape(
        bend([start, y], [column.x + column.width - 4, y], thickness(ends)),
        colourOf(ends.find((id) => this.yOf(id) === y) ?? null),
        LAYERS.lines,
      );
      this.cell(column, lane, cell, BEATS.branch);
    }
  }

  /**
   * Draws a list of samples that no judge has read yet, each joined to the branch that it continues, and returns the y
   * of each. With `measureOnly` it draws nothing, and only returns the positions.
   * @type {(column: {x: number, index: number}, samples: (Sampled | TreeNode)[], measureOnly?: boolean) => number[]}
   */
  samples({ x, index }, samples, measureOnly = false) {
    const { sketch, colours, view } = this.drawing;
    const [room, left] = [Math.max(this.lanes.height, view.bottom - this.top) - 8, x + GUTTER + 8];
    const order = samples.toSorted((a, b) => this.yOf(a.parent) - this.yOf(b.parent));
    const shown = order.slice(0, order.length * 20 > room ? Math.max(1, Math.floor(room / 20) - 1) : undefined);
    const lines = Math.max(1, Math.floor((room / shown.length - 4) / BODY.leading));
    const texts = shown.map((each) =>
      wrap(`${wordsOf(each)}${each.count > 1 ? `  ×${each.count}` : ""}`, BODY, sketch.width - left - 6, lines),
    );
    const gap = Math.min(22, (room - (shown.length < order.length ? 20 : 0) - texts.flat().length * 17) / shown.length);
    const group = view.moving ? "arriving" : "still";
    const tops = new Map();
    let y = this.top + 4 + gap / 2;
    for (const [place, sample] of shown.entries()) {
      tops.set(sample, y);
      const height = texts[place].length * BODY.leading;
      if (!measureOnly) {
        const link = bend([x, this.yOf(sample.parent)], [left - 4, y + height / 2], 1.2);
        sketch.shape(link, mix(colours.muted, 0.55, colours.panel), LAYERS.lines, group);
        for (const [row, text] of texts[place].entries())
          sketch.write([left, y + (row + 0.5) * BODY.leading], text, BODY, colours.text, group);
        if ("id" in sample) this.drawing.mark(sample, index, { x: left, y, width: sketch.width - left, height });
      }
      y += height + gap;
    }
    if (!measureOnly && shown.length < order.length)
      sketch.write([left, y + 6], `and ${order.length - shown.length} more`, SMALL, colours.muted);
    return samples.map((sample) => tops.get(sample) ?? y);
  }
}
