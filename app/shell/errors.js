// The one place where a mistake is shown, and the wrappers that every action of the visitor goes through.
import { button, fill, h } from "../../semie/view/static/dom.js";

/** A mistake that the visitor can mend. Any other error is a bug, and goes to the console. */
export class Refusal extends Error {}

/** The visitor stopped a request before it had anything to show. */
export class Stopped extends Error {}

export const errorBar = h(".s-error", { role: "alert", hidden: true });

/** @param {string} message */
export function showError(message) {
  errorBar.hidden = !message;
  fill(errorBar, message && [h("span", message), button("Dismiss", () => showError(""))]);
}

/**
 * Wraps work that nobody asked for just now: it shows its own error, and leaves an earlier one on screen.
 * @type {<Arguments extends unknown[]>(work: (...args: Arguments) => unknown) => (...args: Arguments) => Promise<void>}
 */
export const reporting =
  (work) =>
  async (...args) => {
    try {
      await work(...args);
    } catch (error) {
      if (error instanceof Stopped) return;
      if (!(error instanceof Refusal)) throw error;
      showError(error.message);
    }
  };

/**
 * Wraps a visitor's action: it clears the last error, and shows its own.
 * @type {typeof reporting}
 */
export const attempt =
  (work) =>
  (...args) => {
    showError("");
    return reporting(work)(...args);
  };

// A quick server is done before the second click of a double click, which then lands on whatever is there by now.
let firstClickStartedWork = false;
addEventListener(
  "click",
  (event) => {
    firstClickStartedWork &&= event.detail > 1;
    if (!firstClickStartedWork) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

/**
 * Like `attempt`, for an action that makes something: it cannot be started again while it runs, or by a double click.
 * @type {typeof reporting}
 */
export function once(work) {
  let running = false;
  return async (...args) => {
    if (running) return;
    running = true;
    firstClickStartedWork = true;
    await attempt(work)(...args).finally(() => {
      running = false;
    });
  };
}
