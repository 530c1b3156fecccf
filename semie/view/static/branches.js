// Gives each branch a lane and a colour. Only earlier steps decide, so a branch keeps its colour as a run grows.

/**
 * @import { Run } from "./run.js"
 * @typedef {{lane: number, colour: string}} Place
 */

/** The branches' colours. They are safe for colour-blind readers, and their order keeps the two blues far apart. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8f7fd6", "#999933", "#56b4e9"];
/**
 * The extra distance given to a lane whose branch has only just ended, since a new line there would seem to continue
 * it.
 */
const JUST_ENDED = 2.5;
/** Until there are this many lanes, a new branch gets a lane right next to its parent's, so that no lines cross. */
const FEW_LANES = 5;

/**
 * Returns the lane and colour of every kept node, by its id. The heaviest child keeps its parent's. Each other child
 * takes a lane near its parent's, and the colour that has been unused for longest.
 * @type {(run: Run) => Map<number | null, Place>}
 */
export function placeBranches(run) {
  /** @type {Map<number | null, Place>} */
  const places = new Map([[null, { lane: 0, colour: COLOURS[0] }]]);
  const placeOf = (/** @type {number | null} */ id) => /** @type {Place} */ (places.get(id));
  const lastUsed = new Map(COLOURS.map((colour) => [colour, -1]));
  /** The lanes from top to bottom, by the order in which they were made. */
  const lanes = [0];

  /** @type {(from: number, taken: Set<number>, parents: Place[]) => number} */
  function laneNear(from, taken, parents) {
    const cost = (/** @type {number} */ lane) =>
      Math.abs(lanes.indexOf(lane) - lanes.indexOf(from) - 0.25) +
      (parents.some((parent) => parent.lane === lane) ? JUST_ENDED : 0);
    const [free] = lanes.filter((lane) => !taken.has(lane)).sort((a, b) => cost(a) - cost(b));
    if (free !== undefined && (cost(free) < 1.5 || lanes.length >= FEW_LANES)) return free;
    lanes.splice(lanes.indexOf(from) + 1, 0, lanes.length);
    return lanes.length - 1;
  }

  for (const [index, step] of run.steps.entries()) {
    const leads = step.cards.map(({ lead }) => /** @type {TreeNode} */ (run.nodes.get(lead)));
    const waiting = step.passing.flatMap(([id]) => (id === null ? [] : [placeOf(id)]));
    const parents = step.nodes.map((node) => placeOf(node.parent));
    for (const { colour } of [...waiting, ...parents]) lastUsed.set(colour, index);

    const taken = new Set(waiting.map(({ lane }) => lane));
    const forks = [];
    for (const node of leads.filter(({ fate }) => fate === "kept")) {
      const parent = placeOf(node.parent);
      if (taken.has(parent.lane)) forks.push(node);
      else places.set(node.id, parent);
      taken.add(parent.lane);
    }
    // A dropped meaning is drawn in its parent's lane, so that lane is not free for a fork.
    for (const node of leads) taken.add(placeOf(node.parent).lane);

    /** @type {Map<number | null, number>} by parent, the lane of its latest fork, so that lighter ones come lower */
    const latest = new Map();
    for (const node of forks) {
      const lane = laneNear(latest.get(node.parent) ?? placeOf(node.parent).lane, taken, parents);
      const [[colour]] = [...lastUsed].sort((a, b) => a[1] - b[1]);
      places.set(node.id, { lane, colour });
      latest.set(node.parent, lane);
      taken.add(lane);
      lastUsed.set(colour, index + 0.5);
    }
  }
  for (const place of new Set(places.values())) place.lane = lanes.indexOf(place.lane);
  return places;
}
