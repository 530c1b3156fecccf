// Compare, on many problems: which results are on show, and the main plot. The bench_*.js files draw its other parts.
import { button, choice, download, field, fill, h } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { number, percent } from "../../semie/view/static/text.js";
import { attempt, once, reporting } from "../shell/errors.js";
import { draft, fold, formRow, submitButton, tableButton } from "../shell/fields.js";
import { drawFrontier, pointsTable } from "../shell/frontier.js";
import { progressBar, stateOf } from "../shell/jobs.js";
import { whenShown } from "../shell/navigation.js";
import { ask, form } from "../shell/server.js";
import { now, view, work } from "../shell/store.js";
import { site } from "../site/replies.js";
import * as ablations from "./bench_ablations.js";
import * as best from "./bench_best.js";
import { changesForm } from "./bench_changes.js";
import * as problems from "./bench_problems.js";
import { raceForm, resumeForm } from "./bench_run.js";
import { describe, folderName, plotName, pointName } from "./names.js";
import { storedRace } from "./stored_race.js";

const RECORDED = ""; // in place of a source: all the folders that come with the package
const REDRAW_MS = 2000; // a report takes far longer than a slice's bookkeeping
const COSTS = {
  mean_tokens: "generated tokens",
  mean_computed_tokens: "computed tokens",
  mean_seconds: "seconds, with the judge's",
};

/** @type {Catalogue} */
let catalogue;
/** @type {BenchView | null} */
let shown = null;
let source = RECORDED;
/** @type {[string, string][]} the pairs of folders that share a run */
let comparable = [];
/** @type {keyof typeof drawers | null} */
let drawer = null;
let requests = 0;
let wanted = RECORDED; // the source that was last asked for, which a job's redraw must not overtake
let drawn = { at: 0, done: 0 };

const keyOf = (/** @type {FolderPanel} */ panel) => JSON.stringify([panel.source, panel.model, panel.dataset]);
const rowsIn = (/** @type {FolderPanel} */ panel) => panel.points.reduce((sum, point) => sum + point.n, 0);
const sourcesOf = (/** @type {string} */ name) =>
  name === RECORDED ? catalogue.recorded : work.get("problems", name) ? [] : [name];
const plots = () => shown?.panels.filter((panel) => panel.points.length) ?? [];
const isInBrowser = (/** @type {Work} */ item) =>
  ["results", "problems"].includes(item.kind) || work.get("benchmark", item.id)?.source === item.id;
const uploads = () =>
  work
    .all()
    .filter(isInBrowser)
    .map((item) => item.id);
const jobOnShow = () => work.ofKind("benchmark").findLast((job) => job.source === source);
const ownSources = () => [...new Set([...catalogue.own, ...(view.get("bench folders") ?? []), ...uploads()])];

/** @returns {FolderPanel | undefined} */
const current = () =>
  plots().find((panel) => keyOf(panel) === view.get("bench plot")) ?? plots().sort((a, b) => rowsIn(b) - rowsIn(a))[0];

/** @param {FolderPanel} panel */
function axisOf(panel) {
  const axis = view.get("bench cost");
  return axis && axis in panel.frontier ? axis : "mean_tokens";
}

const [bar, empty, notes, points] = [h(".s-bar"), h("div"), h(".s-muted"), h(".s-panel.s-stack", { hidden: true })];
const newDrawer = () => h(".s-panel.s-stack", { hidden: true });
const drawers = { run: newDrawer(), open: newDrawer(), changes: newDrawer() };
const plot = figure(
  "Accuracy against cost: up and left is better",
  "semie-frontier",
  innerWidth < 700 ? 540 : 400,
  drawPlot,
);
const finding = h("p.s-finding");
const main = h(
  ".s-panel.s-stack.s-bench-main",
  { hidden: true },
  h("p.s-lead", "Which decoder gets the most right for its tokens?"),
  finding,
  h(".s-flat", plot.element),
);
const progress = progressBar();

/** @type {(race: HTMLElement, settings: import("../../semie/view/static/dom.js").Child) => HTMLElement} */
export function benchmarksPanel(race, settings) {
  plot.element.append(notes);
  fill(empty, h("p.s-panel", "Loading the results…"));
  const own = fold(
    "results",
    "Decoders and settings, your own problems, and other results",
    settings,
    bar,
    Object.values(drawers),
  );
  const more = fold(
    "tables",
    "The figures behind the plot, and the paper's ablations",
    points,
    best.element,
    ablations.element,
  );
  const element = h(
    ".s-stack",
    h(".s-stack.s-bench", progress.element, empty, main, problems.element, own, more),
    race,
  );
  whenShown(element, load);
  view.watch("bench source", () => element.clientWidth && view.get("bench source") !== source && load());
  work.watch(() => element.clientWidth && shown && followWork());
  return element;
}

