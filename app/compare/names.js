// What folders, points and differences are called.
import { shortModel } from "../../semie/view/static/text.js";
import { decoderStyle } from "../shell/frontier.js";
import { work } from "../shell/store.js";

/** The names of SEMIE's ways to cluster, by variant, in the order in which their table lists them. */
export const JUDGE_VARIANTS = new Map([
  ["judge=none", "No clustering"],
  ["judge=random", "Random clusters"],
  ["judge=all", "Everything merged"],
  ["judge=semantic", "Semantic clusters"],
  ["judge=nli", "NLI judge"],
  ["rule=fitted", "NLI, fitted rule"],
  ["rule=strict", "NLI, strict rule"],
  ["rule=loose", "NLI, loose rule"],
  ["rule=consistent", "NLI, consistent rule"],
  ["view=history", "NLI, history view"],
  ["checks=off", "NLI, no extra checks"],
  ["view=full,rule=strict,checks=off", "NLI, all text, strict"],
  ["view=full,rule=loose,checks=off", "NLI, all text, loose"],
  ["view=full,rule=consistent,checks=off", "NLI, all text, consistent"],
  ["judge=nearest-to-paper", "Nearest to the paper: a large NLI model reads all the text, strict rule"],
]);

/**
 * @typedef {{decoder: string, variant: string, budget: number}} Configuration
 * @typedef {ReturnType<typeof pickOf>} PointPick names a point for the server, with a `label` for its lane
 */

/** @param {Configuration} point */
export function shortName({ decoder, variant }) {
  const { label } = decoderStyle(decoder);
  return (decoder === "semie" && JUDGE_VARIANTS.get(variant)) || (variant ? `${label}, ${variant}` : label);
}

/** @param {Configuration} point */
export const pointName = (point) => `${shortName(point)}, G=${point.budget}`;

/** @param {string} source */
export const folderName = (source) =>
  (work.get("results", source) ?? work.get("benchmark", source) ?? work.get("problems", source))?.title ??
  source.replace(/^recorded:(.*)/, "$1 (recorded)").replace(/^published:/, "");

/** @param {{model: string, dataset: string}} panel */
export const plotName = ({ model, dataset }) => `${shortModel(model)} on ${dataset}`;

/**
 * Returns the points' number of problems as text, such as "n = 40" or "n = 20 to 40".
 * @param {Point[]} points
 */
export function sizeOf(points) {
  const [least, most] = [Math.min, Math.max].map((end) => end(...points.map((point) => point.n)));
  return `n = ${least}${most > least ? ` to ${most}` : ""}`;
}

/**
 * Returns the line that stands beside every figure: the model, the data set, n, the seed and the range of problems.
 * @type {(shown: BenchView, panel: FolderPanel, points: Point[]) => string}
 */
export function describe(shown, panel, points) {
  const settings = shown.folders[panel.source].plan?.settings;
  const how = settings ? `random seed ${settings.seed} · up to ${settings.max_tokens} tokens` : "seed not recorded";
  return `${plotName(panel)} · ${sizeOf(points)} · ${how}${panel.problem_range ? ` · problems ${panel.problem_range}` : ""}`;
}

/**
 * Formats a difference of two shares in percentage points, with its sign.
 * @param {number} share
 */
export const signed = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;

/**
 * Returns "better", "worse" or "too close to tell", by whether the difference's interval excludes 0.
 * @type {(change: Pick<Paired, "interval">, subject?: string) => string}
 */
export const verdict = ({ interval: [low, high] }, subject = "") =>
  low > 0 ? `${subject}better` : high < 0 ? `${subject}worse` : "too close to tell";

/**
 * Returns the fields by which the server identifies a point, with its accuracy and its names for the page.
 * @param {{source: string, model: string, dataset: string}} panel
 * @param {Point} point
 */
export function pickOf({ source, model, dataset }, point) {
  const { decoder, budget, variant, accuracy } = point;
  const names = { label: shortName(point), name: pointName(point) };
  return { source, model, dataset, decoder, budget, variant, accuracy, ...names };
}
