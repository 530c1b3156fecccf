// Where the columns and lanes of the figure go, and which steps are folded. All in pixels, before any zoom.
import { placeBranches } from "./branches.js";
import { answerCells, cellsOf, hasAnswerColumn, heightOf, naturalWidth, ONLY_KEPT } from "./cells.js";

/**
 * @import { Place } from "./branches.js"
 * @import { Cells } from "./cells.js"
 * @import { Run } from "./run.js"
 *
 * @typedef {{index: number, x: number, width: number, open: boolean}} Column
 *   An open one has words, and a folded one only lines. Its `index` is one past the last step for the answers.
 *
 * @typedef {object} Lanes the part of the figure that holds one run
 * @property {Run} run
 * @property {Map<number | null, Place>} places
 * @property {Map<number, Cells>} cells by the index of an open column
 * @property {number[]} lines how far down each lane's line is
 * @property {number} height
 *
 * @typedef {object} Layout
 * @property {Column[]} columns
 * @property {Lanes[]} panels
 * @property {number} right where the last column ends
 * @property {boolean} whole whether it all fits, with nothing folded or left out
 *
 * @typedef {{step: number, edge: number, opened?: TreeNode, picked?: boolean}} Focus
 * @typedef {{left: number, width: number, height: number}} Room `height` is for the lanes of all runs together
 */

/** The space before a column's words, in which a fork bends. */
export const GUTTER = 24;
export const NARROW = 560;
/** The space from a lane's line to the words above and below it. */
export const CLEARANCE = 8;
const LEAST_WIDTH = { token: 30, measured: 76, sentence: 150 };
/** The column's width in a run of one step, whose lines have longer labels. */
const WIDTH_ALONE = 380;
const WIDEST_FRAGMENT = 230;
const ANSWERS_WIDTH = { short: 140, long: 180 };
const FOLD = { share: 0.2, least: 24, widestStep: 22 };
const MOST_OPEN = 24;
/** The most rows that may hang under a line. */
const DEPTHS = [12, 6, 4, 3, 2, 1];
const LANE_GAP = { least: 4, most: 26 };

/**
 * Returns the number of steps in the longest of these runs.
 * @param {Run[]} runs
 */
export const mostSteps = (runs) => Math.max(...runs.map((run) => run.steps.length));

/** @type {(values: number[]) => number} */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * Returns the least width of a step's column, and the width at which it needs no second line.
 * @type {(runs: Run[], index: number) => {least: number, natural: number}}
 */
function needOf(runs, index) {
  const steps = runs.flatMap((run) => run.steps[index] ?? []);
  const floor = runs.some((run) => run.header.judged) ? LEAST_WIDTH.measured : LEAST_WIDTH.token;
  const alone = runs.every((run) => run.answer && !run.last) ? WIDTH_ALONE : 0;
  const natural = Math.ceil(Math.max(floor, alone, ...steps.map(naturalWidth)));
  const kept = Math.max(floor, ...steps.map((step) => naturalWidth({ ...step, nodes: keptOf(step) })));
  const isProse = kept > WIDEST_FRAGMENT || runs.some((run) => run.header.settings.unit === "sentence");
  const least = isProse ? Math.min(natural, Math.max(LEAST_WIDTH.sentence, kept / 5)) : Math.max(kept, 0.7 * natural);
  return { least: Math.ceil(least) + GUTTER, natural: natural + GUTTER };
}

/** @param {Frame} step */
const keptOf = (step) => step.nodes.filter((node) => node.fate === "kept");

/**
 * Sorts the steps by how much they deserve to stay unfolded: the chosen one, the one where the meanings split, and then
 * their neighbours. A step at which nothing forks comes late.
 * @type {(runs: Run[], steps: number, focus: Focus) => number[]}
 */
