// Sends actions to the server. If the server has lost something that an action needs, it is sent again from the store.
// A static site has no server, so there the replies are looked up in files.
import { fill, h } from "../../semie/view/static/dom.js";
import { count, shortModel } from "../../semie/view/static/text.js";
import { howToRun } from "../site/live.js";
import { lookUp, site } from "../site/replies.js";
import { errorBar, Refusal, Stopped, showError } from "./errors.js";
import { connect } from "./gradio.js";
import { newId, view, work } from "./store.js";

const SLOW_MS = 700;
/**
 * How long a stop waits before it interrupts a slice. Most slices end within this time, and their results are then
 * kept.
 */
const GRACE_MS = 300;
/** @type {Partial<Record<Work["kind"], keyof Replies>>} */
const RESTORED_BY = {
  run: "runs.restore",
  samples: "questions.restore",
  results: "benchmarks.restore",
  benchmark: "bench_run.restore",
};

const server = site ? null : connect();
/** @type {Map<string, string | undefined>} maps the ticket of each request under way to its job's id */
const underWay = new Map();

export const form = /** @type {FormSpec} */ ((site ?? server)?.form);
export const status = h(".s-status", { role: "status" }, site && ["Recordings only.", howToRun()]);

/**
 * Runs an action and returns its result. If the server says that it has lost an item of Your work, it sends that item
 * again and retries.
 * @type {typeof lookUp}
 */
async function send(action, args) {
  if (!server) return lookUp(action, args);
  const restored = new Set();
  while (true) {
    const ticket = newId();
    underWay.set(ticket, /** @type {{job?: Work} | undefined} */ (args)?.job?.id);
    const reply = await server.call(action, args, ticket).finally(() => underWay.delete(ticket));
    if ("result" in reply) {
      if (reply.warnings) showError(reply.warnings.join(" "));
      return reply.result;
    }
    if ("stopped" in reply) throw new Stopped();
    const { lost = "" } = reply;
    const kind = !restored.has(lost) && work.find(lost)?.kind;
    const restore = kind && RESTORED_BY[/** @type {Work["kind"]} */ (kind)];
    if (!restore) throw new Refusal(reply.error);
    restored.add(lost);
    await send(restore, { key: lost, pieces: await work.pieces(lost) });
  }
}

/**
 * Runs an action. If the answer is slow, the status bar says what the server is doing.
 * @type {typeof send}
 */
export async function ask(action, args) {
  let answered = false;
  const watch = async () => {
    const state = !answered && (await send("shell.status").catch(() => null));
    if (answered || !state) return;
    showStatus(state, true);
    setTimeout(watch, SLOW_MS);
  };
  setTimeout(watch, SLOW_MS);
  try {
    return await send(action, args);
  } finally {
    answered = true;
    if (status.dataset.busy || form.lends_key) refreshStatus();
  }
}

/**
 * Tells the server to stop this job's current slice, if it does not end by itself soon. The server keeps what it has
 * done.
 * @param {string} job
 */
export function interrupt(job) {
  const asked = [...underWay.keys()].filter((ticket) => underWay.get(ticket) === job);
  setTimeout(() => {
    const tickets = asked.filter((ticket) => underWay.has(ticket));
    if (tickets.length) send("shell.stop", { tickets }).catch(() => {});
  }, GRACE_MS);
}

const refreshStatus = () =>
  send("shell.status").then(
    (state) => showStatus(state, false),
    () => {},
  );

/** @type {(state: ServerStatus, asking: boolean) => void} */
function showStatus({ model, dtype, activity, progress, others, requests_left: requestsLeft }, asking) {
  const queue = asking && others > 0 && `Sharing the model with ${count(others, "other visitor")}`;
  const ready = `${shortModel(model)} is ready${dtype ? `, in ${dtype}` : ""}`;
  status.dataset.busy = asking || activity ? "yes" : "";
  fill(
    status,
    activity || queue || (model ? ready : "No model loaded; recorded runs still work"),
    requestsLeft != null && ` · ${count(requestsLeft, "request")} left this hour`,
    progress != null && h("progress", { value: progress }),
  );
}

/**
 * Asks the server to load its models. Call it after the first picture is drawn, so that importing torch does not delay
 * that.
 */
export async function warmUp() {
  if (site) return;
  try {
    view.set("default model", await ask("shell.warm_up"));
  } catch (error) {
    status.title = String(/** @type {Error} */ (error).message);
    if (errorBar.hidden) showError(`The models did not load. ${status.title} Recorded runs still work.`);
  }
  await refreshStatus();
}
