// Going on with a run needs the model that made it. If that means a download, the visitor is asked first.
import { button, h } from "../../semie/view/static/dom.js";
import { Stopped } from "./errors.js";
import { ask } from "./server.js";

/**
 * Resolves at once if the server has this run's model. Otherwise it asks, and throws `Stopped` if the visitor declines.
 * @param {string} run
 */
export async function agreeToDownload(run) {
  const model = await ask("runs.model_to_download", { run });
  if (!model) return;
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog.s-panel.s-work", { "aria-label": "Download the model?" }));
  dialog.append(
    h(
      ".s-stack",
      h("h3", "Download the model?"),
      h("p", "This run was made with ", h("b", model), ", and only that model can go on with it."),
      h("p.s-muted", "It is not on the server yet. A model takes about 2 GB of disk for each billion parameters."),
      h(
        ".s-bar",
        button("Cancel", () => dialog.close()),
        button("Download and go on", () => dialog.close("agreed"), { class: "s-button s-primary" }),
      ),
    ),
  );
  const frame = document.body.appendChild(h(".semie", dialog));
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed));
  frame.remove();
  if (dialog.returnValue !== "agreed") throw new Stopped();
}
