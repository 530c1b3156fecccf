// Builds an answer's elements from the blocks that markdown.py made of it.
import { h } from "../../semie/view/static/dom.js";

/** @import { Child } from "../../semie/view/static/dom.js" */

/**
 * Returns the elements for an answer's blocks.
 * @param {Block[]} blocks
 * @param {(place: number, content: Child, ends: boolean) => Child} sentence wraps each stretch of a sentence
 * @returns {Child}
 */
export function markdown(blocks, sentence) {
  /** @type {(block: Block) => TextRun[]} */
  const runsIn = (block) => [...block.runs, ...block.blocks.flatMap(runsIn)];
  // Only a sentence's last run ends it, because one sentence can span several blocks, as a table's row spans its cells.
  const lastRuns = new Map(blocks.flatMap(runsIn).map((run) => [run.sentence, run]));

  /** @param {TextRun[]} runs of one sentence, or of the space between two */
  function stretch(runs) {
    const place = runs[0].sentence;
    const ends = runs.at(-1) === lastRuns.get(place);
    return place == null ? runs.map(styled) : sentence(place, runs.map(styled), ends);
  }

  /** @type {(block: Block) => HTMLElement} */
  function element({ tag, start, runs, blocks: inner }) {
    // The answer's headings rank below the page's own.
    return h(/^h\d$/.test(tag) ? "h4" : tag, { start }, stretches(runs).map(stretch), inner.map(element));
  }
  return blocks.map(element);
}

/** @param {TextRun} run */
const styled = ({ text, styles }) => styles.reduce((inner, style) => h(style, inner), /** @type {Child} */ (text));

/**
 * Splits runs of text into groups of neighbours that belong to the same sentence.
 * @param {TextRun[]} runs
 */
function stretches(runs) {
  /** @type {TextRun[][]} */
  const found = [];
  for (const run of runs) {
    const last = found.at(-1);
    if (last && last[0].sentence === run.sentence) last.push(run);
    else found.push([run]);
  }
  return found;
}
