// What the picture's cards say, and how much of it they give up when a column is short of room.
import { verdictOf } from "./story.js";
import { count, oneLine, percent, times } from "./text.js";
import { widthOf, wrap } from "./wrap.js";

/**
 * @import { Run } from "./run.js"
 * @import { Type } from "./wrap.js"
 *
 * @typedef {object} Row one line of a card
 * @property {string} text
 * @property {Type} type
 * @property {number} [indent]
 * @property {number} [above] room for a rule above it
 * @property {boolean} [muted]
 * @property {TreeNode} [node] the wording that a click on it chooses, if not the card's own
 *
 * @typedef {object} Item whatever takes a place in a column
 * @property {"prompt" | "earlier" | "wording" | "kept" | "dropped" | "lane" | "answer" | "winner"} kind
 * @property {number | null} [id] the node that later columns grow from
 * @property {TreeNode} [node]
 * @property {string} [tag]
 * @property {Flow[]} sources
 * @property {Row[]} rows
 * @property {number} height
 *
 * @typedef {{width: number, height: number}} Room
 * @typedef {{node: number | null, unfolded: boolean, leading: Set<number | null>}} Focus
 */

export const BODY = { size: 14, leading: 18 };
export const SMALL = { size: 12, leading: 16 };
export const LABEL = { ...SMALL, bold: true };
const LARGE = { size: 26, leading: 34, bold: true };
export const PADDING = { x: 8, y: 5 };
export const LEAST_GAP = 5;
const FULL_BAND = 34;
const MOST_LINES = 7;
const MOST_CHARACTERS = 600;

/** @param {number} weight */
export const bandOf = (weight) => Math.max(1.5, FULL_BAND * weight);

/** @param {string} tag */
export const tagWidth = (tag) => widthOf(tag, LABEL) + 10;

/** @param {{height: number}[]} items */
export const heightOf = (items) => items.reduce((sum, item) => sum + item.height + LEAST_GAP, -LEAST_GAP);

/**
 * Code keeps its indents. Piled accents would reach into the next line.
 * @param {string} text
 */
const tidy = (text) =>
  oneLine(text.length > MOST_CHARACTERS ? `${text.slice(0, 100)} … ${text.slice(100 - MOST_CHARACTERS)}` : text)
    .toWellFormed()
    .replace(/(\p{M}{3})\p{M}+/gu, "$1")
    .replace(/(?<=^|↵) {2,}/g, (indent) => "\u00a0".repeat(indent.length))
    .replace(/ +/g, " ")
    .replace(/^ | $/g, "");

/** @param {TreeNode} node */
const wordsOf = ({ text, finished }) =>
  `${tidy(text.replace(/^\n+|\s+$/g, "") || text) || (finished || !text ? "" : "␣")}${finished ? " [end]" : ""}`.replace(
    /^ /,
    "",
  );

/** @type {(step: Frame, rank: number) => string} */
const tagOf = (step, rank) => `${step.clusters[rank].letter} ${percent(step.clusters[rank].weight)}`;

/** @type {(text: string, type: Type, width: number, lines?: number, tag?: string) => Row[]} */
function paragraph(text, type, width, lines, tag) {
  const indent = tag ? tagWidth(tag) + 2 : 0;
  const wrapped = wrap(text, type, width - 2 * PADDING.x, lines, indent);
  return wrapped.map((line, place) => ({ text: line, type, indent: place ? 0 : indent }));
}

/** @type {(rows: Row[], style?: Partial<Row>) => Row[]} */
const muted = (rows, style) => rows.map((row) => ({ ...row, muted: true, ...style }));

/**
 * Thinking is grey, and named where there is room.
 * @type {(node: TreeNode, width: number, lines: number, tag?: string) => Row[]}
 */
function wording(node, width, lines, tag) {
  const rows = paragraph(wordsOf(node), BODY, width, lines, tag);
  if (!node.parts) return rows;
  const isAll = node.parts.every(([text, isThinking]) => isThinking || !text.trim());
  const label = lines > 1 ? muted(paragraph(isAll ? "thinking" : "partly thinking", LABEL, width, 1)) : [];
  return [...(isAll ? muted(rows) : rows), ...label];
}

/** @type {(item: Omit<Item, "height">, padding?: number) => Item} */
function sized(item, padding = PADDING.y) {
  const text = item.rows.reduce((sum, row) => sum + row.type.leading + (row.above ?? 0), 2 * padding);
  const weight = item.sources.reduce((sum, [, each]) => sum + each, 0);
  return { ...item, height: Math.max(text, bandOf(weight) + 4) };
}

/**
 * The width at which none of a step's cards would need a second line.
 * @param {Frame} step
 */
export function naturalWidth(step) {
  const widest = Math.max(...step.nodes.map((node) => widthOf(wordsOf(node), BODY)));
  return Math.ceil(widest + tagWidth("W 100%") + 2 * PADDING.x + 18);
}

