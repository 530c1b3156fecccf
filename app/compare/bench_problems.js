// Lists the problems behind a point A of the plot beside those of a point B, and opens a problem's runs as a race.
import { button, choice, fill, h, link, table } from "../../semie/view/static/dom.js";
import { count, number } from "../../semie/view/static/text.js";
import { attempt, once } from "../shell/errors.js";
import { openRace } from "../shell/navigation.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { adoptRace } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { view } from "../shell/store.js";
import { howToRun } from "../site/live.js";
import { site } from "../site/replies.js";
import * as again from "./bench_again.js";
import { pickOf, plotName, pointName, signed, verdict } from "./names.js";
import { keyOf, results } from "./results.js";

/**
 * @import { Child } from "../../semie/view/static/dom.js"
 * @import { PointPick } from "./names.js"
 * @typedef {{a: PointPick, b?: PointPick, others: PointPick[]}} Picks `others` are the points that may be B
 * @typedef {{a: ListedRun, b?: ListedRun}} ListedProblem
 */

const FIRST_ROWS = 100;
/** @type {Record<string, (problem: ListedProblem) => boolean>} */
const FILTERS = {
  All: () => true,
  "A wrong": ({ a }) => !a.correct,
  "A wrong, B right": ({ a, b }) => !a.correct && b?.correct === true,
  "A right, B wrong": ({ a, b }) => a.correct && b?.correct === false,
};

/** @type {HTMLElement | null} */
let opener = null;

const list = h(".s-stack");
export const element = h(
  "section.s-panel.s-stack.s-bench-problems",
  { hidden: true, tabindex: -1, "aria-label": "Problems" },
  list,
  again.element,
);
element.addEventListener("keydown", (event) => event.key === "Escape" && dismiss());

/**
 * Returns a link that opens the list of this point's problems.
 * @type {(panel: FolderPanel, point: Point, content: Child) => HTMLElement}
 */
export function linkTo(panel, point, content) {
  const name = `Problems of ${pointName(point)}`;
  const attributes = { title: name, "aria-label": name, "data-key": `${panel.source} ${name}` };
  return link(content, () => showPoint(panel, point), attributes);
}

/** Returns a key that tells apart the points of one plot. */
const idOf = (/** @type {Point | PointPick} */ { decoder, budget, variant }) => `${decoder} ${budget} ${variant}`;

/** Opens the list of problems with this point as A. B starts as the most accurate other point at the same budget. */
export const showPoint = attempt(async (/** @type {FolderPanel} */ panel, /** @type {Point} */ point) => {
  const others = (point.variant ? panel.ablations : panel.points).filter((each) => idOf(each) !== idOf(point));
  const [b = others.at(0)] = others
    .filter((each) => each.budget === point.budget)
    .sort((x, y) => y.accuracy - x.accuracy);
  opener = /** @type {HTMLElement | null} */ (document.activeElement);
  view.set("bench problems", { plot: keyOf(panel), a: idOf(point), b: b && idOf(b), filter: "All" });
  await listing.refresh();
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
});

/** @returns {Picks | undefined} the chosen points, if they are among the results on show */
function chosenPicks() {
  const chosen = view.get("bench problems");
  const panel = results.reply?.shown.panels.find((each) => keyOf(each) === chosen?.plot);
  if (!chosen || !panel) return;
  const kin = panel.points.some((point) => idOf(point) === chosen.a) ? panel.points : panel.ablations;
  const picks = kin.map((point) => pickOf(panel, point));
  const [a, b] = [chosen.a, chosen.b].map((id) => picks.find((pick) => idOf(pick) === id));
  return a && { a, b, others: picks.filter((pick) => pick !== a) };
}

/** Returns only the fields by which the server identifies a point, without its accuracy and its names. */
const identity = (/** @type {PointPick} */ { accuracy, label, name, ...point }) => point;

