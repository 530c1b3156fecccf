// Which steps are in view, and where each card and band goes. All in pixels, before any zoom.
import {
  answerCards,
  bandOf,
  beginnings,
  heightOf,
  LEAST_GAP,
  lanes,
  meaningCards,
  naturalWidth,
  wordingCards,
} from "./cards.js";
import { BEATS } from "./story.js";

/**
 * @import { Focus, Item, Room } from "./cards.js"
 * @import { Run } from "./run.js"
 * @typedef {Item & {x: number, y: number, width: number}} Placed
 * @typedef {{from: Placed, to: Placed, thickness: number, start: number, startThickness: number, end: number}} Band
 * @typedef {{index: number, x: number, width: number, items: Placed[], bands: Band[]}} Column
 *   `index` is the step's, -1 for the beginnings, and one past the last step for the answers
 */

export const TOP = 58; // room for the headings
const MARGIN = 8;
const CARD = { least: 158, usual: 240, most: 330, alone: 620 };
const ANSWER_WIDTH = { least: 176, most: 230, alone: 420 };
const GAP = { least: 34, most: 84 };
const WIDEST_ROW_GAP = 26;
const PROMPT_WIDTH = { least: 8, most: 60 };
const NARROW = 560;
const SHORT_RUN = 8;

/**
 * A run that fits is planned whole, so that its columns stay put as it plays. Of a longer one, as many steps up to
 * `edge` as fit are shown. On a phone a short run is drawn whole anyway, to be swiped through.
 * @type {(run: Run, edge: number, room: number) => {first: number, widths: number[], gap: number}}
 */
function plan(run, edge, room) {
  const narrow = room < NARROW;
  /** @type {number[]} */
  const natural = [];
  /** @type {(first: number, last: number, most: number) => number[]} */
  const widthsOf = (first, last, most) => {
    const widths = [
      first ? (narrow ? 84 : 124) : most < CARD.usual - 40 || narrow ? PROMPT_WIDTH.least : PROMPT_WIDTH.most,
    ];
    for (let index = first; index <= last; index++) {
      natural[index] ??= naturalWidth(run.steps[index]);
      widths.push(Math.min(most, natural[index]));
    }
    const answers = Math.max(ANSWER_WIDTH.least, Math.min(run.last ? ANSWER_WIDTH.most : ANSWER_WIDTH.alone, most));
    return run.answer && last === run.last ? [...widths, answers] : widths;
  };
  const slack = (/** @type {number[]} */ widths) =>
    room - 2 * MARGIN - widths.reduce((sum, width) => sum + width + GAP.least, -GAP.least);

  if (narrow && run.last < SHORT_RUN) return { first: 0, widths: widthsOf(0, run.last, CARD.usual), gap: GAP.least };
  const whole = run.last < room / 100 && slack(widthsOf(0, run.last, CARD.least)) >= 0;
  const last = whole ? run.last : edge;
  let first = whole ? 0 : edge;
  const least = run.last < SHORT_RUN ? CARD.least + 12 : CARD.usual - 40;
  while (first && slack(widthsOf(first - 1, last, least)) >= 0) first--;
  let most = run.answer && !run.last ? CARD.alone : whole || first ? CARD.most : CARD.usual;
  // Cards that are wide enough leave the bands some room to bend.
  const forBands = () => (last - first + 2) * Math.max(0, Math.min(24, (most - CARD.usual + 40) / 2));
  while (most > CARD.least && slack(widthsOf(first, last, most)) < forBands()) most -= 4;
  const widths = widthsOf(first, last, most);
  const extra = whole || first ? Math.max(0, slack(widths)) / (widths.length - 1) : 0;
  return { first, widths, gap: Math.min(GAP.most, GAP.least + extra) };
}

/** @param {Placed} item */
const middleOf = (item) => item.y + item.height / 2;

/**
 * Each item as near to its sources as the others allow: those that would overlap move as one block.
 * @type {(items: Item[], before: Map<unknown, Placed>, x: number, room: Room) => Placed[]}
 */