function byImportance(runs, steps, { step, edge, picked }) {
  const [run] = runs;
  const parting = runs.length === 1 && edge === run.last ? run.answer?.verdict.parting : null;
  const isCalm = (/** @type {number} */ index) =>
    runs.length === 1 &&
    (run.header.settings.unit === "sentence" ? !run.steps[index].fork : run.steps[index].cards.length === 1);
  const rank = (/** @type {number} */ index) => {
    const distance = Math.min(Math.abs(index - step), 0.1 + 0.7 * Math.abs(index - (parting ?? Infinity)));
    // Where only one step fits, a finished run shows its parting until the visitor picks a step.
    if (index === parting && !picked) return -1;
    return distance < 0.5 ? distance : distance + (isCalm(index) ? 3 : 0) + (index > edge ? steps : 0);
  };
  return Array.from({ length: steps }, (_, index) => [index, rank(index)])
    .sort((a, b) => a[1] - b[1])
    .slice(0, MOST_OPEN)
    .map(([index]) => index);
}

/**
 * Shares the width among the `open` steps and the folds between them. Null if the open ones do not fit.
 * @type {(needs: Map<number, ReturnType<typeof needOf>>, open: number[], steps: number, room: Room) => Column[] | null}
 */
function columnsOf(needs, open, steps, room) {
  const sorted = open.toSorted((a, b) => a - b);
  const folds = [...sorted, steps].map((index, place) => index - (sorted[place - 1] ?? -1) - 1);
  const foldWidths = (/** @type {number} */ each) => folds.map((size) => size && Math.max(FOLD.least, size * each));
  const own = sorted.map((index) => /** @type {ReturnType<typeof needOf>} */ (needs.get(index)));
  const [least, natural] = [sum(own.map((need) => need.least)), sum(own.map((need) => need.natural))];
  const folded = Math.max(1, steps - open.length);
  const tight = Math.min(0.6 * FOLD.widestStep, (FOLD.share * room.width) / folded);
  const forWords = room.width - sum(foldWidths(tight));
  if (least > forWords && open.length > 1) return null;

  const spare = Math.max(0, forWords - natural);
  const stretches = foldWidths(Math.min(FOLD.widestStep, tight + spare / folded));
  const padding = Math.min(40, Math.max(0, room.width - natural - sum(stretches)) / open.length);
  // Every column gets the same width, as far as it can use that and can do with it.
  const widthsAt = (/** @type {number} */ common) =>
    own.map((need) => Math.min(forWords, Math.max(need.least, Math.min(need.natural, common))));
  let common = Math.min(forWords, Math.max(...own.map((need) => need.natural)));
  while (common > 0 && sum(widthsAt(common)) > forWords) common -= 4;
  const widths = widthsAt(common);

  /** @type {Column[]} */
  const columns = [];
  let x = room.left;
  /** @type {(width: number, open: boolean) => void} */
  const add = (width, open) => {
    columns.push({ index: columns.length, x, width, open });
    x += width;
  };
  for (const [place, size] of folds.entries()) {
    for (let step = 0; step < size; step++) add(stretches[place] / size, false);
    if (place < widths.length) add(Math.floor(widths[place] + padding), true);
  }
  return columns;
}

/**
 * Stacks one run's lanes, each as high as its fullest cell.
 * @type {(run: Run, places: Lanes["places"], cells: Lanes["cells"], gap: number) => Lanes}
 */
function stacked(run, places, cells, gap) {
  let lanes = 0;
  for (const { lane } of places.values()) lanes = Math.max(lanes, lane + 1);
  const lines = [];
  let y = 0;
  for (let lane = 0; lane < lanes; lane++) {
    const own = [...cells.values()].flatMap((column) => column.get(lane) ?? []);
    y += gap / 2 + Math.max(0, ...own.map((cell) => heightOf(cell.above))) + (own.length ? CLEARANCE : 3);
    lines.push(Math.round(y));
    y += (own.length ? CLEARANCE : 3) + Math.max(0, ...own.map((cell) => heightOf(cell.below))) + gap / 2;
  }
  return { run, places, cells, lines, height: Math.ceil(y) };
}

/**
 * @param {Run[]} runs
 * @param {Lanes["places"][]} places
 * @param {Column[]} columns
 * @param {number} depth
 * @param {TreeNode} [opened]
 */
function panelsOf(runs, places, columns, depth, opened) {
  const steps = mostSteps(runs);
  return runs.map((run, place) => {
    /** @type {Lanes["cells"]} */
    const cells = new Map();
    for (const { index, width } of columns.filter((column) => column.open)) {
      const room = width - GUTTER - 4;
      if (run.steps[index]) cells.set(index, cellsOf(run, run.steps[index], places[place], room, depth, opened));
      else if (index === steps && run.answer)
        cells.set(index, answerCells(run, places[place], room, depth, runs.length > 1));
    }
    return stacked(run, places[place], cells, LANE_GAP.least);
  });
}

