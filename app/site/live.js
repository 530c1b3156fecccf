// Marks the controls that need the running app. On a static site they say so; with a server they are left unchanged.
import { button, h, link } from "../../semie/view/static/dom.js";
import { canAsk, site } from "./replies.js";

const dialog = /** @type {HTMLDialogElement} */ (
  h(
    "dialog.s-panel.s-work.s-how",
    { "aria-label": "Run it yourself" },
    h(
      ".s-stack",
      h(
        ".s-bar.s-spread",
        h("h3", "Run it yourself"),
        button("Close", () => dialog.close()),
      ),
      h(
        "p",
        "This site replays real runs, and has no model behind it. Your own prompts, files and corrections need ",
        "SEMIE Explorer running on your computer. A laptop will do.",
      ),
      h("p", "Get its source from whoever shared this site. In that folder, with Python 3.11 or newer, run:"),
      h("pre.s-quote", "python3 start.py"),
      h("p.s-muted", "That installs it, downloads the models (1.3 GB), and serves this page at http://127.0.0.1:7860."),
    ),
  )
);
dialog.onclick = (event) => event.target === dialog && dialog.close();
if (site) document.body.append(h(".semie", dialog));

export const howToRun = () => link("Run it yourself", () => dialog.showModal());

/**
 * Marks a control, or an element that holds several, as needing the server, and returns it. On a site it is dimmed, and
 * using it opens a dialog on how to run the app.
 * @type {<Control extends HTMLElement>(control: Control) => Control}
 */
export function live(control) {
  if (!site) return control;
  control.classList.add("s-needs-app");
  control.title = "Needs the installed app";
  const explain = (/** @type {Event} */ event) => {
    if (
      event instanceof KeyboardEvent &&
      (event.key.match(/^(Tab|Shift|Escape|F\d+)$/) || event.ctrlKey || event.metaKey)
    )
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // Mousedown is blocked only to keep a list from opening. The click that follows opens the dialog.
    if (event.type !== "mousedown") dialog.showModal();
  };
  for (const type of ["mousedown", "click", "keydown"]) control.addEventListener(type, explain, true);
  return control;
}

/**
 * Marks a control like `live`, but only if the site holds no reply to this request. An option is disabled instead.
 * @type {<Control extends HTMLElement>(control: Control, ...request: Parameters<typeof canAsk>) => Control}
 */
export function liveUnlessHeld(control, action, args) {
  const mark = () => (control instanceof HTMLOptionElement ? control.setAttribute("disabled", "") : live(control));
  // If the site cannot be read, using the control will say so.
  canAsk(action, args).then(
    (held) => held || mark(),
    () => {},
  );
  return control;
}

/**
 * Returns the form, or on a site a line that says that it needs the installed app.
 * @type {(doing: string, form: HTMLElement) => HTMLElement}
 */
export const liveForm = (doing, form) =>
  site ? h("p.s-muted.s-instead", `${doing} needs the installed app. `, howToRun()) : form;
