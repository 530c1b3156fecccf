// The line to the server. Whatever the server has lost, it is sent again from the store.
import { fill, h } from "../../semie/view/static/dom.js";
import { shortModel } from "../../semie/view/static/text.js";
import { Refusal } from "./errors.js";
import { view, work } from "./store.js";

const SLOW_MS = 700;
/** @type {Partial<Record<Work["kind"], keyof Replies>>} */
const RESTORED_BY = { run: "runs.restore", samples: "questions.restore", results: "benchmarks.restore" };

const { root, api_prefix: prefix, components } = window.gradio_config;
const [shell] = components.filter((component) => component.props.server_fns?.includes("call"));
const address = `${root}${prefix}/component_server/`;

/** @type {FormSpec} */
export const form = JSON.parse(shell.props.value ?? "");
export const status = h(".s-status", { role: "status" });

/** @type {(action: string, args?: object) => string} */
function request(action, args = {}) {
  const data = { visitor: view.get("visitor"), action, args };
  return JSON.stringify({ data, fn_name: "call", session_hash: "semie", component_id: shell.id });
}

/** @type {<Action extends keyof Replies>(action: Action, args?: object) => Promise<Replies[Action]>} */
async function send(action, args) {
  const restored = new Set();
  while (true) {
    const body = request(action, args);
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(address, { method: "POST", headers, body }).catch(() => null);
    if (response?.status === 401)
      throw new Refusal("The server has restarted. Reload the page and log in again; your work is kept.");
    const reply = response?.ok && (await response.json().catch(() => null));
    if (!reply) throw new Refusal("The server does not answer. Is it still running?");
    if ("result" in reply) return reply.result;
    const kind = reply.lost && !restored.has(reply.lost) && work.find(reply.lost)?.kind;
    const restore = kind && RESTORED_BY[/** @type {Work["kind"]} */ (kind)];
    if (!restore) throw new Refusal(reply.error);
    restored.add(reply.lost);
    await send(restore, { key: reply.lost, pieces: await work.pieces(reply.lost) });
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
    if (status.dataset.busy) refreshStatus();
  }
}

const refreshStatus = () =>
  send("shell.status").then(
    (state) => showStatus(state, false),
    () => {},
  );

/** @type {(state: ServerStatus, asking: boolean) => void} */
function showStatus({ model, activity, progress, waiting }, asking) {
  const queue = asking && waiting > 0 && `Taking turns at the model: ${waiting} waiting`;
  status.dataset.busy = asking || activity ? "yes" : "";
  fill(
    status,
    activity || queue || (model ? `${shortModel(model)} is ready` : "No model loaded; recorded runs still work"),
    progress != null && h("progress", { value: progress }),
  );
}

/** Asked for once the first picture is drawn, so that importing torch never delays it. */
export async function warmUp() {
  try {
    view.set("default model", await ask("shell.warm_up"));
  } catch (error) {
    status.title = String(/** @type {Error} */ (error).message);
  }
  await refreshStatus();
}

// An ordinary request would be cancelled with the page.
addEventListener("pagehide", () =>
  navigator.sendBeacon(address, new Blob([request("shell.leave")], { type: "application/json" })),
);
