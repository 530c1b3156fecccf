// Benchmarks: starting, stopping and resuming a small run.
import { choice, field, h } from "../../semie/view/static/dom.js";
import { shortModel } from "../../semie/view/static/text.js";
import { once, reporting } from "../shell/errors.js";
import { draft, formRow, setDraft, submitButton, tickBoxes } from "../shell/fields.js";
import { decoderOptions } from "../shell/frontier.js";
import { Pump, progressBar } from "../shell/pump.js";
import { ask, form } from "../shell/server.js";
import { chosenSettings, seedAndLength, settingsLine } from "../shell/settings.js";
import { view } from "../shell/store.js";

const REDRAW_MS = 2000; // a report takes far longer than a turn's bookkeeping
const KINDS = [
  ["", "Decoders"],
  ["judges", "SEMIE's judges (Table 4)"],
  ["rollouts", "SEMIE's m × L (Table 5)"],
];

/**
 * @typedef {(action: "bench_run.start" | "bench_run.resume", args: object) => Promise<void>} Begin
 * @param {{onStart: (folder: string) => unknown, onRows: (folder: string) => unknown}} tab
 */
export function benchRunner({ onStart, onRows }) {
  const pump = new Pump("bench_run.advance", drawProgress);
  const progress = progressBar(pump, run);
  progress.element.classList.add("s-bench-progress");
  /** @type {ReturnType<typeof newRunForm> | undefined} */
  let newRun;

  /** @type {Begin} */
  const begin = once(async (action, args) => {
    await pump.stop();
    const standing = await ask(action, args);
    view.set("bench run", standing);
    reporting(run)(); // not waited for, so that another benchmark can take its place
    await onStart(standing.source);
  });

  function run() {
    let drawn = { at: 0, done: view.get("bench run")?.done ?? 0 };
    return pump.run(async () => {
      const before = view.get("bench run");
      const news = await ask("bench_run.advance", { folder: before?.source, count: before?.count });
      const last = news.done === news.total || pump.state === "stopping";
      if (news.done > drawn.done && (last || Date.now() > drawn.at + REDRAW_MS)) {
        await onRows(news.source);
        drawn = { at: Date.now(), done: news.done };
      }
      view.set("bench run", news);
      return news.done < news.total;
    });
  }

  function drawProgress() {
    const standing = view.get("bench run");
    if (!standing) return;
    const { model, seed, length, source } = standing;
    progress.update(standing, "runs", `${shortModel(model)} · seed ${seed} · T = ${length} · ${source}`);
  }

  /**
   * @param {Catalogue} catalogue
   * @param {string[]} taken the folders that exist
   * @param {string} source the one on show
   * @param {FolderAbout | undefined} about
   */
  function forms(catalogue, taken, source, about) {
    newRun ??= newRunForm(catalogue, begin);
    let serial = 1;
    while (taken.includes(`results/run-${serial}`)) serial++;
    const { element, folder } = newRun;
    if (!folder.value || taken.includes(folder.value)) setDraft("bench folder", `results/run-${serial}`);
    return [element, about && resumeForm(source, about, begin)];
  }

  view.watch("bench run", drawProgress);
  drawProgress();
  return { progress: progress.element, forms };
}

/**
 * @param {Catalogue} catalogue
 * @param {Begin} begin
 */
function newRunForm({ datasets }, begin) {
  const dataset = () => String(view.get("draft bench data") ?? datasets[0]);
  const ablation = () => String(view.get("draft bench kind") ?? "");
  const decoders = tickBoxes("bench decoder", "Decoders", decoderOptions(), form.usual);
  const budgets = tickBoxes(
    "bench budget",
    "Budgets G",
    [3, 5, 7].map((budget) => [budget, String(budget)]),
    [3],
  );
  const count = draft("bench count", "input.s-number", { type: "number", min: 1, required: true }, 10);
  const folder = draft("bench folder", "input", { size: 18, required: true });
  const path = draft("bench file", "input", { size: 26 });
  const pathField = field("File on the server", path);

  const showWhatApplies = () => {
    pathField.hidden = dataset() === datasets[0];
    path.placeholder = dataset() === "custom" ? "questions.csv" : "empty: fetch it from the hub";
    decoders.element.hidden = Boolean(ablation());
  };
  view.watch("draft bench data", showWhatApplies);
  view.watch("draft bench kind", showWhatApplies);
  showWhatApplies();

  const submit = () => {
    const file = !pathField.hidden && path.value.trim();
    begin("bench_run.start", {
      form: chosenSettings(),
      folder: folder.value,
      dataset: dataset() + (file ? `=${file}` : ""),
      count: count.valueAsNumber,
      decoders: decoders.values(),
      budgets: budgets.values(),
      ablation: ablation() || null,
    });
  };
  const element = h(
    ".s-stack",
    formRow(
      submit,
      choice("Data set", datasets, dataset(), (name) => setDraft("bench data", name)),
      pathField,
      field("Problems", count),
      choice("Vary", KINDS, ablation(), (kind) => setDraft("bench kind", kind)),
      decoders.element,
      budgets.element,
      field("Save in", folder),
      submitButton("Start"),
    ),
    settingsLine({ details: (chosen) => [...seedAndLength(chosen), `judge ${chosen.judge}`] }),
    h("p.s-muted", "It runs while this page is open, and every finished run is kept. For large runs, use semie bench."),
  );
  return { element, folder };
}

/** @type {(folder: string, about: FolderAbout, begin: Begin) => HTMLElement | null} */
function resumeForm(folder, { plan, request }, begin) {
  if (!plan || !request) return null;
  const attributes = { type: "number", min: 1, value: request.limit ?? 100, required: true };
  const count = /** @type {HTMLInputElement} */ (h("input.s-number", attributes));
  const own = [shortModel(plan.model), ...seedAndLength(plan.settings)].join(" · ");
  return formRow(
    () => begin("bench_run.resume", { folder, count: count.valueAsNumber }),
    h("span", `Or go on with ${folder}, using its own settings (${own}).`),
    field("Problems in all", count),
    h("button.s-button", { type: "submit" }, "Resume this folder"),
  );
}
