// Compare, on many problems: the layout, and the row that chooses the results. The bench_*.js files draw the parts.
import { button, choice, download, field, fill, h } from "../../semie/view/static/dom.js";
import { once } from "../shell/errors.js";
import { draft, fold, formRow, submitButton, tableButton } from "../shell/fields.js";
import { pointsTable } from "../shell/frontier.js";
import { progressBar, stateOf } from "../shell/jobs.js";
import { whenChanged } from "../shell/panel.js";
import { ask, form } from "../shell/server.js";
import { now, view, work } from "../shell/store.js";
import { site } from "../site/replies.js";
import * as ablations from "./bench_ablations.js";
import * as best from "./bench_best.js";
import * as plot from "./bench_plot.js";
import * as problems from "./bench_problems.js";
import { raceForm } from "./bench_run.js";
import { folderName } from "./names.js";
import { chooseSource, jobOnShow, ownSources, plotOnShow, RECORDED, results } from "./results.js";
import { storedRace } from "./stored_race.js";

const [picker, empty, points] = [h("span"), h("div"), h(".s-panel.s-stack", { hidden: true })];
const progress = progressBar();

const saveCsv = once(async () => {
  const text = await ask("benchmarks.csv", { sources: results.reply?.sources });
  download("semie-benchmarks.csv", text, "text/csv");
});
const save = button("Save CSV", saveCsv, { class: "s-button s-quiet" });

const path = draft("bench path", "input", { size: 40, placeholder: "results/gsm8k", required: true });
const openPath = once(() => chooseSource(path.value.trim(), closeDrawers));

/** @param {Upload} file */
async function upload(file) {
  const id = await ask("benchmarks.upload", { file });
  work.addPiece(id, { first: 0, text: JSON.stringify(file) });
  work.put({ kind: "results", id, made: now(), title: file.name });
  view.set("bench source", id);
}

const [raceDrawer, openDrawer] = ["Race on a set…", "Open results…"].map((label) => {
  const element = h(".s-panel.s-stack", { hidden: true });
  const onclick = () => {
    const isOpening = Boolean(element.hidden);
    closeDrawers();
    element.hidden = !isOpening;
    toggle.ariaPressed = String(isOpening);
    /** @type {HTMLElement | null} */ (element.querySelector("textarea, input:not([hidden]), select"))?.focus();
  };
  /** @type {HTMLButtonElement} */
  const toggle = button(label, onclick, { class: "s-button s-quiet", "aria-pressed": "false" });
  return { element, toggle };
});

function closeDrawers() {
  for (const { element, toggle } of [raceDrawer, openDrawer]) {
    if (element.contains(document.activeElement)) toggle.focus();
    [element.hidden, toggle.ariaPressed] = [true, "false"];
  }
}

/** @type {(race: HTMLElement, settings: import("../../semie/view/static/dom.js").Child) => HTMLElement} */
export function benchmarksPanel(race, settings) {
  fill(
    openDrawer.element,
    h(
      ".s-bar",
      tableButton("Upload a table of results", upload),
      !form.shared && formRow(openPath, field("Folder on the server", path), submitButton("Open")),
    ),
    h("p.s-muted", "What semie bench wrote, or a table of result rows from another harness."),
  );
  whenChanged(
    () => [results.reply?.catalogue.datasets],
    () => fill(raceDrawer.element, results.reply && raceForm(results.reply.catalogue.datasets)),
  );
  whenChanged(
    () => [jobOnShow(), stateOf(jobOnShow()?.id)],
    () => progress.update(jobOnShow(), jobOnShow()?.about),
  );
  view.watch("bench source", closeDrawers);
  whenChanged(() => [sourceOptions(), view.get("bench source")], drawPicker);
  whenChanged(() => [results.reply, results.refusal, plotOnShow(), view.get("draft p best")], draw);

  const bar = h(".s-bar", picker, h(".s-spacer"), !site && [raceDrawer.toggle, openDrawer.toggle], save);
  const own = [settings, bar, raceDrawer.element, openDrawer.element];
  const more = [points, best.element, ablations.element];
  return h(
    ".s-stack",
    h(
      ".s-stack.s-bench",
      progress.element,
      empty,
      plot.element,
      problems.element,
      fold("results", "Decoders and settings, your own problems, and other results", own),
      fold("tables", "The figures behind the plot, and the paper's ablations", more),
    ),
    race,
  );
}

const sourceOptions = () => [
  [RECORDED, "The results that come with the app"],
  ...ownSources().map((source) => [source, folderName(source)]),
];

function drawPicker() {
  // The picker is drawn again after the choice, so that a folder that cannot be read does not stay selected.
  const choose = (/** @type {string} */ source) => chooseSource(source).then(drawPicker);
  fill(
    picker,
    ownSources().length > 0 && choice("Results", sourceOptions(), view.get("bench source") ?? RECORDED, choose),
  );
}

function draw() {
  const panel = plotOnShow();
  const stored = work.get("problems", results.reply?.source);
  points.hidden = best.element.hidden = !panel;
  ablations.element.hidden = !results.reply;
  save.disabled = !results.reply?.shown.panels.length;
  fill(empty, stored ? storedRace(stored) : !panel && h("p.s-panel", whyNoPlot()));
  if (!results.reply) return;
  const { shown, catalogue } = results.reply;
  ablations.draw(shown, catalogue.reported, panel);
  if (!panel) return;
  best.draw(shown, panel, catalogue);
  fill(
    points,
    h("strong", "The plot as a table, averaged over the problems"),
    pointsTable(panel.points, (point, name) => problems.linkTo(panel, point, name)),
    h(
      "p.s-muted",
      "An answer has at most T tokens, and budget G allows a run G·T. ",
      "Generated tokens count every token of every sample, as the paper does. In computed tokens, a shared beginning counts once. ",
      "Runs are batched together, so seconds are a run's part of the batch's time, plus its judge's time.",
    ),
    ablations.missesTable(panel.points),
  );
}

function whyNoPlot() {
  if (!results.reply) return results.refusal ? "The results could not be loaded." : "Loading the results…";
  const { source, shown } = results.reply;
  if (shown.panels.length)
    return "Every run in these results has changed settings, so they are listed under Variants and not plotted here.";
  if (source !== RECORDED)
    return "No run has finished yet. Short runs finish first, so the first results will look too cheap.";
  return "This installation has no results. Run the decoders on a set of problems, or open a results file.";
}
