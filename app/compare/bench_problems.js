// The problems behind a point A, beside those of a point B, and the way from a problem to its lanes.
import { button, choice, fill, h, link, table } from "../../semie/view/static/dom.js";
import { count, number } from "../../semie/view/static/text.js";
import { attempt, once } from "../shell/errors.js";
import { openRace } from "../shell/navigation.js";
import { adoptRace } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { howToRun } from "../site/live.js";
import { site } from "../site/replies.js";
import * as again from "./bench_again.js";
import { pickOf, plotName, pointName, signed, verdict } from "./names.js";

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

/** @type {(Picks & {problems: ListedProblem[], paired: Paired | null}) | null} */
let shown = null;
/** @type {HTMLElement | null} */
let opener = null;
let [filter, rowsShown, requests] = ["All", FIRST_ROWS, 0];

const list = h(".s-stack");
export const element = h(
  "section.s-panel.s-stack.s-bench-problems",
  { hidden: true, tabindex: -1, "aria-label": "Problems" },
  list,
  again.element,
);
element.addEventListener("keydown", (event) => event.key === "Escape" && dismiss());

/** @type {(panel: FolderPanel, point: Point, content: Child) => HTMLElement} */
export function linkTo(panel, point, content) {
  const name = `Problems of ${pointName(point)}`;
  const attributes = { title: name, "aria-label": name, "data-key": `${panel.source} ${name}` };
  return link(content, () => showPoint(panel, point), attributes);
}

/**
 * B starts as the most accurate rival at the same budget.
 * @type {(panel: FolderPanel, point: Point) => Promise<void>}
 */
export function showPoint(panel, point) {
  const kin = point.variant ? panel.ablations : panel.points;
  const others = kin.filter((each) => each !== point).map((each) => pickOf(panel, each));
  const [b] = others.filter((each) => each.budget === point.budget).sort((x, y) => y.accuracy - x.accuracy);
  return showPair({ a: pickOf(panel, point), b: b ?? others[0], others }, "All");
}

export const showPair = attempt(async (/** @type {Picks} */ picks, /** @type {string} */ firstFilter) => {
  opener = /** @type {HTMLElement | null} */ (document.activeElement);
  [filter, rowsShown] = [firstFilter, FIRST_ROWS];
  again.cancel();
  await load(picks);
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
});

/** After the folder has gained rows. */
export const refresh = () => shown && load(shown);

/** Without what the page calls it. */
const identity = (/** @type {PointPick} */ { accuracy, label, name, ...point }) => point;

/** @param {Picks} picks */
async function load({ a, b, others }) {
  const mine = ++requests;
  const [first, second, paired] = await Promise.all([
    ask("bench_problems.listing", { pick: identity(a) }),
    b ? ask("bench_problems.listing", { pick: identity(b) }) : [],
    b ? ask("bench_problems.against", { a: identity(a), b: identity(b) }) : null,
  ]);
  if (mine !== requests) return;
  const rivals = new Map(second.map((run) => [run.id, run]));
  shown = { a, b, others, paired, problems: first.map((run) => ({ a: run, b: rivals.get(run.id) })) };
  element.hidden = false;
  draw();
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
  if (!shown) return;
  const { a, b, others, problems, paired } = shown;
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
  const chooseB = attempt((/** @type {string} */ place) => {
    again.cancel();
    return load({ a, b: others[Number(place)], others });
  });
  const narrow = (/** @type {string} */ name, most = rowsShown) => {
    [filter, rowsShown] = [name, most];
    draw();
  };
  const rivals = others.map((each, place) => [place, each.name]);
  const showAll = button(`Show all ${number(matching.length)}`, () => narrow(filter, Infinity));
  fill(
    list,
    h(
      ".s-bar",
      h("strong", `A: ${a.name}`),
      b && (others.length ? choice("against B", rivals, others.indexOf(b), chooseB) : h("b", `against B: ${b.name}`)),
      choice("Show", filters, filter, narrow),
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
      site ? ["A problem's runs need the running app. ", howToRun()] : "Click a problem to see its runs.",
    ),
    rows.length ? table(["Problem", "A", ...(b ? ["B"] : [])], rows) : h("p", "No problem is of this kind."),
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

export function close() {
  requests++;
  shown = null;
  again.cancel();
  element.hidden = true;
}

function dismiss() {
  close();
  opener?.focus();
}
