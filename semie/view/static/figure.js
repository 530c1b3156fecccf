// Puts the figure together: for each run its measures and its tree, fitted to a screen or whole for a file.
// Nothing here needs a browser, so `semie export --svg` runs the same code.
import { placeBranches } from "./branches.js";
import { GUTTER, layOut, layOutInRows, mostSteps, NARROW } from "./layout.js";
import { entropyScale, Measures, stripHeight } from "./measures.js";
import { dot, LAYERS, mix, rectangle, Sketch } from "./sketch.js";
import { BEATS, keyOf } from "./story.js";
import { brief, madeBy } from "./text.js";
import { Tree } from "./tree.js";
import { drawTurns } from "./turns.js";
import { BODY, LABEL, SMALL, widthOf, wrap } from "./wrap.js";

/**
 * @import { Column, Layout } from "./layout.js"
 * @import { Run } from "./run.js"
 * @import { Point, Rectangle } from "./sketch.js"
 * @import { Sampled } from "./tree.js"
 * @import { Type } from "./wrap.js"
 *
 * @typedef {Rectangle & {node: TreeNode, column: number}} Box
 *
 * @typedef {object} FigureView what is on show
 * @property {number} edge the last step drawn
 * @property {number} beat how far that step has come
 * @property {number} step the chosen one
 * @property {number | null} [node] the chosen wording
 * @property {TreeNode} [opened] a wording whose meaning is unfolded to show all its wordings
 * @property {boolean} [picked] whether the visitor chose that step in the figure
 * @property {boolean} [ringed] whether the chosen wording is marked
 * @property {boolean} [moving] whether the beat has just begun, and is animated
 * @property {boolean} [warnings]
 * @property {boolean} [letters] whether the chosen step's meanings are named, as in the inspector
 * @property {Sampled[]} [drafts] the next step's samples, as far as the model has written them
 * @property {Axis} [axis] the axis of tokens, given when two runs share the figure
 *
 * @typedef {object} Axis
 * @property {number[]} tokens the token at which each column starts
 * @property {string[]} titles one for each run
 * @property {string} note
 */

const PAPER = { text: "#1c2330", muted: "#5b6474", line: "#dde1e8", panel: "#ffffff", warn: "#b45309" };
const PAPER_WIDTH = 1400;
const LEFT = { wide: 76, narrow: 36 };
const TITLE = { size: 15, leading: 26, bold: true };
const AXIS_HEIGHT = 24;
const HEADING = { size: 20, leading: 25, bold: true };

/** A figure that is being drawn. It holds the `Sketch`, and the positions of its parts for clicks and the tour. */
export class Drawing {
  /** @type {Box[]} one for each line of a wording */
  boxes = [];
  /** @type {Column[]} */
  columns = [];
  /** @type {Point[]} where each sentence's edit link goes, in "Where was this answer decided?" */
  sentences = [];
  /** @type {Map<number, number>} by its place in the step, how far each wording moves as it merges */
  moves = new Map();
  /** Where the first run's measures begin, and where the last run's lanes end. */
  top = 0;
  bottom = 0;
  whole = false;

  /**
   * @param {Run[]} runs
   * @param {FigureView} view
   * @param {Record<string, string>} colours
   * @param {{width: number, height: number}} room
   */
  constructor(runs, view, colours, room) {
    const steps = mostSteps(runs);
    this.view = { ...view, steps, scale: entropyScale(runs), bottom: room.height };
    this.colours = colours;
    this.sketch = new Sketch(colours.panel);
    this.sketch.width = room.width;
    this.left = room.width < NARROW ? LEFT.narrow : LEFT.wide;
  }

  /**
   * Records where a line of a wording was drawn, so that a click can find it.
   * @type {(node: TreeNode, column: number, box: Rectangle) => void}
   */
  mark(node, column, box) {
    this.boxes.push({ ...box, node, column });
  }

  /**
   * Writes a paragraph across the figure, and returns where it ends.
   * @type {(text: string, type: Type, colour: string, top: number) => number}
   */
  paragraph(text, type, colour, top) {
    const lines = text ? wrap(text, type, this.sketch.width - 8) : [];
    for (const [row, line] of lines.entries())
      this.sketch.write([2, top + (row + 0.5) * type.leading], line, type, colour);
    return top + lines.length * type.leading;
  }