/** @param {Point[]} all */
function whatWins(all) {
  const say = (/** @type {Point} */ point) =>
    `${pointName(point).replace(", G=", " at budget ")}, ${percent(point.accuracy)} right for ${number(point.mean_tokens)} tokens`;
  const [best] = all.toSorted((a, b) => b.accuracy - a.accuracy || a.mean_tokens - b.mean_tokens);
  const [thrifty] = all
    .filter((point) => point.accuracy >= best.interval[0])
    .sort((a, b) => a.mean_tokens - b.mean_tokens);
  const [papers] = all.filter((point) => point.decoder === "semie").sort((a, b) => b.accuracy - a.accuracy);
  return [
    `Most accurate: ${say(best)}.`,
    thrifty !== best && ` Cheapest within chance of it: ${say(thrifty)}.`,
    papers && ![best, thrifty].includes(papers) && ` The paper's method at its best: ${say(papers)}.`,
  ];
}

const followWork = reporting(async () => {
  if (/^(benchmark|uploaded):/.test(source) && !work.find(source)) return view.set("bench source", RECORDED);
  const job = jobOnShow();
  progress.update(job, job?.about);
  drawBar();
  const isDue = job && job.done !== drawn.done && (stateOf(job.id) === "idle" || Date.now() > drawn.at + REDRAW_MS);
  if (isDue && source === wanted && source === view.get("bench source")) await show(source);
});

/** Each time the tab is shown, because a command may have added rows meanwhile. */
const load = reporting(async () => {
  catalogue = await ask("benchmarks.catalogue");
  await show(view.get("bench source") ?? RECORDED).catch(() => show(RECORDED));
  if (form.shared) await findComparable();
});

/** @param {string} name */
async function show(name) {
  const mine = ++requests;
  wanted = name;
  drawn = { at: Date.now(), done: work.ofKind("benchmark").findLast((job) => job.source === name)?.done ?? 0 };
  const reply = await ask("benchmarks.view", { sources: sourcesOf(name) }).finally(() => {
    if (mine === requests) wanted = source;
  });
  if (mine !== requests) return;
  const moved = name !== source;
  [source, wanted, shown] = [name, name, reply];
  view.set("bench source", name);
  if (name !== RECORDED && !ownSources().includes(name) && !/^(benchmark|uploaded):/.test(name))
    view.set("bench folders", [...(view.get("bench folders") ?? []), name]);
  draw();
  if (moved) closeDrawer();
  await (moved ? problems.close() : problems.refresh());
  await followWork(); // the job may have ended while the reply was on its way
}

async function findComparable() {
  comparable = await ask("benchmarks.comparable", {
    sources: [...catalogue.recorded, ...ownSources().flatMap(sourcesOf)],
  });
  drawBar();
}

function draw() {
  if (!shown) return;
  const panel = current();
  drawBar();
  main.hidden = !panel;
  points.hidden = !panel;
  const [stored, job] = [work.get("problems", source), jobOnShow()];
  progress.update(job, job?.about);
  fill(empty, stored ? storedRace(stored) : !panel && h("p.s-panel", whyNoPlot(shown)));
  ablations.draw(shown, catalogue.reported, panel);
  if (!panel) return;
  fill(finding, whatWins(panel.points));
  plot.redraw();
  best.draw(shown, panel, catalogue);
  fill(
    notes,
    "A point is one decoder at one budget: it may spend that many times the length limit. Its bar shows how much may be luck. ",
    "Click it for its problems. In the shaded area, some point is as accurate for less.",
    shown.folders[panel.source].cautions.map((caution) => h("p.s-note", caution)),
    !panel.same_problems && h("p.s-note", "These points were not all measured on the same problems."),
  );
  fill(
    points,
    h("strong", "The points, as means per problem"),
    pointsTable(panel.points, (point, name) => problems.linkTo(panel, point, name)),
    h(
      "p.s-muted",
      "An answer has at most T tokens, and budget G allows a run G·T. ",
      "Generated tokens are the paper's count. Computed tokens count equal prefixes once. ",
      "Seconds are a run's share of shared forward passes, plus its judge's time.",
    ),
    ablations.missesTable(panel.points),
  );
}

/** @param {BenchView} results */
function whyNoPlot(results) {
  if (results.panels.length) return "These results hold variants only, so there is no plot of the decoders.";
  if (source !== RECORDED) return "No run has finished yet. Short ones finish first, so the points will move.";
  return "No results come with this copy. Race on a set, or open some.";
}

