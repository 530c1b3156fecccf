// Compare, on a set of problems: the plot fills in as runs finish.
import { button, field, fill, h, link, table } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { count, shortModel } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { draft, tickBoxes } from "../shell/fields.js";
import { decoderName, drawFrontier, pointsTable } from "../shell/frontier.js";
import { openRace, whenShown } from "../shell/navigation.js";
import { Pump, progressBar } from "../shell/pump.js";
import { adoptRace } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { now, view, work } from "../shell/store.js";

const current = () => work.get("problems", view.get("problem set"));

/** @param {ProblemsWork} race */
const describe = ({ title, standing: { model, seed, length } }) =>
  `${shortModel(model)} on ${title} · seed ${seed} · T = ${length}`;

const openProblem = once(async (/** @type {string} */ race, /** @type {string} */ problem) =>
  openRace(adoptRace(await ask("problem_set.open_problem", { race, problem }), "benchmark").id),
);

/** @param {() => string[]} decoders */
export function problemSetPanel(decoders) {
  const pump = new Pump("problem_set.advance", draw);
  const pasted = draft("problems", "textarea.s-grow", {
    rows: 2,
    "aria-label": "Your problems, one a line",
    placeholder: "Your problems, one a line:  What is 7 times 8? | 56\nLeave it empty for built-in word problems.",
  });
  const builtIn = draft("problems count", "input.s-number", { type: "number" }, 10);
  const budgets = tickBoxes(
    "problems budget",
    "Budgets G",
    [3, 5, 7].map((budget) => [budget, String(budget)]),
    [3],
  );

  const start = once(async () => {
    const text = pasted.value;
    const asked = { decoders: decoders(), budgets: budgets.values(), count: builtIn.valueAsNumber, pasted: text };
    let id = "";
    await pump.run(async () => {
      if (id) return advance(id);
      const standing = await ask("problem_set.start", { form: chosenSettings(), ...asked });
      const title = text.trim() ? `your ${count(standing.asked, "problem")}` : count(standing.asked, "word problem");
      id = standing.id;
      work.put({ kind: "problems", id, made: now(), title, pasted: text, standing });
      view.set("problem set", id);
      return true;
    });
  });

  /** @param {string} id */
  async function advance(id) {
    const standing = await ask("problem_set.advance", { race: id });
    const race = work.get("problems", id);
    if (race) work.put({ ...race, standing });
    return current()?.id === id && standing.done < standing.total;
  }

  const go = button("Race", () => start(), { id: "set-start", class: "s-button s-primary" });
  const progress = progressBar(pump, (race = current()) => race && pump.run(() => advance(race.id)));
  const plot = figure("Accuracy against tokens: up and left is better", "semie-race", 420, (canvas) => {
    const race = current();
    if (race) drawFrontier(canvas, race.standing.points, race.standing.frontier, { title: describe(race) });
  });
  const [points, problems] = [h(".s-panel"), h(".s-panel.s-stack")];
  const results = h(".s-stack", h(".s-columns", plot.element, points), problems);
  const hint = h(
    ".s-panel.s-stack",
    h("p.s-lead", "Which decoder gets the most right for its tokens?"),
    h("p", "Press Race. Every decoder solves every problem, and the plot fills in as they finish."),
    h("p.s-muted", "Each decoder gets a point for each budget G, under the cap of G·T tokens."),
  );
  const controls = h(".s-bar.s-controls", pasted, field("Built-in problems", builtIn), budgets.element, go);
  const element = h(".s-stack", controls, hint, progress.element, results);
  let drawnFor = "";

  function draw() {
    const race = current();
    go.disabled = pump.busy;
    hint.hidden = Boolean(race);
    results.hidden = !race?.standing.points.length;
    progress.element.hidden = !race;
    if (!race) return;
    const { standing } = race;
    progress.update(standing, "runs", describe(race));
    if (drawnFor === `${race.id} ${standing.done}`) return;
    drawnFor = `${race.id} ${standing.done}`;
    plot.redraw();
    fill(
      points,
      pointsTable(standing.points),
      h("p.s-muted", "Means per problem. Short runs finish first, so points move until every n is full."),
    );
    const asPasted = race.pasted.trim() && h("details", h("summary", "As you pasted them"), h("pre", race.pasted));
    fill(problems, problemsTable(standing), asPasted);
  }

  whenShown(element, draw);
  view.watch("problem set", draw);
  work.watch(draw);
  draw();
  return element;
}

/** @param {SetStanding} standing */
function problemsTable({ id, points, problems }) {
  const mark = (/** @type {boolean | undefined} */ right) =>
    right != null && h(right ? "span.s-right" : "span.s-warning", right ? "✓" : "✗");
  return table(
    ["Problem", ...points.map((point) => [decoderName(point.decoder), ` ${point.budget}`])],
    problems.map((problem) => [
      link(problem.prompt, () => openProblem(id, problem.id)),
      ...points.map((point) => mark(problem.correct[`${point.decoder} ${point.budget}`])),
    ]),
    true,
  );
}