  /**
   * Draws each run of the layout under the one before it, and returns where they end.
   * @type {(layout: Layout, top: number) => number}
   */
  panels({ columns, panels, right }, top) {
    const { view, sketch, colours } = this;
    this.columns = columns;
    let y = view.axis ? this.tokenAxis(columns, view.axis.tokens, top) : top;
    for (const [place, lanes] of panels.entries()) {
      const { run } = lanes;
      if (view.axis) {
        sketch.shape(dot([8, y + TITLE.leading / 2], 5), run.header.colour);
        const [title] = wrap(view.axis.titles[place], TITLE, sketch.width - 24, 1);
        sketch.write([19, y + TITLE.leading / 2], title, TITLE, colours.text);
        y += TITLE.leading;
      }
      const lanesTop = y + stripHeight(run);
      if (!place) this.top = y;
      this.backdrop(columns, y, lanesTop + lanes.height);
      new Measures(this, run, y).draw(columns, this.left);
      const tree = new Tree(this, lanes, lanesTop);
      tree.draw(columns);
      if (view.drafts?.length) this.drafts(tree, right, y);
      if (view.moving && view.beat === BEATS.merge) this.noteMoves(tree, columns[view.edge]);
      y = lanesTop + lanes.height;
    }
    this.bottom = y;
    return y;
  }

  /**
   * Writes at which token each column starts, where there is room. Returns where the axis ends.
   * @type {(columns: Column[], tokens: number[], top: number) => number}
   */
  tokenAxis(columns, tokens, top) {
    const { sketch, colours } = this;
    const own = columns.filter(({ index }) => index < tokens.length);
    const floor = top + AXIS_HEIGHT - 4;
    sketch.write([2, top + 9], "token", SMALL, colours.muted);
    let free = 0;
    for (const [place, { index, x, width, open }] of own.entries()) {
      const [start, label] = [x + (open ? GUTTER : 0), String(tokens[index])];
      sketch.shape(rectangle({ x, y: floor, width, height: 1 }), colours.line);
      const nextOpen = own.slice(place + 1).find((column) => column.open)?.x ?? sketch.width - GUTTER;
      if (!open && (start < free || start + widthOf(label, SMALL) > nextOpen + GUTTER - 8)) continue;
      sketch.shape(rectangle({ x: start - 3, y: floor - 12, width: 1, height: 12 }), colours.muted);
      sketch.write([start + 1, top + 9], label, SMALL, colours.muted);
      free = start + widthOf(label, SMALL) + 16;
    }
    return top + AXIS_HEIGHT;
  }

  /**
   * Shades the chosen step, and rules off the other steps.
   * @type {(columns: Column[], top: number, bottom: number) => void}
   */
  backdrop(columns, top, bottom) {
    const { view, sketch, colours } = this;
    for (const { index, x, width } of columns.filter((each) => each.open && each.index <= view.edge)) {
      const box = { x: x + GUTTER - 7, y: top, width: width - GUTTER + 7, height: bottom - top };
      if (index === view.step && view.steps > 1)
        sketch.shape(rectangle(box), mix(colours.muted, 0.07, colours.panel), LAYERS.backdrop);
      else sketch.shape(rectangle({ ...box, width: 1 }), mix(colours.line, 0.6, colours.panel), LAYERS.backdrop);
    }
  }

  /**
   * Draws the next step's samples, as far as the model has written them.
   * @type {(tree: Tree, x: number, top: number) => void}
   */
  drafts(tree, x, top) {
    const { view, sketch, colours } = this;
    const [title] = wrap(`Step ${view.steps + 1}: the model is writing…`, LABEL, sketch.width - x - GUTTER - 8, 1);
    sketch.write([x + GUTTER + 8, top + 10], title, LABEL, colours.muted);
    tree.samples({ x, index: view.steps }, view.drafts ?? []);
  }

