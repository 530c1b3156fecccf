// Runs jobs. A job is any long piece of work: it is an item of Your work, which the server advances a slice at a time.
import { button, fill, h } from "../../semie/view/static/dom.js";
import { once, reporting } from "./errors.js";
import { load } from "./runs.js";
import { ask, interrupt } from "./server.js";
import { now, work } from "./store.js";

/** @type {Map<string, {stopping: boolean, ended?: Promise<void>, since: number, doneBefore: number}>} the running jobs */
const runningJobs = new Map();

/**
 * Returns whether a job is "running", "stopping" or "idle" in this browser tab.
 * @param {string | undefined} id
 */
export const stateOf = (id = "") =>
  runningJobs.has(id) ? (runningJobs.get(id)?.stopping ? "stopping" : "running") : "idle";

const jobOf = (/** @type {string} */ id) => /** @type {JobWork | undefined} */ (work.find(id));

/**
 * Adds a job to Your work, and runs it.
 * @param {{[Kind in JobWork["kind"]]: Omit<WorkKinds[Kind], "made" | "done">}[JobWork["kind"]]} item
 * @param {string} [description] what the server needs to make it again
 */
export function startJob(item, description) {
  if (description) work.addPiece(item.id, { first: 0, text: description });
  work.put({ made: now(), done: 0, ...item });
  return runJob(item.id);
}

/**
 * Runs a job until it is finished, stopped or removed. Any other job of its kind is stopped first, so that neither
 * slows the other.
 */
export const runJob = reporting(async (/** @type {string} */ id) => {
  await Promise.all([...runningJobs.keys()].filter((other) => jobOf(other)?.kind === jobOf(id)?.kind).map(stopJob));
  if (runningJobs.has(id)) return;
  const mine = { stopping: false, since: Date.now(), doneBefore: jobOf(id)?.done ?? 0 };
  runningJobs.set(id, mine);
  const loop = (async () => {
    while (!mine.stopping && (await advance(id)));
  })().finally(() => {
    runningJobs.delete(id);
    work.announce();
  });
  Object.assign(mine, { ended: loop.catch(() => {}) });
  work.announce();
  await loop;
});

/**
 * Stops a job. Returns a promise that resolves once the slice that is under way has ended.
 * @param {string} id
 */
export function stopJob(id) {
  const mine = runningJobs.get(id);
  if (!mine) return;
  mine.stopping = true;
  interrupt(id);
  work.announce();
  return mine.ended;
}

/**
 * Asks the server for one slice of a job, and stores the result. Returns whether there is more to do.
 * @param {string} id
 */
async function advance(id) {
  const job = jobOf(id);
  if (!job) return false;
  const lanes = job.kind === "race" ? await Promise.all(job.runs.map(load)) : [];
  const have = Object.fromEntries(lanes.flatMap((run) => (run ? [[run.id, run.steps.length]] : [])));
  const { done, total, pieces, runs } = await ask("jobs.advance", { job: { ...job, have } });
  for (const [run, news] of Object.entries(runs)) (await load(run))?.take(news);
  const current = jobOf(id);
  if (!current) return false;
  for (const piece of pieces) work.addPiece(id, piece);
  if (done !== current.done || total !== current.total) work.put({ ...current, done, total });
  else work.announce();
  return done < total;
}

/** @param {JobWork} job */
function standing({ id, done, total }) {
  const mine = runningJobs.get(id);
  if (done === total) return "finished";
  if (!mine || mine.stopping) return mine ? "stopping…" : "stopped";
  if (done <= mine.doneBefore) return "running";
  const seconds = ((Date.now() - mine.since) * (total - done)) / (done - mine.doneBefore) / 1000;
  return `about ${seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`} left`;
}

const UNITS = { race: "decoders", benchmark: "runs", samples: "questions", endings: "endings", survey: "steps" };

/** @param {JobWork} job */
export const progressOf = (job) =>
  `${job.done} of ${job.total} ${UNITS[job.kind]}, ${standing(job)}${work.isKept(job.id) ? "" : ", but not kept"}`;

/**
 * Returns a job's progress bar, and the function that updates it. The same button stops and resumes the job, so that it
 * keeps the focus.
 */
export function progressBar() {
  const [bar, text] = [h("progress"), h("span", { role: "status" })];
  let id = "";
  const resume = once(() => void runJob(id));
  const toggle = button("Stop", (event) => event.detail < 2 && (runningJobs.has(id) ? stopJob(id) : resume()));
  const element = h(".s-bar.s-panel.s-progress", { hidden: true }, bar, text, h(".s-spacer"), toggle);

  /** @type {(job: JobWork | undefined, about?: string) => void} */
  function update(job, about) {
    element.hidden = !job;
    if (!job) return;
    id = job.id;
    Object.assign(bar, { max: job.total, value: job.done });
    // A job of one part has no progress to show, so its bar is indeterminate.
    if (job.total === 1 && !job.done && runningJobs.has(id)) bar.removeAttribute("value");
    fill(text, progressOf(job), about && h("span.s-muted", ` · ${about}`));
    fill(toggle, runningJobs.has(id) ? "Stop" : "Resume");
    Object.assign(toggle, { hidden: job.done === job.total, disabled: stateOf(id) === "stopping" });
  }
  return { element, update };
}
