// The what-if on show, and the corrections of each run or set of samples, with undo.
import { openCase } from "./navigation.js";
import { isSame } from "./panel.js";
import { now, view, work } from "./store.js";

/**
 * @typedef {{title: string, groups: unknown}} About
 * @typedef {{subject: string, index: number, changes: Changes, labels?: number[]}} WhatIf
 */

/** @type {Map<string, {index: number, changes: Changes, own?: ByHand}[]>} by subject, each edited case as it was before */
const undoStacks = new Map();

const itemOf = (/** @type {string} */ subject) => work.get("corrections", `corrections of ${subject}`);

/**
 * Returns the clusters that the visitor made by hand in a run or set, by the index of their step or question.
 * @param {string} subject
 */
export const byHandOf = (subject) => itemOf(subject)?.byHand ?? {};

/**
 * Returns the grades that the visitor gave in a set, by the question's place.
 * @type {(subject: string) => Record<number, boolean>}
 */
export const gradesOf = (subject) => itemOf(subject)?.grades ?? {};

/**
 * Returns whether the visitor ruled a sentence sound, by the places of the question and the sentence.
 * @type {(subject: string) => Record<number, Record<number, boolean>>}
 */
export const rulingsOf = (subject) => itemOf(subject)?.rulings ?? {};

/** Returns the what-if settings that are in force in Clusters. */
export const changesNow = () => view.get("clusters")?.changes ?? {};

/**
 * Returns what the server needs to judge a case again: its place, the what-if settings and any clusters made by hand.
 * @type {(subject: string, index: number) => WhatIf}
 */
export const whatIf = (subject, index) => ({
  subject,
  index,
  changes: changesNow(),
  labels: byHandOf(subject)[index]?.labels,
});

/**
 * Stores one correction, grade or ruling of a subject, or removes it if there is no `value`. The other entries stay,
 * since another browser tab may have made them.
 * @type {(subject: string, about: About, part: "byHand" | "grades" | "rulings", index: number, value?: unknown) => void}
 */
export function correct(subject, { title, groups }, part, index, value) {
  const { [index]: _, ...others } = itemOf(subject)?.[part] ?? {};
  const unit = groups ? "question" : "step";
  /** @type {WorkKinds["corrections"]} */
  const fresh = {
    kind: "corrections",
    id: `corrections of ${subject}`,
    parent: subject,
    made: now(),
    title,
    unit,
    byHand: {},
  };
  const item = { ...fresh, ...itemOf(subject), [part]: value === undefined ? others : { ...others, [index]: value } };
  if (Object.keys({ ...item.changes, ...item.byHand, ...item.grades, ...item.rulings }).length) work.put(item);
  else if (itemOf(subject)) work.remove(item.id);
}

/**
 * Gives a copy of a run or a set the corrections, grades and rulings of its original. Where the copy already has its
 * own, those are kept.
 * @type {(original: string, copy: string, title?: string) => void}
 */
export function copyCorrections(original, copy, title) {
  const [from, own] = [itemOf(original), itemOf(copy)];
  if (!from) return;
  work.put({
    kind: "corrections",
    id: `corrections of ${copy}`,
    parent: copy,
    made: own?.made ?? now(),
    title: title ?? from.title,
    unit: from.unit,
    byHand: { ...from.byHand, ...own?.byHand },
    grades: { ...from.grades, ...own?.grades },
    rulings: { ...from.rulings, ...own?.rulings },
  });
}

/**
 * Stores a case's what-if settings and its clusters made by hand, and remembers the earlier ones for `undo`.
 * @type {(subject: string, index: number, about: About, changes: Changes, own?: ByHand) => void}
 */
export function commit(subject, index, about, changes, own) {
  const before = { index, changes: changesNow(), own: byHandOf(subject)[index] };
  undoStacks.set(subject, [...(undoStacks.get(subject) ?? []), before]);
  const place = view.get("clusters");
  // The pair on show was chosen from one judge's verdicts, so it is cleared when the judge's settings change.
  const pair = isSame(changes, before.changes) ? place?.pair : undefined;
  if (place?.subject === subject) view.set("clusters", { ...place, changes, pair });
  correct(subject, about, "byHand", index, own);
}

/** @param {string} subject */
export const canUndo = (subject) => Boolean(undoStacks.get(subject)?.length);

/** @type {(subject: string, about: About) => void} */
export function undo(subject, about) {
  const before = undoStacks.get(subject)?.pop();
  if (!before) return;
  correct(subject, about, "byHand", before.index, before.own);
  openCase({ subject, index: before.index, changes: before.changes });
}

/** @param {Changes} changes */
export const describeChanges = (changes) =>
  Object.entries(changes)
    .map(([name, value]) => (name === "judge_weights" ? "your taught judge" : `${name} = ${value}`))
    .join(", ");
