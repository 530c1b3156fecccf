// Two runs in one figure, on one token axis and with one scrubber.
import { fill, h, menu } from "./dom.js";
import { keyEntries, paint, saveButtons } from "./painting.js";
import { keepDrawn } from "./plot.js";
import { BEATS } from "./story.js";
import { afterwardsNote, onOneAxis } from "./stretches.js";
import { brief, count } from "./text.js";

/**
 * @import { Run } from "./run.js"
 * @typedef {{run: Run, name: string, afterwards?: import("./stretches.js").Afterwards | null}} Side
 */

/** The figure's height in pixels. It takes more if its lanes need that. */
const HEIGHT = 690;

/**
 * Returns the places of the two runs that a race opens on: SEMIE and beam search, or the nearest to those that it has.
 * @param {Run[]} runs
 */
export function firstPair(runs) {
  const placeOf = (/** @type {string} */ decoder) => runs.findIndex((run) => run.header.settings.decoder === decoder);
  const preferred = [placeOf("semie"), placeOf("semie-plus")].filter((place) => place >= 0).slice(0, 1);
  return [...new Set([...preferred, placeOf("beam"), placeOf("eden"), ...runs.keys()])]
    .filter((place) => place >= 0)
    .slice(0, 2);
}

/**
 * Returns a sentence on how many of a baseline's branches mean the same, or nothing if no judge grouped them.
 * @param {Side} side
 */
function paraphrasesOf({ name, afterwards }) {
  const checks = Object.values(afterwards ?? {}).map((letters) => Object.values(letters));
  const several = checks.filter((letters) => letters.length > 1);
  if (!several.length) return "";
  const mean = (/** @type {(letters: string[]) => number} */ of) =>
    Number((several.reduce((sum, letters) => sum + of(letters), 0) / several.length).toFixed(1));
  const [branches, meanings] = [mean((letters) => letters.length), mean((letters) => new Set(letters).size)];
  const single = several.filter((letters) => new Set(letters).size === 1).length;
  return `${name} keeps ${branches} branches on average, with ${meanings} meaning${meanings === 1 ? "" : "s"}* among them. At ${single} of ${count(several.length, "point")} in the run, they all mean the same.`;
}

export class SideBySide {
  /** @type {Side[]} */
  sides = [];
  /** @type {number | null} the stretch that the visitor chose. Without one, a growing race shows its newest. */
  cursor = null;
  /** @type {import("./painting.js").Painted | null} */
  painted = null;
  figure = h(".s-pair-figure", { role: "img", "aria-label": "Two runs, lined up token by token" });
  frame = h(".s-pair-frame", this.figure);
  scrubber = /** @type {HTMLInputElement} */ (h("input.s-scrubber", { type: "range", min: 0, "aria-label": "Token" }));
  position = h("span.s-pair-position");
  legend = h(".s-legend");
  finding = h("p.s-pair-finding");
  note = h("p.s-muted.s-afterwards");
  saves = menu(
    "Save",
    saveButtons(() => this.stretched(true)),
  );
  element = h(
    ".s-pair",
    h(".s-bar", this.position, this.scrubber, h(".s-spacer"), this.saves),
    this.finding,
    this.frame,
    this.legend,
    this.note,
  );

  constructor() {
    this.scrubber.oninput = () => this.moveTo(this.scrubber.valueAsNumber);
    this.figure.addEventListener("click", (event) => {
      const x = event.clientX - this.figure.getBoundingClientRect().left;
      const column = this.painted?.drawing.columns.find((each) => x >= each.x && x < each.x + each.width);
      if (column) this.moveTo(column.index);
    });
    keepDrawn(this.frame, () => this.draw());
  }

  /**
   * Shows these runs. Call it again when they have grown.
   * @param {Side[]} sides
   */
  show(sides) {
    if (!sides.some(({ run }) => this.sides.some((side) => side.run === run))) this.cursor = null;
    this.sides = sides;
    this.draw();
  }

  /** @param {number} stretch */
  moveTo(stretch) {
    this.cursor = stretch;
    this.draw();
  }

  /**
   * Returns the runs on their one axis, with their titles. A saved figure gives each run's total tokens, and the page
   * also gives those up to the cursor.
   * @type {(isSaved?: boolean) => [Run[], import("./figure.js").Axis & {cursor: number}]}
   */
  stretched(isSaved = false) {
    const { sides } = this;
    const { runs, tokens } = onOneAxis(sides);
    const isOver = sides.every(({ run }) => run.answer);
    const cursor = Math.min(this.cursor ?? (isOver ? 0 : Infinity), tokens.length - 1);
    const differ = new Set(sides.map(({ run }) => run.header.prompt)).size > 1;
    const titles = sides.map(({ run, name }, place) => {
      const [all, atCursor] = [run.spent, runs[place].steps[cursor]?.spent ?? run.spent];
      const soFar = isSaved || atCursor === all ? "" : `${count(atCursor.generated_tokens, "token")} up to here, `;
      const bill = `${soFar}${count(all.generated_tokens, "token")} ${run.answer ? "in all" : "so far"}`;
      return [name, bill, differ && `“${brief(run.header.prompt, 200)}”`].filter(Boolean).join(" · ");
    });
    return [runs, { titles, tokens, cursor, note: afterwardsNote(sides) }];
  }

  draw() {
    const [runs, axis] = this.stretched();
    const { tokens, cursor } = axis;
    this.element.hidden = !tokens.length;
    if (!tokens.length || !this.frame.clientWidth) return;
    Object.assign(this.scrubber, { max: tokens.length - 1, value: cursor, hidden: tokens.length < 2 });
    this.scrubber.ariaValueText = `From token ${tokens[cursor]}`;
    fill(this.position, this.scrubber.ariaValueText);
    fill(this.legend, keyEntries(runs));
    fill(this.note, axis.note);
    fill(this.finding, this.sides.map(paraphrasesOf).filter(Boolean).join(" "));
    const view = { edge: tokens.length - 1, beat: BEATS.branch, step: cursor, axis };
    this.painted = paint(this.figure, runs, view, { width: this.frame.clientWidth, height: HEIGHT }, [1]);
  }
}
