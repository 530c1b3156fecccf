// The what-if on show, and the corrections of each run or set of samples, with undo.
import { openCase } from "./navigation.js";
import { isSame } from "./panel.js";
import { now, view, work } from "./store.js";

/**
 * @typedef {{title: string, groups: unknown}} About
 * @typedef {{subject: string, index: number, changes: Changes, labels?: number[]}} WhatIf
 */

/** @type {Map<string, {index: number, changes: Changes, own?: ByHand}[]>} by subject: how each case stood before */
const history = new Map();

const itemOf = (/** @type {string} */ subject) => work.get("corrections", `corrections of ${subject}`);

/** @param {string} subject */
export const byHandOf = (subject) => itemOf(subject)?.byHand ?? {};

/** @type {(subject: string) => Record<number, boolean>} by a question's place, the grades that the visitor gave */
export const gradesOf = (subject) => itemOf(subject)?.grades ?? {};

/** @type {(subject: string) => Record<number, Record<number, boolean>>} by question and sentence, whether it is sound */
export const rulingsOf = (subject) => itemOf(subject)?.rulings ?? {};

export const changesNow = () => view.get("clusters")?.changes ?? {};

/** @type {(subject: string, index: number) => WhatIf} */
export const whatIf = (subject, index) => ({
  subject,
  index,
  changes: changesNow(),
  labels: byHandOf(subject)[index]?.labels,
});

/**
 * Sets or removes one entry, and leaves those that another tab may have made.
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
 * Gives a copy of a run or a set the corrections, grades and rulings of its original. Those that it has stay.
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

/** @type {(subject: string, index: number, about: About, changes: Changes, own?: ByHand) => void} */
export function commit(subject, index, about, changes, own) {
  const before = { index, changes: changesNow(), own: byHandOf(subject)[index] };
  history.set(subject, [...(history.get(subject) ?? []), before]);
  const place = view.get("clusters");
  // The pair on show was chosen from one judge's verdicts, so it ends with that judge.
  const pair = isSame(changes, before.changes) ? place?.pair : undefined;
  if (place?.subject === subject) view.set("clusters", { ...place, changes, pair });
  correct(subject, about, "byHand", index, own);
}

/** @param {string} subject */
export const canUndo = (subject) => Boolean(history.get(subject)?.length);

/** @type {(subject: string, about: About) => void} */
export function undo(subject, about) {
  const before = history.get(subject)?.pop();
  if (!before) return;
  correct(subject, about, "byHand", before.index, before.own);
  openCase({ subject, index: before.index, changes: before.changes });
}

/** @param {Changes} changes */
export const describeChanges = (changes) =>
  Object.entries(changes)
    .map(([name, value]) => (name === "judge_weights" ? "your taught judge" : `${name} = ${value}`))
    .join(", ");
