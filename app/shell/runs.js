// The runs that the page has loaded. There is one object for each, so every tab that shows it sees it grow.
import { Run } from "../../semie/view/static/run.js";
import { agreeToDownload } from "./downloads.js";
import { Stopped } from "./errors.js";
import { ask, interrupt } from "./server.js";
import { newId, now, work } from "./store.js";

/** @typedef {Pick<RunWork, "source" | "title" | "root" | "parent" | "copyOf">} Origin */

let stops = 0;

/** Stops waiting for the next step of every run, and interrupts the server's work on those steps. */
export function stopSteps() {
  stops++;
  for (const run of loaded.values()) if (run.isAwaited) interrupt(run.id);
}

/** A run that the page has loaded. It can ask the server for more steps, and stores them in Your work. */
export class HeldRun extends Run {
  /** @type {Promise<Progress> | null} */
  #coming = null;
  #isModelAgreed = false;

  /**
   * @param {Whole} whole
   * @param {RunWork} about
   */
  constructor(whole, about) {
    super(whole);
    this.id = whole.id;
    this.about = about;
  }

  get isAwaited() {
    return Boolean(this.#coming);
  }

  /**
   * Adds the steps and outcome that the server sent. They are also stored in Your work, if the run is there.
   * @param {News} news
   */
  take(news) {
    this.add(news);
    const kept = work.find(this.id);
    if (
      kept &&
      news.piece &&
      news.first + news.steps.length === this.steps.length &&
      (news.steps.length || !news.first)
    )
      work.addPiece(this.id, { first: news.first, text: news.piece });
    if (!news.outcome || this.about.outcome) return;
    this.about = { ...this.about, outcome: news.outcome };
    if (kept) work.put(this.about);
  }

  /**
   * Asks the server for the run's next step, and adds it. Calls made while that step is on its way wait for the same
   * one.
   * @returns {Promise<void>}
   */
  async grow() {
    const [stopsBefore, have] = [stops, this.steps.length];
    // Only an opened file can name a model that is not downloaded yet. Any other run's model was loaded to make it.
    if (this.about.source === "opened" && !this.answer && !this.#isModelAgreed) await agreeToDownload(this.id);
    this.#isModelAgreed = true;
    // This is a loop because the call may join a request that an earlier stop has interrupted, and which brings no
    // step.
    while (this.steps.length === have && !this.answer) {
      if (stops !== stopsBefore) throw new Stopped();
      this.#coming ??= ask("jobs.advance", { job: { kind: "run", id: this.id, have: { [this.id]: have } } }).finally(
        () => {
          this.#coming = null;
        },
      );
      this.take((await this.#coming).runs[this.id]);
    }
  }

  /** Fetches the whole run again, for when the debugger has added verdicts to it. */
  async refresh() {
    this.take(await ask("runs.whole", { run: this.id }));
  }
}

/** @type {Map<string, HeldRun>} */
const loaded = new Map();

work.watch(() => {
  for (const [id, run] of loaded) if (run.about.source !== "recorded" && !work.find(id)) loaded.delete(id);
});

/**
 * Returns the page's object for a run that the server sent. Unless the run is a recording, it is added to Your work.
 * @type {(whole: Whole, origin: Origin) => HeldRun}
 */
export function adopt(whole, origin) {
  const { id, header, outcome } = whole;
  /** @type {RunWork} */
  const about = work.get("run", id) ?? { kind: "run", id, made: now(), header, outcome, ...origin };
  if (about.source !== "recorded" && !work.find(id)) work.put(about);
  const run = loaded.get(id) ?? new HeldRun(whole, about);
  loaded.set(id, run);
  run.take(whole);
  return run;
}

/**
 * Calls `adopt` for an original run and its branches, and returns the original.
 * @type {(wholes: Whole[], origin: Origin) => HeldRun}
 */
export function adoptFamily([original, ...branches], origin) {
  const run = adopt(original, origin);
  for (const branch of branches) adopt(branch, { ...origin, root: run.id, parent: run.id });
  return run;
}

/**
 * Calls `adopt` for a new branch, which is listed under the original of the run that it was made from.
 * @type {(whole: Whole, from: RunWork) => HeldRun}
 */
export function adoptBranch(whole, from) {
  const root = from.root ?? from.id;
  return adopt(whole, { source: "live", root, parent: root });
}

/** @param {string} name */
export const recordedId = (name) => `recording:0:${name}`;

/**
 * Returns the name of the recording that this id belongs to, or undefined for any other run.
 * @param {string} id
 */
export const recordingOf = (id) => id.match(/^recording:\d+:(.*)/s)?.[1];

/**
 * Returns the run with this id, and fetches it if it is not loaded. For a branch of a recording it loads the recording
 * too. Returns undefined if the visitor has removed the run.
 * @type {(id: string) => Promise<HeldRun | undefined>}
 */
export async function load(id) {
  const [name, about] = [recordingOf(id), work.get("run", id)];
  if (about?.root && recordingOf(about.root)) await load(about.root);
  if (loaded.has(id)) return loaded.get(id);
  if (name) adoptFamily(await ask("explore.open_recording", { name }), { source: "recorded" });
  else if (about) {
    const whole = await ask("runs.whole", { run: id });
    if (work.find(id)) adopt(whole, about);
  }
  return loaded.get(id);
}

/** Returns the recordings that the visitor has opened, and then their own runs, oldest first. */
export function knownRuns() {
  const recorded = [...loaded.values()].map((run) => run.about).filter((about) => about.source === "recorded");
  return [...recorded, ...work.ofKind("run")];
}

/**
 * Returns the family that this run belongs to: the original run first, then its branches.
 * @param {RunWork} about
 */
export function familyOf(about) {
  const root = about.root ?? about.id;
  return knownRuns().filter((each) => (each.root ?? each.id) === root);
}

/**
 * Adds a race that the server sent, and its runs, to Your work, and returns the race. A recorded race is not stored. If
 * the same runs of a benchmark are already there as a race, it returns that one.
 * @type {(reply: RaceReply, source: RunWork["source"], origin?: ProblemOrigin) => WorkKinds["race"]}
 */
export function adoptRace({ runs, ...rest }, source, origin) {
  const outcomes = (/** @type {(RunWork | Whole | undefined)[]} */ lanes) =>
    JSON.stringify(lanes.map((lane) => [lane?.header, lane?.outcome]));
  const isSame = (/** @type {WorkKinds["race"]} */ race) =>
    String(race.labels) === String(rest.labels) &&
    outcomes(race.runs.map((id) => work.get("run", id))) === outcomes(runs);
  const listed = source === "benchmark" && work.ofKind("race").find(isSame);
  if (listed) return listed;
  const [id, title] = [newId(), runs[0].header.prompt];
  /** @type {WorkKinds["race"]} */
  const race = {
    kind: "race",
    id,
    made: now(),
    title,
    source,
    runs: runs.map((whole) => whole.id),
    origin,
    ...rest,
    done: runs.filter((whole) => whole.answer).length,
    total: runs.length,
  };
  if (source !== "recorded") work.put(race);
  for (const [lane, whole] of runs.entries()) adopt(whole, { source, parent: id, title: rest.labels[lane] });
  return race;
}
