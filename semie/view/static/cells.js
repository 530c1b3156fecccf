// What each lane says in one column: a branch's own words above its line, and the other wordings under it.
import { standingsOf } from "./story.js";
import { count, oneLine, percent } from "./text.js";
import { BODY, LABEL, SMALL, widthOf, wrap, wrapDifference } from "./wrap.js";

/**
 * @import { Place } from "./branches.js"
 * @import { Run } from "./run.js"
 * @import { Type } from "./wrap.js"
 *
 * @typedef {object} Row one line of text
 * @property {string} text
 * @property {Type} type
 * @property {"kept" | "merged" | "dropped" | "note"} role
 * @property {TreeNode} [node] the wording that a click on it chooses
 * @property {string} [mark] stands before the first line of a wording that did not go on
 * @property {string} [tail] stands after it
 *
 * @typedef {{above: Row[], below: Row[], ends?: (number | null)[], won?: boolean}} Cell
 *   `ends` are the branches that lead to an answer's cell
 * @typedef {Map<number, Cell>} Cells by lane
 */

export const MARK_WIDTH = 12;
/** A depth at which only the kept wordings show, and not even the last words of a dropped branch. */
export const ONLY_KEPT = -1;
const MOST_LINES = 14;
const MOST_CHARACTERS = 600;
const MOST_UNFOLDED = 64;
const LARGE = { size: 18, leading: 21, bold: true };

/**
 * Shortens a text and puts it on one line. Code keeps its indents, and piled accents are cut so that they fit the line.
 * @param {string} text
 */
export const tidy = (text) =>
  oneLine(text.length > MOST_CHARACTERS ? `${text.slice(0, 100)} … ${text.slice(100 - MOST_CHARACTERS)}` : text)
    .toWellFormed()
    .replace(/(\p{M}{3})\p{M}+/gu, "$1")
    .replace(/(?<=^|↵) {2,}/g, (indent) => "\u00a0".repeat(indent.length))
    .replace(/ +/g, " ")
    .replace(/^ | $/g, "");

/** @param {{text: string, finished?: boolean}} node */
export const wordsOf = ({ text, finished }) =>
  tidy(text.replace(/^\s*\n|\s+$/g, "") || text) || (finished ? "[end]" : text && "␣");

/** @type {(run: Run, step: Frame) => TreeNode[]} the wording that speaks for each meaning, the heaviest first */
export const leadsOf = (run, step) => step.cards.map(({ lead }) => /** @type {TreeNode} */ (run.nodes.get(lead)));

/** @type {(rows: Row[]) => number} */
export const heightOf = (rows) => rows.reduce((sum, row) => sum + row.type.leading, 0);

/**
 * Returns the width at which no text of this step needs a second line.
 * @param {Frame} step
 */
export const naturalWidth = (step) =>
  Math.max(
    0,
    ...step.nodes.map((node) =>
      node.fate === "kept"
        ? widthOf(wordsOf(node), BODY) + 6
        : widthOf(wordsOf(node), SMALL) + MARK_WIDTH + (node.fate === "merged" ? 6 : 40),
    ),
  );

/**
 * Returns the cells of one step, with at most `depth` rows under each line. The meaning of `opened` shows all its
 * wordings whole, whatever the depth.
 * @type {(run: Run, step: Frame, places: Map<number | null, Place>, width: number, depth: number, opened?: TreeNode) => Cells}
 */
