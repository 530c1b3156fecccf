// Sets of questions with their samples. Questions shows one whole, and Clusters one question at a time.
import { ask } from "./server.js";
import { now, work } from "./store.js";

export const RECORDED_SET = "questions:recorded";

/** @param {string} id */
export const isSet = (id) => id.startsWith("questions:");

/**
 * @param {object} source as sets.py describes it
 * @param {string} title
 * @param {boolean} alone whether a set of one question needs no table
 */
export async function startSet(source, title, alone) {
  const { id, total, piece } = await ask("questions.start", { source });
  work.addPiece(id, { first: 0, text: piece });
  work.put({ kind: "samples", id, made: now(), title, done: 0, total, single: alone && total === 1 });
  return id;
}