/** @param {Picks} picks */
async function load({ a, b }) {
  const [first, second, paired] = await Promise.all([
    ask("bench_problems.listing", { pick: identity(a) }),
    b ? ask("bench_problems.listing", { pick: identity(b) }) : [],
    b ? ask("bench_problems.against", { a: identity(a), b: identity(b) }) : null,
  ]);
  const rivals = new Map(second.map((run) => [run.id, run]));
  return { paired, problems: first.map((run) => ({ a: run, b: rivals.get(run.id) })) };
}

const listing = new Panel({ parent: results, wants: chosenPicks, load, draw });
whenChanged(() => [view.get("bench problems")?.filter, view.get("bench problems")?.allRows], draw);
// An offer to decode a problem again applies to the chosen points, so it is cancelled when they change.
whenChanged((picks = chosenPicks()) => [picks && identity(picks.a), picks?.b && identity(picks.b)], again.cancel);

/** @param {Partial<NonNullable<View["bench problems"]>>} part */
function change(part) {
  const chosen = view.get("bench problems");
  if (chosen) view.set("bench problems", { ...chosen, ...part });
}

/** @param {ListedProblem["b"]} run */
const outcome = (run) =>
  run
    ? [
        h(run.correct ? "b.s-right" : "b.s-warning", run.correct ? "✓ right" : "✗ wrong"),
        h("span.s-muted", ` ${number(run.tokens)} tokens`),
      ]
    : h("span.s-muted", "not run");

function draw() {
  element.hidden = !listing.reply;
  if (!listing.args || !listing.reply) return;
  const [{ a, b, others }, { problems, paired }] = [listing.args, listing.reply];
  const { filter = "All", allRows = false } = view.get("bench problems") ?? {};
  const rowsShown = allRows ? Infinity : FIRST_ROWS;
  const filters = Object.keys(FILTERS)
    .slice(0, b ? 4 : 2)
    .map((name) => [name, `${name} (${problems.filter(FILTERS[name]).length})`]);
  const matching = problems.filter(FILTERS[filter]);
  const problemName = (/** @type {ListedRun} */ { id, prompt }) => {
    const name = prompt ? `${id}. ${prompt}` : `Problem ${id}`;
    return site ? name : link(name, () => openRuns({ a, b, others }, id), { title: "Open its runs" });
  };
  const rows = matching
    .slice(0, rowsShown)
    .map(({ a: first, b: second }) => [problemName(first), outcome(first), ...(b ? [outcome(second)] : [])]);
  const rivals = others.map((each) => [idOf(each), each.name]);
  const showAll = button(`Show all ${number(matching.length)}`, () => change({ allRows: true }));
  fill(
    list,
    h(
      ".s-bar",
      h("strong", `A: ${a.name}`),
      b && choice("against B", rivals, idOf(b), (id) => change({ b: id })),
      choice("Show", filters, filter, (name) => change({ filter: name })),
      h(".s-spacer"),
      button("Close", dismiss),
    ),
    h(
      "p.s-muted",
      `${plotName(a)}. `,
      paired &&
        paired.n > 0 &&
        `On the ${count(paired.n, "problem")} that both ran, B's accuracy minus A's is ${signed(paired.difference)} ` +
          `points (95% interval ${paired.interval.map(signed).join(" to ")}): ${verdict(paired, "B is ")}. `,
      site ? ["A problem's runs need the installed app. ", howToRun()] : "Click a problem to see its runs.",
    ),
    rows.length ? table(["Problem", "A", ...(b ? ["B"] : [])], rows) : h("p", "No problem matches this filter."),
    matching.length > rowsShown && h("div", showAll),
  );
}

const openRuns = once(async (/** @type {Picks} */ { a, b, others }, /** @type {string} */ problem) => {
  const picks = b ? [a, b].map((pick, at) => ({ ...pick, label: `${"AB"[at]}: ${pick.label}` })) : [a];
  const rivals = others.filter((each) => each !== b && each.budget === a.budget);
  again.cancel();
  const reply = await ask("bench_problems.open_runs", { picks, rivals, problem });
  if ("runs" in reply) openRace(adoptRace(reply, "benchmark").id);
  else again.offer(picks, problem, reply);
});

function dismiss() {
  view.set("bench problems", null);
  opener?.focus();
}