export function cellsOf(run, step, places, width, depth, opened) {
  const leads = leadsOf(run, step);
  const laneOf = (/** @type {TreeNode} */ lead) => (places.get(lead.id) ?? places.get(lead.parent))?.lane ?? 0;
  const othersOf = (/** @type {TreeNode} */ lead) =>
    step.nodes.filter((node) => node.cluster === lead.cluster && node !== lead);
  const isOpened = (/** @type {TreeNode} */ node) => opened?.step === node.step && opened.cluster === node.cluster;

  /** @type {(node: TreeNode, beside: TreeNode, lines: number, more?: number) => Row[]} */
  function hanging(node, beside, lines, more = 0) {
    const isLead = leads.includes(node);
    const weight = isLead && width > 110 && percent(step.clusters[node.cluster].weight);
    const tail = [weight, more > 0 && `+${more}`].filter(Boolean).join(" ");
    const room = width - MARK_WIDTH - (tail ? widthOf(tail, SMALL) + 6 : 0);
    const role = node.fate === "merged" ? "merged" : "dropped";
    const texts = wrapDifference(wordsOf(node), wordsOf(beside), SMALL, room, isOpened(node) ? MOST_LINES : lines);
    return texts.map((text, place) => ({
      ...{ text, type: SMALL, role, node },
      mark: place ? "" : isLead ? "×" : "=",
      tail: place === texts.length - 1 ? tail : "",
    }));
  }

  /** @type {Cells} */
  const cells = new Map();
  for (const [lane, own] of Map.groupBy(leads, laneOf)) {
    const first = own.find((lead) => lead.fate === "kept") ?? own[0];
    const goesOn = first.fate === "kept";
    if (!goesOn && depth === ONLY_KEPT && !own.some(isOpened)) continue;
    const merged = goesOn || isOpened(first) ? othersOf(first) : [];
    const dropped = own
      .filter((lead) => lead !== first)
      .flatMap((lead) => [lead, ...(isOpened(lead) ? othersOf(lead) : [])]);
    // A dropped meaning says more than one more wording, so it keeps a row if there are two.
    const forDropped = Math.min(dropped.length, Math.max(0, depth - merged.length, Math.floor(depth / 2)));
    const shown = [
      ...merged.filter((node, place) => place < (isOpened(node) ? MOST_UNFOLDED : depth - forDropped)),
      ...dropped.filter((node, place) => place < forDropped || isOpened(node)),
    ];
    const hidden = merged.length + dropped.length - shown.length;
    const lines = Math.max(1, Math.floor(depth / Math.max(1, shown.length)));
    cells.set(lane, {
      above: goesOn
        ? wrap(wordsOf(first), BODY, width, MOST_LINES).map((text) => ({ text, type: BODY, role: "kept", node: first }))
        : hanging(first, leads[0], 2),
      below: shown.flatMap((node, place) => hanging(node, first, lines, place === shown.length - 1 ? hidden : 0)),
    });
  }
  return cells;
}

/**
 * Whether the answers need a column. A run of one step has them in that step, unless its vote grouped them otherwise.
 * @param {Run} run
 */
export function hasAnswerColumn(run) {
  if (!run.answer) return false;
  const { groups, open } = standingsOf(run, run.answer);
  if (!run.last) return groups.length < run.answer.answers.length;
  return run.answer.answers.length > 1 || Boolean(open) || Boolean(groups[0].final && run.steps[0].entropy !== null);
}

/**
 * Returns the last column's cells: the answers, joined where they voted together, and the unfinished branches.
 * @type {(run: Run, places: Map<number | null, Place>, width: number, depth: number, onlyWinner: boolean) => Cells}
 */
export function answerCells(run, places, width, depth, onlyWinner) {
  const ending = /** @type {Conclusion} */ (run.answer);
  const { groups, open } = standingsOf(run, ending);
  /** @type {(text: string, type: Type, role: Row["role"], lines: number, node?: TreeNode) => Row[]} */
  const rows = (text, type, role, lines, node) =>
    wrap(text, type, width, lines).map((line) => ({ text: line, type, role, node }));

  /** @type {Cells} */
  const cells = new Map();
  for (const { answers, won, final, standing } of groups.filter((group) => group.won || !onlyWinner)) {
    const [best] = answers;
    const node = run.nodes.get(best.node);
    const said = final ? tidy(final) : `${tidy(best.telling) || "(empty)"}${best.cut ? " [cut]" : ""}`;
    const type = !final ? SMALL : won && said.length <= 12 ? LARGE : { ...BODY, bold: true };
    const title = [won && "★ Chosen", standing].filter(Boolean).join(" · ");
    cells.set(Math.min(...answers.map((each) => places.get(each.node)?.lane ?? 0)), {
      above: rows(said, type, "kept", depth > 0 ? 4 : 1, node),
      below: depth === ONLY_KEPT && !won ? [] : rows(title, won ? LABEL : SMALL, won ? "kept" : "note", 2, node),
      ends: answers.map((each) => each.node),
      won,
    });
  }
  if (open && !onlyWinner) {
    const ends = ending.open.map(([id]) => id);
    cells.set(places.get(ends[0])?.lane ?? 0, {
      above: rows(`${count(ends.length, "unfinished branch")}`, SMALL, "note", 2),
      below: rows(open, SMALL, "note", 3),
      ends,
    });
  }
  return cells;
}