/** @type {(run: Run, step: Frame, rank: number, width: number, lines: number, wordings: number) => Item} */
function card(run, step, rank, width, lines, wordings) {
  const { lead, sources } = step.cards[rank];
  const node = /** @type {TreeNode} */ (run.nodes.get(lead));
  const others = step.nodes.filter((each) => each.cluster === rank && each !== node);
  const tag = tagOf(step, rank) + (lines === 1 && others.length ? ` +${others.length}` : "");
  const rows = wording(node, width, lines, tag);
  const note = (/** @type {string} */ text) => muted(paragraph(text, SMALL, width));
  if (wordings && others.length) {
    rows.push({ text: step.meanings ? "Same meaning, merged:" : "Merged:", type: LABEL, above: 7, muted: true });
    for (const other of others.slice(0, wordings))
      rows.push(...muted(paragraph(`○\u00a0${wordsOf(other)}`, SMALL, width, MOST_LINES), { node: other }));
    if (others.length > wordings) rows.push(...note(`▸ ${others.length - wordings} more`));
  } else if (lines > 1 && others.length) rows.push(...note(`▸ +${count(others.length, "other wording")}`));
  else if (lines > 2 && node.count > 1) rows.push(...note(`written ${times(node.count)}`));
  return sized({ kind: step.clusters[rank].kept ? "kept" : "dropped", id: lead, node, tag, sources, rows });
}

/** @type {(run: Run, step: Frame, ranks: number[], width: number) => Item} */
function manyDropped(run, step, ranks, width) {
  const cards = ranks.map((rank) => step.cards[rank]);
  const tag = percent(ranks.reduce((sum, rank) => sum + step.clusters[rank].weight, 0));
  /** @type {Map<number | null, number>} */
  const sources = new Map();
  for (const [id, weight] of cards.flatMap((each) => each.sources)) sources.set(id, (sources.get(id) ?? 0) + weight);
  const rows = paragraph(`${ranks.length} dropped`, BODY, width, 1, tag);
  return sized({ kind: "dropped", node: run.nodes.get(cards[0].lead), tag, sources: [...sources], rows });
}

/**
 * A step's meanings. Whole sentences come first, and spare room unfolds the other wordings. Where room is short the
 * lightest cards give way first, and never the chosen or the leading one.
 * @type {(run: Run, step: Frame, room: Room, focus: Focus) => Item[]}
 */
export function meaningCards(run, step, { width, height }, focus) {
  const chosen = step.nodes.find((node) => node.id === focus.node)?.cluster;
  const opened = focus.unfolded ? chosen : undefined;
  const ranks = [...step.cards.keys()];
  /** @type {(rank: number, lines: number, wordings?: number) => Item} */
  const make = (rank, lines, wordings = 0) => card(run, step, rank, width, lines, wordings);
  const items = new Map(
    ranks.map((rank) => [rank, rank === opened ? make(rank, Infinity, Infinity) : make(rank, MOST_LINES)]),
  );
  const spare = () => height - heightOf([...items.values()]);
  /** @type {(among: number[], lines: number) => void} */
  const shorten = (among, lines) => {
    for (const rank of among.toReversed()) if (spare() < 0) items.set(rank, make(rank, lines));
  };

  const yielding = ranks.filter((rank) => rank !== chosen && !focus.leading.has(step.cards[rank].lead));
  const dropped = yielding.filter((rank) => !step.clusters[rank].kept);
  const kept = yielding.filter((rank) => step.clusters[rank].kept);
  shorten(dropped, 1);
  if (spare() < 0 && dropped.length > 1 && (opened === undefined || step.clusters[opened].kept)) {
    for (const rank of dropped) items.delete(rank);
    items.set(dropped[0], manyDropped(run, step, dropped, width));
  }
  for (const lines of [3, 2, 1]) shorten(kept, lines);

  // A run of one step has nothing else to show.
  const [cards, most] = run.answer && !run.last ? [ranks.length, 6] : [1, 2];
  const merged = ranks.filter((rank) => step.clusters[rank].kept && step.nodes.filter((n) => n.cluster === rank)[1]);
  for (const rank of merged.slice(0, cards).filter((each) => each !== opened))
    for (let wordings = most; wordings; wordings--) {
      const unfolded = make(rank, MOST_LINES, wordings);
      if (unfolded.height - (items.get(rank)?.height ?? 0) > spare() - LEAST_GAP * items.size) continue;
      items.set(rank, unfolded);
      break;
    }
  return [...items.values()];
}

/**
 * A step before the judge has read it: each wording alone, in the order of sampling.
 * @type {(step: Frame, room: Room) => Item[]}
 */
