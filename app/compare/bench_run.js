// Racing the decoders on a set of problems, and going on with a folder.
import { choice, field, h } from "../../semie/view/static/dom.js";
import { count, shortModel } from "../../semie/view/static/text.js";
import { once, showError } from "../shell/errors.js";
import { asPasted, draft, formRow, setDraft, submitButton, tickBoxes } from "../shell/fields.js";
import { startJob } from "../shell/jobs.js";
import { ask, form } from "../shell/server.js";
import { chosenSettings, seedAndLength } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { decoders } from "./decoders.js";

const KINDS = [
  ["", "Decoders"],
  ["judges", "SEMIE's judges (Table 4)"],
  ["rollouts", "SEMIE's m × L (Table 5)"],
];

const begin = once(
  async (
    /** @type {"bench_run.start" | "bench_run.resume"} */ action,
    /** @type {object} */ args,
    /** @type {string} */ title,
  ) => {
    const { id, total, piece, source, model, seed, note } = await ask(action, args);
    for (const earlier of work.ofKind("benchmark")) if (earlier.source === source) work.remove(earlier.id);
    startJob({ kind: "benchmark", id, title, total, source, about: `${shortModel(model)} · seed ${seed}` }, piece);
    view.set("bench source", source);
    showError(note);
  },
);

/** @param {string[]} datasets */
export function raceForm(datasets) {
  const dataset = () => String(view.get("draft bench data") ?? datasets[0]);
  const ablation = () => String(view.get("draft bench kind") ?? "");
  const pasted = draft("problems", "textarea.s-grow", {
    rows: 2,
    "aria-label": "Your problems, one a line",
    placeholder: "Your problems, one a line:  What is 7 times 8? | 56\nLeave it empty for built-in word problems.",
  });
  const budgets = tickBoxes("bench budget", "Budgets G", [3, 5, 7], [3]);
  const problems = draft("bench count", "input.s-number", { type: "number", min: 1 }, 10);
  const path = draft("bench file", "input", { size: 26, placeholder: "empty: fetch it from the hub" });
  const folder = draft("bench folder", "input", { size: 22, placeholder: "empty: in this browser" });

  async function submit() {
    const own = pasted.value.trim() && (await asPasted("Your problems", pasted.value));
    const file = dataset() !== datasets[0] && path.value.trim();
    const onServer = {
      dataset: dataset() + (file ? `=${file}` : ""),
      folder: folder.value,
      ablation: ablation() || null,
    };
    const asked = { decoders: decoders.values(), budgets: budgets.values(), count: problems.valueAsNumber };
    const title = own
      ? `Your problems: ${pasted.value.trim().slice(0, 60)}`
      : `${count(asked.count, "problem")} of ${dataset()}`;
    const args = { form: chosenSettings(), ...asked, pasted: own || null, ...(!form.shared && onServer) };
    await begin("bench_run.start", args, (!form.shared && folder.value.trim()) || title);
  }

  const more = h(
    ".s-bar",
    choice("Data set", datasets, dataset(), (name) => setDraft("bench data", name)),
    field("Its file on the server", path),
    choice("Vary", KINDS, ablation(), (kind) => setDraft("bench kind", kind)),
    field("Save in the folder", folder),
  );
  return h(
    ".s-stack",
    formRow(submit, pasted, field("Built-in problems", problems), budgets.element, submitButton("Race on this set")),
    !form.shared && h("details", h("summary", "Other data sets, ablations, and a folder to save in"), more),
    h("p.s-muted", "Every decoder solves every problem, within its budget. For large runs, use semie bench."),
  );
}

/** @type {(folder: string, about: FolderAbout) => HTMLElement | null} */
export function resumeForm(folder, { plan, request }) {
  if (!plan || !request) return null;
  const attributes = { type: "number", min: 1, value: request.limit ?? 100, required: true };
  const problems = /** @type {HTMLInputElement} */ (h("input.s-number", attributes));
  const own = [shortModel(plan.model), ...seedAndLength(plan.settings)].join(" · ");
  return formRow(
    () => begin("bench_run.resume", { folder, count: problems.valueAsNumber }, folder),
    h("span", `Or go on with ${folder}, using its own settings (${own}).`),
    field("Problems in all", problems),
    h("button.s-button", { type: "submit" }, "Resume this folder"),
  );
}