  /**
   * Records how far each wording moves from the list of samples to its meaning, for the merge's animation.
   * @type {(tree: Tree, column: Column) => void}
   */
  noteMoves(tree, column) {
    const { nodes } = tree.run.steps[column.index];
    const before = tree.samples(column, nodes, true);
    for (const [place, node] of nodes.entries()) {
      const home = this.boxes.find((box) => box.node === node);
      if (home) this.moves.set(node.place, before[place] - home.y);
    }
  }
}

/**
 * Returns the figure fitted to `room` on the screen. It is higher than that only if a single step does not fit.
 * @type {(runs: Run[], view: FigureView, colours: Record<string, string>, room: {width: number, height: number}) => Drawing}
 */
export function fittedFigure(runs, view, colours, room) {
  const drawing = new Drawing(runs, view, colours, room);
  const [run] = runs;
  const turns = !view.axis && run.answer?.turns;
  const top = turns ? drawTurns(drawing, turns, run.header.settings.temperature, 0) : 0;
  const strips = runs.reduce(
    (sum, each) => sum + stripHeight(each) + (view.axis ? TITLE.leading + AXIS_HEIGHT / 2 : 0),
    0,
  );
  // A run that still grows leaves room for the samples that come next.
  const grows = !view.axis && !run.answer && (room.width >= NARROW || view.drafts?.length);
  const forDrafts = grows ? Math.max(150, room.width * (run.header.settings.unit === "sentence" ? 0.25 : 0.14)) : 0;
  const forLanes = {
    left: drawing.left,
    width: room.width - drawing.left - forDrafts - 2,
    height: room.height - top - strips,
  };
  if (drawing.view.steps) {
    const layout = layOut(runs, view, forLanes);
    drawing.whole = layout.whole;
    drawing.panels(layout, top);
  } else {
    const lanes = { run, places: placeBranches(run), cells: new Map(), lines: [24], height: 0 };
    const tree = new Tree(drawing, lanes, stripHeight(run));
    new Measures(drawing, run, 0).names(drawing.left);
    drawing.sketch.shape(dot([drawing.left - 3, tree.yOf(null)], 6), colours.text);
    drawing.drafts(tree, drawing.left, 0);
  }
  const isListing = view.drafts?.length || view.beat === BEATS.sample;
  drawing.sketch.height = Math.max(drawing.bottom, isListing ? room.height : 0);
  return drawing;
}

/**
 * Returns the figure for a file: every step with its words, on white, with its prompt, its verdict and its key.
 * @type {(runs: Run[], axis?: Axis) => Sketch}
 */
export function wholeFigure(runs, axis) {
  const steps = mostSteps(runs);
  const view = { edge: steps - 1, beat: BEATS.branch, step: -1, axis };
  const drawing = new Drawing(runs, view, PAPER, { width: PAPER_WIDTH, height: 0 });
  const [run] = runs;
  const rows = steps ? layOutInRows(runs, { left: drawing.left, width: PAPER_WIDTH - drawing.left - 8 }) : [];
  const turns = !axis && run.answer?.turns;
  if (!turns) drawing.sketch.width = Math.max(760, ...rows.map((row) => row.right + 8));

  let y = 6;
  for (const prompt of new Set(runs.map((each) => each.header.prompt)))
    y = drawing.paragraph(brief(prompt, 400), HEADING, PAPER.text, y);
  for (const { header } of runs) {
    const branch = header.origin ? ` · a branch from ${header.origin.description}` : "";
    y = drawing.paragraph(madeBy(header) + branch, SMALL, PAPER.muted, y + 2);
  }
  const { sentence = "", caution = "" } = (!axis && run.answer?.verdict) || {};
  y = drawing.paragraph(turns ? turns.finding : `${sentence} ${caution}`.trim(), BODY, PAPER.text, y + 6) + 10;
  if (turns) y = drawTurns(drawing, turns, run.header.settings.temperature, y);
  for (const row of rows) y = drawing.panels(row, y) + 14;
  const key = [...new Set(runs.flatMap((each) => keyOf(each).map(({ name, words }) => `${name}: ${words}.`)))];
  drawing.sketch.height = drawing.paragraph([...key, axis?.note ?? ""].join(" ").trim(), SMALL, PAPER.muted, y) + 8;
  return drawing.sketch;
}
