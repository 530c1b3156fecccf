// The what-if settings and the corrections of each run or set of samples, with undo. They live in the store.
import { now, work } from "./store.js";

/** @type {Map<string, {edits: Edits, index: number}[]>} by subject: how things stood, and where they were changed */
const history = new Map();

/** @type {(subject: string) => Edits} */
export function editsOf(subject) {
  const { changes = {}, byHand = {} } = work.get("corrections", `corrections of ${subject}`) ?? {};
  return { changes, byHand };
}

/**
 * What the server needs to show a case.
 * @type {(subject: string, index: number, edits?: Edits) => {subject: string, index: number, changes: Changes, labels?: number[]}}
 */
export const whatIf = (subject, index, { changes, byHand } = editsOf(subject)) => ({
  subject,
  index,
  changes,
  labels: byHand[index]?.labels,
});

/** @type {(subject: string) => Record<number, boolean>} by a question's place, the grades that the visitor gave */
export const gradesOf = (subject) => work.get("corrections", `corrections of ${subject}`)?.grades ?? {};

/** @type {(subject: string, edits: Edits, about: {title: string, groups: unknown}, grades?: Record<number, boolean>) => void} */
export function store(subject, edits, { title, groups }, grades = gradesOf(subject)) {
  const id = `corrections of ${subject}`;
  if (!Object.keys({ ...edits.changes, ...edits.byHand, ...grades }).length) work.remove(id);
  else {
    const [made, unit] = [work.find(id)?.made ?? now(), groups ? "question" : "step"];
    work.put({ kind: "corrections", id, parent: subject, made, title, unit, ...edits, grades });
  }
}

/** @type {(subject: string, index: number, edits: Edits, opened: OpenedCase) => void} */
export function commit(subject, index, edits, opened) {
  history.set(subject, [...(history.get(subject) ?? []), { edits: editsOf(subject), index }]);
  store(subject, edits, opened);
}

/** @param {string} subject */
export const canUndo = (subject) => Boolean(history.get(subject)?.length);

/**
 * Returns the case in which the change had been made.
 * @type {(subject: string, opened: OpenedCase) => number | undefined}
 */
export function undo(subject, opened) {
  const before = history.get(subject)?.pop();
  if (before) store(subject, before.edits, opened);
  return before?.index;
}

/** @param {Changes} changes */
export const describeChanges = (changes) =>
  Object.entries(changes)
    .map(([name, value]) => (name === "judge_weights" ? "your taught judge" : `${name} = ${value}`))
    .join(", ");
