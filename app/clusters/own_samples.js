// Brings a visitor's own samples into the debugger.
import { button, h, link } from "../../semie/view/static/dom.js";
import { brief } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { asPasted, draft, tableButton } from "../shell/fields.js";
import { openCase, showTab } from "../shell/navigation.js";
import { startSet } from "../shell/sets.js";
import { liveForm } from "../site/live.js";

export function ownSamplesPanel() {
  const lines = draft("samples", "textarea", {
    rows: 4,
    "aria-label": "Samples, one a line",
    placeholder: "Paris\nIt is Paris.\nLyon",
  });
  const question = draft("samples question", "input", {
    "aria-label": "Their question",
    placeholder: "Their question, which helps the judge (optional)",
  });

  /** @type {(file: Upload, title: string, asked: string) => Promise<void>} */
  const open = async (file, title, asked) =>
    openCase({ subject: await startSet({ file, question: asked }, title, true), index: 0 });
  const cluster = once(async () => {
    const title = `Your lines: ${brief(question.value.trim() || lines.value.trim(), 80)}`;
    await open(await asPasted("Your lines", lines.value), title, question.value);
  });

  const form = h(
    ".s-stack.s-own-samples",
    h("p", "Paste several answers to one question, one a line, or upload a file of them."),
    question,
    lines,
    h(
      ".s-bar",
      button("Cluster these lines", cluster),
      tableButton("Upload samples", (file) => open(file, file.name, "")),
      link("Or let the model write the answers, in Questions", () => showTab("questions")),
    ),
  );
  return h("details.s-panel.s-tool", h("summary", "Your own samples"), liveForm("Clustering your own samples", form));
}
