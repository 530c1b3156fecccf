// The error bar, and the wrappers that show an action's errors in it.
import { button, fill, h } from "../../semie/view/static/dom.js";

/** A mistake that the visitor can mend. Any other error is a bug, and goes to the console. */
export class Refusal extends Error {}

/** Thrown when the visitor stops a request before it has a result. It is not shown as an error. */
export class Stopped extends Error {}

export const errorBar = h(".s-error", { role: "alert", hidden: true });

/** @param {string} message */
export function showError(message) {
  errorBar.hidden = !message;
  fill(errorBar, message && [h("span", message), button("Dismiss", () => showError(""))]);
}

/**
 * Wraps a function so that a `Refusal` that it throws is shown in the error bar. An earlier error is not cleared first,
 * so this suits work that runs in the background.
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
 * Wraps an action of the visitor's so that it clears the error bar first, and shows there any `Refusal` that it throws.
 * @type {typeof reporting}
 */
export const attempt =
  (work) =>
  (...args) => {
    showError("");
    return reporting(work)(...args);
  };

// Ignores the second click of a double click if the first one started work. A quick server can finish between the two,
// and the second click would then land on whatever has been drawn in the button's place.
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
