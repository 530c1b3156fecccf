// The strip above the tree: each step's semantic entropy and number of branches, over its own column.
import { GUTTER } from "./layout.js";
import { dot, LAYERS, mix, outline, rectangle } from "./sketch.js";
import { BEATS, plainHeadline } from "./story.js";
import { count, nats } from "./text.js";
import { BODY, LABEL, SMALL, widthOf } from "./wrap.js";

/**
 * @import { Drawing } from "./figure.js"
 * @import { Column } from "./layout.js"
 * @import { Run } from "./run.js"
 * @import { Stretch } from "./stretches.js"
 */

const ROWS = { title: 10, floor: 58, branches: 71, end: 82 };
const BAR = { height: 36, width: 24 };
const TITLE_ONLY = 22;
const SYMBOL = { size: 16, leading: 18, bold: true };
const TINY = { size: 10.5, leading: 12 };

/** @param {Run} run */
const isMeasured = (run) => !run.steps.length || run.steps.some((step) => step.entropy !== null);

/** @param {Run} run */
export const stripHeight = (run) => (isMeasured(run) ? ROWS.end : TITLE_ONLY);

/**
 * Returns the entropy that fills a bar: that of five equal meanings, or the highest in these runs if that is more.
 * @param {Run[]} runs
 */
export function entropyScale(runs) {
  const steps = runs.flatMap((run) => /** @type {Stretch[]} */ (run.steps)).flatMap((step) => step.within ?? [step]);
  return steps.reduce((most, step) => Math.max(most, step.entropy ?? 0, step.lexical ?? 0), Math.log(5));
}

export class Measures {
  /**
   * @param {Drawing} drawing
   * @param {Run} run
   * @param {number} top
   */
  constructor(drawing, run, top) {
    this.drawing = drawing;
    this.run = run;
    this.top = top;
    this.solid = mix(drawing.colours.text, 0.88, drawing.colours.panel);
    this.faint = mix(drawing.colours.muted, 0.6, drawing.colours.panel);
  }

  /** @type {(columns: Column[], left: number) => void} */
  draw(columns, left) {
    const { view } = this.drawing;
    if (isMeasured(this.run)) this.names(left);
    /** @type {Column[][]} */
    const folds = [];
    for (const column of columns.filter(({ index }) => index <= view.edge && this.run.steps[index])) {
      if (column.open) this.step(column);
      else if (folds.at(-1)?.at(-1)?.index === column.index - 1) folds[folds.length - 1].push(column);
      else folds.push([column]);
    }
    for (const fold of folds) this.fold(fold);
    const last = columns[columns.length - 1];
    if (last.index === view.steps && view.edge === view.steps - 1 && view.beat === BEATS.branch && this.run.answer)
      this.title(last, this.run.answer.rule === "vote" ? ["Vote on whole answers", "The vote"] : ["Answers"]);
  }

  /**
   * Writes the names of the two measures in the left margin.
   * @param {number} left where the first column starts
   */
  names(left) {
    const { sketch, colours } = this.drawing;
    const { judged, settings } = this.run.header;
    /** @type {(letter: string, subscript: string, y: number) => number} */
    const symbol = (letter, subscript, y) => {
      sketch.write([2, this.top + y], letter, SYMBOL, colours.text);
      sketch.write([3 + widthOf(letter, SYMBOL), this.top + y + 3], subscript, TINY, colours.text);
      return 8 + widthOf(letter, SYMBOL) + widthOf(subscript, TINY);
    };
    symbol(judged ? "Ĥ" : "H", judged ? "sem" : "", 24);
    const after = symbol("B", "t", ROWS.branches);
    if (left < 60) return;
    const kind = judged ? "semantic" : settings.lookahead === 1 ? "next-token" : "wordings'";
    sketch.write([2, this.top + 42], kind, TINY, colours.muted);
    sketch.write([2, this.top + 55], "entropy", TINY, colours.muted);
    sketch.write([after, this.top + ROWS.branches], "branches", TINY, colours.muted);
  }

  /**
   * Writes the first of these titles that fits.
   * @type {(column: {x: number, width: number}, titles: string[], colour?: string, indent?: number) => void}
   */
  title({ x, width }, titles, colour = this.drawing.colours.muted, indent = GUTTER) {
    const title = titles.find((each) => widthOf(each, LABEL) <= width - indent);
    this.drawing.sketch.write([x + indent, this.top + ROWS.title], title ?? "", LABEL, colour);
  }

