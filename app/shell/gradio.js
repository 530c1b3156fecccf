// How a request reaches the server: through the one server function of a Gradio component.
import { Refusal } from "./errors.js";
import { visitor } from "./store.js";

/** @typedef {{result: never, warnings?: string[]} | {stopped: true} | {error: string, lost?: string}} Reply */

/** Returns the form's description that came with the page, and the function that calls an action on the server. */
export function connect() {
  const { root, api_prefix: prefix, components } = window.gradio_config;
  const [shell] = components.filter((component) => component.props.server_fns?.includes("call"));
  const address = `${root}${prefix}/component_server/`;

  /** @type {(action: string, args?: object, ticket?: string) => string} */
  function request(action, args = {}, ticket = "") {
    const data = { visitor, action, args, ticket };
    return JSON.stringify({ data, fn_name: "call", session_hash: "semie", component_id: shell.id });
  }

  /** @type {(action: string, args?: object, ticket?: string) => Promise<Reply>} */
  async function call(action, args, ticket) {
    const [headers, body] = [{ "Content-Type": "application/json" }, request(action, args, ticket)];
    const response = await fetch(address, { method: "POST", headers, body }).catch(() => null);
    if (response?.status === 401)
      throw new Refusal("The server has restarted. Reload the page and log in again; your work is kept.");
    const reply = response?.ok && (await response.json().catch(() => null));
    if (!reply) throw new Refusal("The server does not answer. Is it still running?");
    return reply;
  }

  // Tells the server that the visitor has left. It uses a beacon, since an ordinary request is cancelled with its page.
  addEventListener("pagehide", () =>
    navigator.sendBeacon(address, new Blob([request("shell.leave")], { type: "application/json" })),
  );
  return { form: /** @type {FormSpec} */ (JSON.parse(shell.props.value ?? "")), call };
}
