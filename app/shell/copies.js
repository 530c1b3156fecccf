// A recording cannot keep new endings, so they go into the visitor's own copy of it. Each recording has one copy.
import { agreeToDownload } from "./downloads.js";
import { copyCorrections } from "./edits.js";
import { isSame } from "./panel.js";
import { adopt, load, recordingOf } from "./runs.js";
import { ask } from "./server.js";
import { work } from "./store.js";

/**
 * Returns the id of the run that keeps new endings of this one: the run itself, or else the copy of a recording.
 * @param {string} run
 * @param {{index: number, places: number[], runs: number}} [endings] so that no copy is made for a request that must fail
 */
export async function keeperOfEndings(run, endings) {
  await agreeToDownload(run);
  if (!recordingOf(run)) return run;
  const { header, outcome } = (await load(run))?.about ?? {};
  // A later release may have recorded another run under the same name.
  const isCopy = (/** @type {RunWork} */ own) =>
    own.copyOf === run && isSame([own.header, own.outcome], [header, outcome]);
  const { id } =
    work.ofKind("run").findLast(isCopy) ??
    adopt(await ask("endings.own_copy", { run, ...endings }), { source: "live", copyOf: run });
  copyCorrections(run, id);
  return id;
}
