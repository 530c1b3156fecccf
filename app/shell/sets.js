// Sets of questions with their samples. Questions shows one whole, and Clusters one question at a time.
import { brief } from "../../semie/view/static/text.js";
import { copyCorrections, describeChanges } from "./edits.js";
import { runJob } from "./jobs.js";
import { openQuestions } from "./navigation.js";
import { ask, form } from "./server.js";
import { now, view, work } from "./store.js";

/** @type {Record<string, string>} */
export const RECORDED_SETS = { "questions:paragraphs": "Paragraphs", "questions:recorded": "Short answers" };

/** @param {string} id */
export const isSet = (id) => id.startsWith("questions:");

/** Returns the judge's weights for a new set: the visitor's taught ones, or else the host's. */
export const answerWeights = () => view.get("answer weights") ?? form.judge_weights;

/**
 * Adds a new set of questions to Your work, and returns its id. Unless it is `alone`, its job is started too.
 * @param {object} source as sets.py describes it
 * @param {string} title
 * @param {boolean} alone whether it is made for Clusters, where a set of one question is `single`
 * @param {{again: string, changes: Changes}} [from] the set whose samples it takes
 */
export async function startSet(source, title, alone, from) {
  const asked = { source: { judge_weights: answerWeights(), ...source }, ...from };
  const { id, total, piece } = await ask("questions.start", asked);
  work.addPiece(id, { first: 0, text: piece });
  work.put({ kind: "samples", id, made: now(), title, done: 0, total, single: alone && total === 1 });
  if (!alone) runJob(id);
  return id;
}

/**
 * Judges the samples again as a new set, so that the original's figures stay.
 * The new set keeps the visitor's corrected meanings, grades, rulings and threshold.
 * @type {(subject: string, opened: OpenedCase, changes: Changes) => Promise<void>}
 */
export async function applyToSet(subject, opened, changes) {
  const name = `${brief(opened.title, 60)}, with ${describeChanges(changes)}`;
  const id = await startSet({ file: { name, base64: "" } }, name, false, { again: subject, changes });
  copyCorrections(subject, id, name);
  const thresholds = view.get("questions flag") ?? {};
  if (subject in thresholds) view.set("questions flag", { ...thresholds, [id]: thresholds[subject] });
  openQuestions(id);
}