/** @param {Run[]} runs */
function answersWidth(runs) {
  if (!runs.some(hasAnswerColumn)) return 0;
  const areShort = runs.every((run) => run.answer?.answers.every(({ final }) => final && final.length <= 12) ?? true);
  return GUTTER + (areShort ? ANSWERS_WIDTH.short : ANSWERS_WIDTH.long);
}

/** @type {(columns: Column[]) => number} */
const rightOf = (columns) => columns[columns.length - 1].x + columns[columns.length - 1].width;

/**
 * Fits the whole of one run, or of two with the same columns, into the room. As many steps as possible get their
 * words, and then as many other wordings as possible. Steps that are still to be played count too, so that little
 * moves while they appear.
 * @type {(runs: Run[], focus: Focus, room: Room) => Layout}
 */
export function layOut(runs, focus, room) {
  const steps = mostSteps(runs);
  const [places, wanted] = [runs.map(placeBranches), byImportance(runs, steps, focus)];
  const needs = new Map(wanted.map((index) => [index, needOf(runs, index)]));
  const answers = room.width < NARROW ? 0 : answersWidth(runs);
  const heightOfAll = (/** @type {Lanes[]} */ panels) => sum(panels.map((panel) => panel.height));

  for (let open = wanted.length; ; open--) {
    const columns = columnsOf(needs, wanted.slice(0, open), steps, { ...room, width: room.width - answers });
    if (!columns) continue;
    if (answers) columns.push({ index: steps, x: rightOf(columns), width: answers, open: true });
    // Folding makes a column wider and so its lanes lower, but not once its words are on one line.
    const wraps = columns.some(({ index, width, open }) => open && width < (needs.get(index)?.natural ?? 0) * 0.7);
    const fits = (/** @type {number} */ depth) => heightOfAll(panelsOf(runs, places, columns, depth)) <= room.height;
    // Fewer open steps also have words in fewer lanes.
    if (open > 1 && (wraps ? !fits(open === steps ? 0 : 1) : open > 2 && !fits(ONLY_KEPT))) continue;

    const depth = fits(1) ? (DEPTHS.find(fits) ?? 1) : fits(0) ? 0 : ONLY_KEPT;
    const tight = panelsOf(runs, places, columns, depth, focus.opened);
    const spare = (room.height - heightOfAll(tight)) / sum(tight.map((panel) => panel.lines.length));
    const gap = Math.min(LANE_GAP.most, LANE_GAP.least + Math.max(0, spare - 1));
    const panels = tight.map((panel) => stacked(panel.run, panel.places, panel.cells, gap));
    return { columns, panels, right: rightOf(columns), whole: open === steps && !wraps && depth >= 4 };
  }
}

/**
 * Lays out a saved figure, where nothing is folded. The steps wrap into rows of this width, like the lines of a text.
 * @type {(runs: Run[], room: Omit<Room, "height">) => Layout[]}
 */
export function layOutInRows(runs, room) {
  const steps = mostSteps(runs);
  const places = runs.map(placeBranches);
  const answers = answersWidth(runs);
  const widest = Math.max(LEAST_WIDTH.sentence + 70, Math.floor((room.width - answers) / steps));
  const widths = Array.from({ length: steps }, (_, index) => needOf(runs, index)).map(({ least, natural }) =>
    Math.min(room.width, natural, Math.max(least, widest)),
  );
  /** @type {Column[][]} */
  const rows = [[]];
  for (const [index, width] of [...widths, ...(answers ? [answers] : [])].entries()) {
    if (index && rightOf(rows[rows.length - 1]) + width > room.left + room.width) rows.push([]);
    const row = rows[rows.length - 1];
    row.push({ index, x: row.length ? rightOf(row) : room.left, width, open: true });
  }
  return rows.map((columns) => {
    const panels = panelsOf(runs, places, columns, DEPTHS[0]).map((each) =>
      stacked(each.run, each.places, each.cells, 12),
    );
    return { columns, panels, right: rightOf(columns), whole: true };
  });
}