function drawBar(force = false) {
  const panel = current();
  const folders = [[RECORDED, "Recorded with the package"], ...ownSources().map((name) => [name, folderName(name)])];
  const twice = (/** @type {FolderPanel} */ each) =>
    plots().filter((other) => plotName(other) === plotName(each)).length > 1;
  const titles = plots().map((each) => [
    keyOf(each),
    plotName(each) + (twice(each) ? `, ${folderName(each.source)}` : ""),
  ]);
  const costs = Object.entries(COSTS).filter(([name]) => panel && name in panel.frontier);
  /** @type {(label: string, name: keyof typeof drawers) => HTMLElement} */
  const toggle = (label, name) =>
    button(label, () => toggleDrawer(name), { class: "s-button s-quiet", "aria-pressed": String(drawer === name) });
  // Replacing a list would close it under the pointer while a run fills the plot in.
  const state = JSON.stringify([
    folders,
    source,
    titles,
    panel && keyOf(panel),
    costs,
    drawer,
    comparable.length,
    shown?.panels.length,
  ]);
  if (bar.dataset.state === state && !force) return;
  bar.dataset.state = state;
  fill(
    bar,
    folders.length > 1 && choice("Results", folders, source, chooseSource),
    panel && titles.length > 1 && choice("Plot", titles, keyOf(panel), choosePlot),
    panel && costs.length > 1 && choice("Cost", costs, axisOf(panel), chooseCost),
    h(".s-spacer"),
    !site && toggle("Race on a set…", "run"),
    !site && toggle("Open results…", "open"),
    (!form.shared || comparable.length > 0) && toggle("Compare two folders…", "changes"),
    button("Save CSV", saveCsv, { class: "s-button s-quiet", disabled: !shown?.panels.length }),
  );
}

// A folder that cannot be read must not stay selected.
const chooseSource = attempt((/** @type {string} */ name) => show(name).finally(() => drawBar(true)));

/** @param {string} key */
function choosePlot(key) {
  view.set("bench plot", key);
  problems.close();
  draw();
}

/** @param {string} name */
function chooseCost(name) {
  view.set("bench cost", /** @type {CostAxis} */ (name));
  plot.redraw();
}

/** @param {HTMLElement} canvas */
function drawPlot(canvas) {
  const panel = current();
  if (!shown || !panel) return;
  drawFrontier(canvas, panel.points, panel.frontier[axisOf(panel)] ?? [], {
    axis: axisOf(panel),
    title: describe(shown, panel, panel.points),
    onClick: (point) => problems.showPoint(panel, point),
  });
}

const toggleDrawer = attempt(async (/** @type {keyof typeof drawers} */ name) => {
  drawer = drawer === name ? null : name;
  for (const [each, element] of Object.entries(drawers)) element.hidden = each !== drawer;
  drawBar();
  await drawDrawer();
  /** @type {HTMLElement | null} */ (drawers[name].querySelector("textarea, input:not([hidden]), select"))?.focus();
});

async function drawDrawer() {
  if (drawer === "run")
    fill(
      drawers.run,
      raceForm(catalogue.datasets),
      shown?.folders[source] && resumeForm(source, shown.folders[source]),
    );
  if (drawer === "open") fill(drawers.open, openForm);
  if (drawer === "changes") {
    await findComparable();
    fill(drawers.changes, changesForm(comparable));
  }
}

function closeDrawer() {
  /** @type {HTMLElement | null} */ (bar.querySelector("[aria-pressed=true]"))?.focus();
  if (drawer) toggleDrawer(drawer);
}

const path = draft("bench path", "input", { size: 40, placeholder: "results/gsm8k", required: true });
const openPath = once(async () => {
  await show(path.value.trim());
  closeDrawer();
});
const openForm = [
  h(
    ".s-bar",
    tableButton("Upload a table of results", async (file) => {
      const id = await ask("benchmarks.upload", { file });
      work.addPiece(id, { first: 0, text: JSON.stringify(file) });
      work.put({ kind: "results", id, made: now(), title: file.name });
      await show(id);
      closeDrawer();
      if (form.shared) await findComparable();
    }),
    !form.shared && formRow(openPath, field("Folder on the server", path), submitButton("Open")),
  ),
  h("p.s-muted", "What semie bench wrote, or a table of result rows from another harness."),
];

const saveCsv = once(async () =>
  download("semie-benchmarks.csv", await ask("benchmarks.csv", { sources: sourcesOf(source) }), "text/csv"),
);
