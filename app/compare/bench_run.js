// Racing the decoders on a set of problems. The browser keeps the rows.
import { choice, field, h } from "../../semie/view/static/dom.js";
import { count, shortModel } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { asPasted, draft, formRow, setDraft, submitButton, tickBoxes } from "../shell/fields.js";
import { startJob } from "../shell/jobs.js";
import { ask, form } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { view } from "../shell/store.js";
import { decoders } from "./decoders.js";

/** @param {string[]} datasets */
export function raceForm(datasets) {
  const dataset = () => String(view.get("draft bench data") ?? datasets[0]);
  const pasted = draft("problems", "textarea.s-grow", {
    rows: 2,
    "aria-label": "Your problems, one a line",
    placeholder: "Your problems, one a line:  What is 7 times 8? | 56\nLeave it empty for built-in word problems.",
  });
  const budgets = tickBoxes("bench budget", "Budgets G", [3, 5, 7], [3]);
  const problems = draft("bench count", "input.s-number", { type: "number", min: 1 }, 10);
  const path = draft("bench file", "input", { size: 26, placeholder: "Leave empty to download it" });

  const submit = once(async () => {
    const own = pasted.value.trim() && (await asPasted("Your problems", pasted.value));
    const file = dataset() !== datasets[0] && path.value.trim();
    const asked = { decoders: decoders.values(), budgets: budgets.values(), count: problems.valueAsNumber };
    const title = own
      ? `Your problems: ${pasted.value.trim().slice(0, 60)}`
      : `${count(asked.count, "problem")} of ${dataset()}`;
    const data = !form.shared && { dataset: dataset() + (file ? `=${file}` : "") };
    const args = { form: chosenSettings(), ...asked, pasted: own || null, ...data };
    const { id, total, piece, model, seed } = await ask("bench_run.start", args);
    startJob({ kind: "benchmark", id, title, total, source: id, about: `${shortModel(model)} · seed ${seed}` }, piece);
    view.set("bench source", id);
  });

  const otherData = h(
    ".s-bar",
    choice("Data set", datasets, dataset(), (name) => setDraft("bench data", name)),
    field("The data set's file on the server", path),
  );
  return h(
    ".s-stack",
    formRow(submit, pasted, field("Built-in problems", problems), budgets.element, submitButton("Race on this set")),
    !form.shared && h("details", h("summary", "Other data sets"), otherData),
    h(
      "p.s-muted",
      "Every decoder solves every problem, within its budget, and this browser keeps the results. ",
      "For a large run, an ablation or a folder of results, use semie bench.",
    ),
  );
}
