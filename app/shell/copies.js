// A recording cannot keep new endings, so they go into the visitor's own copy of it. Each recording has one copy.
import { agreeToDownload } from "./downloads.js";
import { copyCorrections } from "./edits.js";
import { isSame } from "./panel.js";
import { adopt, load, recordingOf } from "./runs.js";
import { ask } from "./server.js";
import { work } from "./store.js";

/**
 * Returns the id of the run in which new endings of this run are stored. That is the run itself, or for a recording the
 * visitor's copy of it, which is made if there is none.
 * @param {string} run
 * @param {{index: number, places: number[], runs: number}} [endings] the server checks these before it makes a copy
 */
export async function keeperOfEndings(run, endings) {
  await agreeToDownload(run);
  if (!recordingOf(run)) return run;
  const { header, outcome } = (await load(run))?.about ?? {};
  // The contents are compared too, because a copy may be of another run that was recorded under the same name.
  const isCopy = (/** @type {RunWork} */ own) =>
    own.copyOf === run && isSame([own.header, own.outcome], [header, outcome]);
  const { id } =
    work.ofKind("run").findLast(isCopy) ??
    adopt(await ask("endings.own_copy", { run, ...endings }), { source: "live", copyOf: run });
  copyCorrections(run, id);
  return id;
}
