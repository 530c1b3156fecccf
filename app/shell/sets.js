// Sets of questions with their samples. Questions shows one whole, and Clusters one question at a time.
import { ask, form } from "./server.js";
import { now, view, work } from "./store.js";

export const RECORDED_SET = "questions:recorded";

/** @param {string} id */
export const isSet = (id) => id.startsWith("questions:");

export const answerWeights = () => view.get("answer weights") ?? form.judgeWeights;

/**
 * @param {object} source as sets.py describes it
 * @param {string} title
 * @param {boolean} alone whether a set of one question needs no table
 * @param {string} [again] the set whose samples it takes
 */
export async function startSet(source, title, alone, again) {
  const { id, total, piece } = await ask("questions.start", {
    source: { judge_weights: answerWeights(), ...source },
    again,
  });
  work.addPiece(id, { first: 0, text: piece });
  work.put({ kind: "samples", id, made: now(), title, done: 0, total, single: alone && total === 1 });
  return id;
}