  /**
   * Draws the title, the entropy and the number of branches of a step that is not folded.
   * @param {Column} column
   */
  step(column) {
    const { sketch, colours, view } = this.drawing;
    const { index, width } = column;
    /** @type {Stretch} */
    const step = this.run.steps[index];
    const beat = index === view.edge ? view.beat : BEATS.branch;
    const isOver = view.edge === this.run.last && view.beat === BEATS.branch;
    const parts = isOver && !step.within && this.run.answer?.verdict.parting === index;
    const notes = [step.edit && (step.written ? "yours" : "edited"), view.warnings && step.narrowed && "narrowed"];
    const warning = view.warnings && step.warnings.length ? " ⚠" : "";
    const name = [`Step ${index + 1}`, ...notes.filter(Boolean)].join(", ") + warning;
    const titles = [`${name}: the meanings split here`, `${name}: they part here`, `${name}: they part`];
    if (step.titles) this.title(column, step.titles);
    else this.title(column, [...(parts ? titles : []), name, `${index + 1}`], parts ? colours.warn : undefined);
    if (!isMeasured(this.run) || !step.nodes.length) return;

    const [x, room] = [column.x + GUTTER, width - GUTTER - 4];
    const within = step.within ?? [step];
    const shown = within[within.length - 1];
    const groupAt = (/** @type {number} */ own) =>
      view.moving && index === view.edge && beat === own ? "rising" : "still";
    const barWidth = Math.min(BAR.width, (within.length > 1 ? Math.min(60, room - 48) : room) / within.length);
    const isCramped = room < BAR.width + 34;
    let after = x + within.length * barWidth + 5;
    if (beat >= BEATS.measure) {
      for (const [place, each] of within.entries())
        this.bar(each, x + place * barWidth, barWidth - (within.length > 1 ? 1 : 0), groupAt(BEATS.measure));
      const highest = Math.max(...within.map((each) => each.entropy ?? 0));
      const value = shown.entropy === null ? "–" : within.length > 1 ? `≤ ${highest.toFixed(2)}` : nats(highest);
      if (!isCramped)
        sketch.write([after, this.top + ROWS.floor - 7], value, BODY, colours.text, groupAt(BEATS.measure));
      after += widthOf(value, BODY) + 12;
    }
    const words = step.meanings && !step.edit && !step.titles ? plainHeadline(step, Math.min(beat, BEATS.merge)) : "";
    const left = beat >= BEATS.measure ? after : x;
    const counts = words.replace(/.*, /, "");
    const full = words && step.earlier ? `${words}, and ${count(step.earlier, "earlier answer")}` : words;
    if (widthOf(full, SMALL) <= x + room - left)
      sketch.write([left, this.top + ROWS.floor - 7], full, SMALL, colours.muted);
    else if (widthOf(counts, SMALL) <= room - BAR.width - 5)
      sketch.write([x + BAR.width + 5, this.top + 34], counts, SMALL, colours.muted);
    if (beat < BEATS.branch) return;

    const y = this.top + ROWS.branches;
    const spacing = Math.min(11, (room - 18) / shown.width);
    for (let place = 0; spacing >= 5 && place < shown.width; place++)
      sketch.shape(
        dot([x + (place + 0.4) * spacing, y], 0.4 * spacing),
        this.solid,
        LAYERS.marks,
        groupAt(BEATS.branch),
      );
    const beside = spacing >= 5 ? x + shown.width * spacing + 3 : x;
    sketch.write([beside, y], String(shown.width), SMALL, colours.text, groupAt(BEATS.branch));
    const bill = count(step.spent.generated_tokens, "token");
    const billAt = x + room - widthOf(bill, TINY);
    if (view.axis && billAt > beside + 16) sketch.write([billAt, y], bill, TINY, colours.muted);
  }

  /**
   * Draws the semantic entropy as a solid bar, inside an outline for the wordings' entropy.
   * @type {(step: Frame, x: number, width: number, group?: string) => void}
   */
  bar({ entropy, lexical }, x, width, group) {
    const { sketch, view } = this.drawing;
    if (entropy === null) return;
    const box = (/** @type {number} */ value) => {
      const height = Math.max(1, (BAR.height * value) / view.scale);
      return { x, y: this.top + ROWS.floor - height, width, height };
    };
    if (width >= 4 && (lexical ?? 0) > entropy)
      for (const side of outline(box(lexical ?? 0), 1)) sketch.shape(side, this.faint, LAYERS.lines, group);
    sketch.shape(rectangle(box(entropy)), this.solid, LAYERS.marks, group);
  }

  /**
   * Draws the entropy and the number of branches of folded steps, as thin bars.
   * @param {Column[]} columns
   */
  fold(columns) {
    const { sketch } = this.drawing;
    const [first, last] = [columns[0], columns[columns.length - 1]];
    const range = first === last ? `${first.index + 1}` : `${first.index + 1}–${last.index + 1}`;
    const titles = this.drawing.view.axis ? [] : [`Step${first === last ? "" : "s"} ${range}`, range];
    this.title({ x: first.x, width: last.x + last.width - first.x }, titles, this.faint, 5);
    if (!isMeasured(this.run)) return;
    // Where steps share a pixel, the one with the highest entropy stands for them.
    const pixels = Map.groupBy(columns, ({ x }) => Math.floor(x / 2));
    const most = Math.max(5, this.run.header.settings.budget, this.run.header.settings.max_width ?? 0);
    for (const own of pixels.values()) {
      const steps = own.map(({ index }) => this.run.steps[index]).filter((step) => step.nodes.length);
      const [step] = steps.sort((a, b) => (b.entropy ?? 0) - (a.entropy ?? 0));
      const full = own.length * own[0].width;
      const [width, x] =
        full > 4 ? [Math.min(12, full - 2), own[0].x + (full - Math.min(12, full - 2)) / 2] : [full, own[0].x];
      if (!step) continue;
      this.bar(step, x, width);
      const height = (13 * step.width) / most;
      sketch.shape(rectangle({ x, y: this.top + ROWS.branches + 6 - height, width, height }), this.faint);
    }
  }
}
