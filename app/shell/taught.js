// Which taught judge new runs and new questions use. A judge that is removed from Your work is used no more.
import { view, work } from "./store.js";

/** @typedef {"runs" | "questions"} Use */

/** @param {Use} use */
const weightsFor = (use) => (use === "runs" ? view.get("settings")?.judge_weights : view.get("answer weights"));

/**
 * Returns the weights that this judge gave for `use`, if they are still in use. It may have learned more since.
 * @type {(use: Use, judge: string) => string | undefined}
 */
export function weightsInUse(use, judge) {
  const weights = String(weightsFor(use));
  return view.get("judges of weights")?.[weights] === judge ? weights : undefined;
}

/**
 * Records that these weights come from this judge of Your work, so that removing the judge stops their use.
 * @type {(judge: string, weights: string) => void}
 */
export const noteWeights = (judge, weights) =>
  view.set("judges of weights", { ...view.get("judges of weights"), [weights]: judge });

/**
 * Makes new runs, or new sets of questions, use these weights of a taught judge.
 * @type {(use: Use, judge: string, weights: string) => void}
 */
export function startUsing(use, judge, weights) {
  noteWeights(judge, weights);
  if (use === "questions") view.set("answer weights", weights);
  else view.set("settings", { ...view.get("settings"), judge: "nli", rule: "fitted", judge_weights: weights });
}

/** @param {Use} use */
export function stopUsing(use) {
  const { judge_weights: _, ...others } = view.get("settings") ?? {};
  if (use === "questions") view.set("answer weights", null);
  else view.set("settings", others);
}

function dropRemovedJudges() {
  for (const [weights, judge] of Object.entries(view.get("judges of weights") ?? {})) {
    if (work.find(judge)) continue;
    for (const use of /** @type {const} */ (["runs", "questions"])) if (weightsFor(use) === weights) stopUsing(use);
    const place = view.get("clusters");
    const { judge_weights: tried, ...changes } = place?.changes ?? {};
    if (place && tried === weights) view.set("clusters", { ...place, changes, pair: undefined });
    const { [weights]: _, ...others } = view.get("judges of weights") ?? {};
    view.set("judges of weights", others);
  }
}

/**
 * Stops using a taught judge whenever it is removed from Your work. It also checks at once, since another browser tab
 * may have removed a judge while this one was reloading.
 */
export function followRemovedJudges() {
  work.watch(dropRemovedJudges);
  dropRemovedJudges();
}