export function wordingCards(step, { width, height }) {
  const nodes = step.nodes.toSorted((a, b) => a.place - b.place);
  /** @type {Item[]} */
  let items = [];
  for (const lines of [MOST_LINES, 3, 2, 1]) {
    items = nodes.map((node) => {
      const tag = node.count > 1 ? `×${node.count}` : undefined;
      const rows = wording(node, width, lines, tag);
      return sized({ kind: "wording", node, tag, sources: [[node.parent, node.share]], rows }, 2);
    });
    if (heightOf(items) <= height) return items;
  }
  const shown = items.slice(0, Math.max(1, Math.floor((items.length * height) / heightOf(items)) - 1));
  const rest = items.slice(shown.length);
  const rows = muted(paragraph(`${rest.length} more`, BODY, width, 1));
  return rest.length ? [...shown, sized({ kind: "wording", sources: rest.at(-1)?.sources ?? [], rows }, 2)] : shown;
}

/** @type {(step: Frame) => Item[]} */
export const lanes = (step) =>
  step.passing.map(([id, weight]) => ({ kind: "lane", id, sources: [[id, weight]], rows: [], height: bandOf(weight) }));

/**
 * What the first step in view grows from: the prompt, or the last words of earlier steps.
 * @type {(run: Run, index: number, room: Room) => Item[]}
 */
export function beginnings(run, index, { width, height }) {
  const named = width > tagWidth("Prompt") ? [{ text: "Prompt", type: LABEL }] : [];
  if (!index) return [{ kind: "prompt", id: null, sources: [], rows: named, height: FULL_BAND + 10 }];
  const step = run.steps[index];
  const ids = new Set([...step.nodes.map((node) => node.parent), ...step.passing.map(([id]) => id)]);
  const lines = Math.max(1, Math.min(3, Math.floor((height / ids.size - 24) / SMALL.leading)));
  const paths = [...ids].map((id) => ({ id, rows: run.path(id).map((node) => node.row) }));
  // In the order that they had on screen: by the step at which two paths part.
  paths.sort((a, b) => a.rows.reduce((order, row, depth) => order || row - (b.rows[depth] ?? row), 0));
  return paths.map(({ id }) => {
    const node = run.nodes.get(id);
    const text = node ? `…${tidy((run.nodes.get(node.parent)?.text ?? "") + node.text).slice(-80)}` : "Prompt";
    const rows = muted(paragraph(text.toWellFormed() + (node?.finished ? " [end]" : ""), SMALL, width, lines));
    return sized({ kind: "earlier", id, node, sources: [], rows });
  });
}

/**
 * The answers, those that voted together as one card, and the reason that one won.
 * @type {(run: Run, ending: Conclusion, room: Room) => Item[]}
 */
export function answerCards(run, ending, { width, height }) {
  const last = run.steps[run.last];
  const weights = new Map([
    ...last.passing,
    ...last.cards.map(({ lead }, rank) => /** @type {Flow} */ ([lead, last.clusters[rank].weight])),
  ]);
  const { groups, reason, open } = verdictOf(run, ending);
  /** @type {(ids: (number | null)[]) => Flow[]} */
  const flows = (ids) => ids.map((id) => [id, weights.get(id) ?? 0]);

  /** @type {(group: (typeof groups)[number], lines: number) => Item} */
  const answer = ({ answers, won, final, standing }, lines) => {
    const [best] = answers;
    const telling = `${tidy(best.telling) || "(empty)"}${best.cut ? " [cut]" : ""}`;
    const item = { node: run.nodes.get(best.node), sources: flows(answers.map((each) => each.node)) };
    const head = final && tidy(final);
    if (!won) {
      const rows = paragraph(
        head ? `Answer: ${head}` : telling,
        { ...BODY, bold: Boolean(head) },
        width,
        head ? 1 : lines,
        standing,
      );
      if (head && lines > 1) rows.push(...muted(paragraph(telling, SMALL, width, lines)));
      return sized({ ...item, kind: "answer", tag: standing, rows });
    }
    const [first, ...more] = paragraph(reason, SMALL, width);
    const rows = [
      ...paragraph(`★ Winner · ${standing}`, LABEL, width),
      ...(head ? paragraph(head, head.length > 10 ? { ...BODY, bold: true } : LARGE, width, 2) : []),
      ...(head && lines === 1 ? [] : paragraph(telling, BODY, width, Math.max(3, lines))),
      { ...first, above: 9 },
      ...more,
    ];
    return sized({ ...item, kind: "winner", rows }, 8);
  };

  /** @type {Item[]} */
  const unfinished = [];
  if (open) {
    const rows = paragraph(open.words, SMALL, width, Infinity, open.share);
    unfinished.push(sized({ kind: "dropped", tag: open.share, sources: flows(ending.open.map(([id]) => id)), rows }));
  }
  /** @type {Item[]} */
  let items = [];
  for (const lines of [MOST_LINES, 3, 2, 1]) {
    items = [...groups.map((group) => answer(group, lines)), ...unfinished];
    if (heightOf(items) <= height) break;
  }
  return items;
}
