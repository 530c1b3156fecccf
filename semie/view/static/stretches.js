// Puts two runs on one token axis: the steps of each are joined into stretches that start at the same tokens.
import { leadsOf } from "./cells.js";
import { Run } from "./run.js";
import { count } from "./text.js";

/**
 * @import { Side } from "./pair.js"
 * @typedef {Frame & {within?: Frame[], titles?: string[], letters?: Record<number, string>}} Stretch
 *   `within` are the steps that it joins, and `letters` name its branches' meanings as a judge found them afterwards
 * @typedef {Record<number, Record<number, string>>} Afterwards by step and then by node, a meaning's letter
 */

/** The paper's L. `semie/search/afterwards.py` groups a baseline's branches at the same tokens. */
const TOKENS = 5;

/**
 * Returns the token at which each step starts, rounded down to a whole stretch.
 * @param {Run} run
 */
function startsOf(run) {
  let start = 0;
  return run.steps.map((step) => {
    const position = run.nodes.get(leadsOf(run, step)[0].parent)?.position ?? 0;
    start = Math.max(start, position - (position % TOKENS));
    return start;
  });
}

/**
 * Joins several steps into one frame. It holds the branches left at their end, each with all that it wrote meanwhile.
 * @type {(run: Run, steps: Frame[], index: number) => Frame}
 */
function joined(run, steps, index) {
  const last = steps[steps.length - 1];
  if (steps.length === 1) return { ...last, nodes: last.nodes.map((node) => ({ ...node, step: index })) };
  const own = new Set(steps.flatMap((step) => step.nodes.map((node) => node.id)));
  const ended = last.passing.flatMap(([id]) => (own.has(id ?? -1) ? (run.nodes.get(id) ?? []) : []));
  const nodes = [...leadsOf(run, last).filter((node) => node.fate === "kept"), ...ended].map((node, cluster) => {
    const path = run.path(node.id).filter((each) => own.has(each.id));
    const share = ended.includes(node) ? node.share : last.clusters[node.cluster].weight;
    return {
      ...node,
      share,
      parent: path[0].parent,
      text: path.map((each) => each.text).join(""),
      step: index,
      cluster,
    };
  });
  return {
    ...last,
    nodes,
    cards: nodes.map(({ id, parent, share }) => ({ lead: id, sources: [[parent, share]] })),
    clusters: nodes.map(({ share }) => ({ letter: "", weight: share, kept: true, agreement: share })),
    passing: last.passing.filter(([id]) => !own.has(id ?? -1)),
  };
}

/**
 * Returns a frame in which nothing happens, since a long step of this run reaches across it.
 * @type {(before: Frame) => Frame}
 */
const idle = (before) => ({
  ...before,
  ...{ nodes: [], cards: [], clusters: [] },
  passing: [
    ...before.passing,
    ...before.nodes.filter(({ fate }) => fate === "kept").map(({ id, share }) => /** @type {Flow} */ ([id, share])),
  ],
});

/**
 * Returns the runs with one step for each stretch, and the token at which each stretch starts. The run with the
 * longer steps decides the stretches.
 * @type {(sides: Side[]) => {runs: Run[], tokens: number[]}}
 */
export function onOneAxis(sides) {
  const runs = sides.map(({ run }) => run);
  const starts = runs.map(startsOf);
  const [coarse = [], fine = []] = starts
    .map((own) => [...new Set(own)])
    .filter((own) => own.length)
    .sort((a, b) => (b.at(-1) ?? 0) / b.length - (a.at(-1) ?? 0) / a.length);
  const tokens = [...coarse, ...fine.filter((token) => token > (coarse.at(-1) ?? 0))];

  const stretched = runs.map((run, place) => {
    const stretchOf = (/** @type {number} */ index) => tokens.findLastIndex((token) => token <= starts[place][index]);
    const members = Map.groupBy(run.steps.keys(), stretchOf);
    /** @type {Stretch[]} */
    const steps = [];
    for (let index = 0; run.steps.length && index <= stretchOf(run.last); index++) {
      const own = members.get(index) ?? [];
      const within = own.map((each) => run.steps[each]);
      const frame = own.length ? joined(run, within, index) : idle(steps[index - 1]);
      const letters = sides[place].afterwards?.[own[own.length - 1]];
      const meanings = letters ? new Set(Object.values(letters)).size : frame.meanings && within.at(-1)?.cards.length;
      const texts = letters ? count(Object.keys(letters).length, "branch") : count(frame.nodes.length, "wording");
      const found =
        own.length && meanings ? [`${texts}, ${count(meanings, "meaning")}`, count(meanings, "meaning")] : [];
      steps.push({ ...frame, within, letters, titles: found.map((words) => (letters ? `${words}*` : words)) });
    }
    return new Run({ header: run.header, first: 0, steps, answer: run.answer });
  });
  return { runs: stretched, tokens };
}

/**
 * Returns the footnote for a baseline whose branches a judge grouped after the run.
 * @param {Side[]} sides
 */
export function afterwardsNote(sides) {
  const names = new Set(sides.filter(({ afterwards }) => afterwards).map(({ run }) => run.header.label));
  const grouped = `* SEMIE's judge grouped the branches of ${[...names].join(" and ")} afterwards, only to show their meanings.`;
  return names.size ? `${grouped} That changed nothing in the run, and is not counted in its cost.` : "";
}
