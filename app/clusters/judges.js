// The judges that the visitor has taught or opened: their labels in Your work, and the weights that follow from them.
import { byHandOf, changesNow } from "../shell/edits.js";
import { isSame } from "../shell/panel.js";
import { newId, now, work } from "../shell/store.js";
import { errorsBeforeAndAfter, taught } from "./learning.js";

/**
 * @typedef {WorkKinds["judge"]} Judge
 * @typedef {TeachablePair & {key: string, index: number}} Offered
 */

/**
 * Returns the judge that learns from labels on this subject: the newest one for its kind of text, or else a new one.
 * @type {(subject: string, start: Weights) => Judge}
 */
export function judgeFor(subject, start) {
  const kept = work.ofKind("judge").findLast((judge) => judge.start.kind === start.kind);
  // If taught weights judged this subject, they may have learned from its earlier corrections, so only later ones
  // count.
  const since = start.labels ? work.find(subject)?.made : undefined;
  return kept ?? { kind: "judge", id: `judge of ${start.kind}`, made: now(), since, start, answers: [], corrected: {} };
}

/**
 * Makes this judge the newest for its kind of text, so that it is the one that learns from new labels.
 * @param {Judge} judge
 */
export const teachNext = (judge) => work.put({ ...judge, made: now() });

/**
 * Adds a judge's file to Your work as the judge to teach. If a judge there already has these weights, that one is
 * taught instead.
 * @type {(file: Weights, name: string, about: Teachable) => void}
 */
export function openJudge(file, name, about) {
  const isThisFile = (/** @type {Judge} */ judge) => {
    const own = learned(judge, about).file;
    return own.labels > 0 && isSame([own.kind, own.threshold, own.weights], [file.kind, file.threshold, file.weights]);
  };
  const kept = work.ofKind("judge").findLast(isThisFile);
  if (kept) return teachNext(kept);
  // The file may have learned from the corrections in this browser already, so only later ones teach it.
  const [made, start] = [now(), { ...file, labels: file.labels || 1 }];
  work.put({ kind: "judge", id: newId(), title: name, made, since: made, start, answers: [], corrected: {} });
}

/**
 * Returns the judge's labels from corrected cases, brought up to date with this subject's corrections. Every pair of a
 * corrected case becomes a label, even those that the visitor left alone, because training on the corrected pairs alone
 * makes a judge worse.
 * @type {(judge: Judge, subject: string, cases: Map<number, Offered[]>) => Judge["corrected"]}
 */
export function withCorrections(judge, subject, cases) {
  const corrected = { ...judge.corrected };
  for (const [index, pairs] of cases) {
    const [name, own] = [`${subject} ${index}`, byHandOf(subject)[index]];
    if (own && own.made >= (judge.since ?? 0))
      corrected[name] = pairs.map(({ key, inputs, a, b }) => ({ key, inputs, same: own.labels[a] === own.labels[b] }));
    else delete corrected[name];
  }
  return corrected;
}

/**
 * Returns the inputs' `names`, the weights that teaching starts from, and a function `usedInputs` that prepares a label's
 * inputs. It sets to 0 those that the label lacks, and those from a model that this judge does not use, so that
 * teaching never makes the judge load another model.
 * @param {Weights} judge
 * @param {Teachable} about
 */
function startOf(judge, about) {
  const [names, weights] = [Object.keys(about.signs), { ...about.added, ...judge.weights }];
  const unused = about.models.filter((inputs) => inputs.every((name) => !weights[name])).flat();
  return {
    names,
    start: names.map((name) => weights[name]),
    usedInputs: (/** @type {number[]} */ inputs) =>
      names.map((name, at) => (unused.includes(name) ? 0 : (inputs[at] ?? 0))),
  };
}

/**
 * Fits the judge to its labels. `file` is what Save writes, and `labelled` also holds the keys of skipped pairs.
 * @param {Judge} judge
 * @param {Teachable} about
 */
export function learned(judge, about) {
  const [signs, { names, start, usedInputs }] = [Object.values(about.signs), startOf(judge.start, about)];
  const labelled = new Map(
    [...Object.values(judge.corrected).flat(), ...judge.answers].map((each) => [each.key, each]),
  );
  const examples = [...labelled.values()]
    .filter(({ same }) => same !== null)
    .map((example) => ({ ...example, inputs: usedInputs(example.inputs) }));
  const weights = taught(start, signs, examples);
  // The threshold of the what-if on show belongs to its kind of text.
  const threshold = Number((judge.start.kind === about.judge.kind && changesNow().threshold) || judge.start.threshold);
  /** @type {Weights} */
  const file = {
    ...judge.start,
    version: about.judge.version,
    threshold,
    labels: judge.start.labels + examples.length,
    weights: Object.fromEntries(names.map((name, input) => [name, weights[input]])),
  };
  return { file, weights, labelled, examples, errors: () => errorsBeforeAndAfter(start, signs, examples, threshold) };
}
