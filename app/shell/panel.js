// Keeps the parts of the page in step with the store. A `Panel` holds the server's reply to the current arguments, and
// `whenChanged` redraws when given values change. The tabs use these two instead of counting their own requests, or
// remembering what they have drawn.
import { attempt, once, Refusal, reporting } from "./errors.js";
import { view, watchStore } from "./store.js";

/**
 * The least time between two requests while a job runs. A reply covers all that the job has made so far, so asking
 * after every slice would be wasteful.
 */
const JOB_PAUSE_MS = 1500;

/** @type {(() => void)[]} in the order that they were made, so a panel comes before its children */
const updates = [];
let isUpdateDue = false;

/**
 * Updates every panel and `whenChanged` once the running code has ended, so that several changes to the store cause
 * only one request.
 */
function updateSoon() {
  if (isUpdateDue) return;
  isUpdateDue = true;
  queueMicrotask(() => {
    isUpdateDue = false;
    // Each in its own microtask, so that an error in one does not stop the others.
    for (const update of updates) queueMicrotask(update);
  });
}
watchStore(updateSoon);

/**
 * Whether two pieces of plain data are equal.
 * @type {(a: unknown, b: unknown) => boolean}
 */
export const isSame = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * Calls `draw` now, and again whenever one of the values that `read` returns has changed.
 * Until then the elements stay, so an open list is not closed under the pointer.
 * @param {() => unknown[]} read plain data from the store, or from a panel
 * @param {() => unknown} draw
 */
export function whenChanged(read, draw) {
  /** @type {unknown[] | undefined} */
  let before;
  updates.push(() => {
    const values = read();
    const hasChanged = values.length !== before?.length || values.some((each, at) => !isSame(each, before?.[at]));
    before = values;
    if (hasChanged) draw();
  });
  updateSoon();
}

// Resolves when all the edits so far have ended. An edit is stored only once the server has accepted it, so the
// visitor's next action must wait for that.
let editsTaken = Promise.resolve();

/**
 * Like `attempt`, but it waits for the edits under way, and later ones wait for it.
 * @type {typeof attempt}
 */
export const inTurn = (work) =>
  attempt((...args) => {
    const done = editsTaken.then(async () => void (await work(...args)));
    editsTaken = done.catch(() => {});
    return done;
  });

/**
 * Like `once`, but it waits for the edits under way.
 * @type {typeof once}
 */
export const afterEdits = (work) => once((...args) => editsTaken.then(() => work(...args)));

/**
 * @template Args, Reply
 * @typedef {object} PanelOptions
 * @property {() => Args | null | undefined | false} wants reads the arguments from the store, as plain data
 * @property {(args: Args) => Promise<Reply>} load asks the server
 * @property {() => unknown} [draw] runs after each reply or refusal, and when nothing is wanted any more
 * @property {string} [tab] it asks only while this tab is on show, and again each time that the tab comes back
 * @property {{reply: unknown, isLoading: boolean, isResting: boolean, settled(): Promise<void>}} [parent]
 *   it waits for this panel's reply, and asks again after each new one
 * @property {() => JobWork | undefined} [job] it asks again as this job adds to the reply
 * @property {boolean} [oneAtATime] a request under way is finished and drawn before the next starts, so that the
 *   picture follows a slider while it is dragged
 * @property {boolean} [quiet] a refusal is left for `draw` to show, and does not go to the error bar
 */

/**
 * Holds the server's reply to the arguments that the store gives now, and asks again when they change. A reply to
 * earlier arguments is dropped.
 * @template Args, Reply
 */
export class Panel {
  /** @type {Args | null} the arguments that `reply` answers */
  args = null;
  /** @type {Reply | null} null if nothing is wanted, or if the server refused; it stays until the next one arrives */
  reply = null;
  /** Why the server refused the latest request, if it did. */
  refusal = "";

  #options;
  /** @type {{args: Args | null, above: unknown, progress: unknown, ended?: Promise<void>, endedAt?: number} | null} */
  #request = null;
  #timer = 0;

  /** @param {PanelOptions<Args, Reply>} options */
  constructor(options) {
    this.#options = options;
    updates.push(() => this.#update());
    updateSoon();
  }

  /** @returns {boolean} whether its tab is out of view */
  get isResting() {
    const { tab, parent } = this.#options;
    return parent ? parent.isResting : Boolean(tab) && view.get("tab") !== tab;
  }

  /** @returns {boolean} whether a reply is on its way, to it or to its parent */
  get isLoading() {
    return Boolean((this.#request && !this.#request.endedAt) || this.#options.parent?.isLoading);
  }

  /** @returns {boolean} whether `reply` answers the arguments that the store gives now */
  get isCurrent() {
    return isSame(this.args, this.#wanted());
  }

  /** Resolves once the reply to the current arguments is drawn. */
  async settled() {
    await this.#options.parent?.settled();
    this.#update();
    while (this.#request && !this.#request.endedAt) await this.#request.ended;
  }

  /** Asks again, for when the server has more to say about the same arguments. */
  refresh() {
    this.#request = null;
    return this.settled();
  }

  /**
   * Makes a change that the server may refuse. It waits for earlier edits, and asks for the reply to `argsAfter()`.
   * Only if that succeeds does `save` write the change to the store. Otherwise the panel is drawn as it was.
   * @param {() => Args} argsAfter
   * @param {(args: Args, reply: Reply) => unknown} save
   */
  edit(argsAfter, save) {
    return inTurn(async () => {
      const args = argsAfter();
      const reply = await this.#options.load(args).catch((error) => {
        this.#options.draw?.();
        throw error;
      });
      save(args, reply);
      if (isSame(args, this.#wanted())) this.#start(args, async () => reply);
      await this.settled();
    })();
  }

  #wanted() {
    return this.#options.wants() || null;
  }

  #progress() {
    const job = this.#options.job?.();
    return job && [job.id, job.done];
  }

  #update() {
    const { parent, job, load, oneAtATime } = this.#options;
    if (this.isResting) this.#request = null;
    if (this.isResting || (oneAtATime && this.isLoading)) return;
    const args = this.#wanted();
    if (!isSame(args, this.#request?.args) || this.#request?.above !== parent?.reply) this.#request = null;
    if (args && parent?.isLoading) return;
    if (!this.#request) return this.#start(args, load);

    const { endedAt, progress } = this.#request;
    if (!args || !endedAt || isSame(progress, this.#progress())) return;
    const wait = job?.()?.done === job?.()?.total ? 0 : endedAt + JOB_PAUSE_MS - Date.now();
    clearTimeout(this.#timer);
    if (wait > 0) this.#timer = setTimeout(updateSoon, wait);
    else this.#start(args, load);
  }

  /** @type {(args: Args | null, load: (args: Args) => Promise<Reply>) => void} */
  #start(args, load) {
    this.#request = { args, above: this.#options.parent?.reply, progress: this.#progress() };
    const request = this.#request;
    request.ended = reporting(async () => {
      const [outcome] = await Promise.allSettled([(async () => args && load(args))()]);
      if (this.#request !== request) return;
      const error = outcome.status === "rejected" ? outcome.reason : null;
      if (outcome.status === "fulfilled") this.reply = outcome.value;
      // The old reply is to other arguments, and must not be shown for these.
      else if (!isSame(args, this.args)) this.reply = null;
      this.args = args;
      this.refusal = error instanceof Refusal ? error.message : "";
      request.endedAt = Date.now();
      updateSoon();
      this.#options.draw?.();
      if (error && !(this.refusal && this.#options.quiet)) throw error;
    })();
  }
}