function stack(items, before, x, { width, height }) {
  const wanted = (/** @type {Item} */ { sources }) => {
    const pulls = sources.flatMap(([id, weight]) => {
      const source = before.get(id);
      return source ? [[middleOf(source), weight + 1e-6]] : [];
    });
    const sum = (/** @type {(pull: number[]) => number} */ of) => pulls.reduce((total, pull) => total + of(pull), 0);
    return pulls.length ? Math.round(sum(([y, pull]) => y * pull) / sum(([, pull]) => pull)) : TOP + height / 2;
  };
  const gap = LEAST_GAP + Math.max(0, Math.min(WIDEST_ROW_GAP, (height - heightOf(items)) / (items.length + 1)));
  const ordered = items.map((item) => ({ item, middle: wanted(item) })).sort((a, b) => a.middle - b.middle);

  // With the room above each item taken off, the tops only have to rise: pool the neighbours that do not.
  /** @type {{sum: number, size: number}[]} */
  const blocks = [];
  let used = 0;
  const offsets = ordered.map(({ item, middle }) => {
    const offset = used;
    const block = { sum: middle - item.height / 2 - offset, size: 1 };
    for (let above = blocks.at(-1); above && above.sum / above.size > block.sum / block.size; above = blocks.at(-1)) {
      block.sum += above.sum;
      block.size += above.size;
      blocks.pop();
    }
    blocks.push(block);
    used += item.height + gap;
    return offset;
  });
  const lowest = TOP + height - (used - gap);
  const tops = blocks.flatMap(({ sum, size }) => Array(size).fill(Math.max(TOP, Math.min(lowest, sum / size))));
  return ordered.map(({ item }, place) => ({ ...item, x, width, y: Math.round(tops[place] + offsets[place]) }));
}

/**
 * Bands leave and arrive side by side, in an order that crosses none at the same card.
 * @type {(items: Placed[], before: Map<unknown, Placed>) => Band[]}
 */
function bandsInto(items, before) {
  const bands = items.flatMap((to) =>
    to.sources.flatMap(([id, weight]) => {
      const [from, thickness] = [before.get(id), bandOf(weight)];
      return from ? [{ from, to, thickness, start: 0, startThickness: thickness, end: 0 }] : [];
    }),
  );
  const total = (/** @type {Band[]} */ some) => some.reduce((sum, band) => sum + band.thickness, 0);
  for (const [from, leaving] of Map.groupBy(bands, (band) => band.from)) {
    // Without carried weights a light card may have heavy children, and its bands widen on their way.
    const scale = Math.min(1, (from.kind === "lane" ? from.height : from.height - 4) / total(leaving));
    let y = middleOf(from) - (scale * total(leaving)) / 2;
    for (const band of leaving) {
      Object.assign(band, { start: y, startThickness: scale * band.thickness });
      y += band.startThickness;
    }
  }
  for (const [to, arriving] of Map.groupBy(bands, (band) => band.to)) {
    const scale = Math.min(1, to.height / total(arriving));
    let y = middleOf(to) - (scale * total(arriving)) / 2;
    for (const band of arriving.sort((a, b) => a.start - b.start)) {
      Object.assign(band, { end: y, thickness: scale * band.thickness });
      y += band.thickness;
    }
  }
  return bands;
}

/**
 * The columns up to `edge`, whose step is at this `beat`. `wordings` is that step as it stood at its first beat.
 * @type {(run: Run, view: Focus & {edge: number, beat: number}, frame: Room) => Room & {columns: Column[], wordings: Placed[]}}
 */
export function layOut(run, view, frame) {
  const { first, widths, gap } = plan(run, view.edge, frame.width);
  const height = frame.height - TOP - MARGIN;
  /** @type {Column[]} */
  const columns = [];
  /** @type {Placed[]} */
  let wordings = [];

  /** @type {(index: number, make: (room: Room) => Item[]) => Column} */
  function next(index, make) {
    const previous = columns.at(-1);
    const before = new Map(previous?.items.map((item) => [item.id, item]));
    const [x, width] = [previous ? Math.round(previous.x + previous.width + gap) : MARGIN, widths[columns.length]];
    const items = stack(make({ width, height }), before, x, { width, height });
    return { index, x, width, items, bands: bandsInto(items, before) };
  }

  columns.push(next(-1, (room) => beginnings(run, first, room)));
  for (let index = first; index <= view.edge; index++) {
    const step = run.steps[index];
    // The prompt waits for more draws, but after the last step none will come.
    const passing = lanes(step).filter(({ id }) => id !== null || !run.answer || index < run.last);
    /** @type {(cards: (room: Room) => Item[]) => Column} */
    const withLanes = (cards) =>
      next(index, ({ width }) => [...cards({ width, height: height - heightOf(passing) - LEAST_GAP }), ...passing]);
    const beat = index === view.edge ? view.beat : BEATS.branch;
    const sampled = beat < BEATS.branch && withLanes((room) => wordingCards(step, room));
    if (sampled) wordings = sampled.items.filter((item) => item.kind === "wording");
    columns.push(sampled && beat === BEATS.sample ? sampled : withLanes((room) => meaningCards(run, step, room, view)));
  }
  const ending = view.edge === run.last && view.beat === BEATS.branch && run.answer;
  if (ending) columns.push(next(run.last + 1, (room) => answerCards(run, ending, room)));

  const items = columns.flatMap((column) => column.items);
  return {
    columns,
    wordings,
    width: items.reduce((most, item) => Math.max(most, item.x + item.width + MARGIN - 4), frame.width),
    height: items.reduce((most, item) => Math.max(most, item.y + item.height + MARGIN - 4), frame.height),
  };
}
