// Tools that look beyond one step: another judge on the whole run, a missed answer, and labelled pairs.
import { questionKey } from "../../semie/view/static/chat.js";
import { button, choice, fill, h, link, table } from "../../semie/view/static/dom.js";
import { count, symbols } from "../../semie/view/static/text.js";
import { describeChanges, editsOf } from "../shell/edits.js";
import { once, Refusal } from "../shell/errors.js";
import { fileButton } from "../shell/fields.js";
import { openCase } from "../shell/navigation.js";
import { Pump } from "../shell/pump.js";
import { adoptFamily, knownRuns } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { live } from "../site/live.js";
import { rivalName } from "./miss.js";

/**
 * @import { Child } from "../../semie/view/static/dom.js"
 * @import { HeldRun } from "../shell/runs.js"
 */

/** @type {{subject: string, opened: OpenedCase, run?: HeldRun, rival?: string} | null} */
let at = null;
// A result is shown only while what it was measured on is still on show.
let [surveyed, scored] = ["", ""];

const [surveyResult, scoreResult] = [h(".s-stack", { role: "status" }), h(".s-stack", { role: "status" })];
const missPicker = h("span");
const stop = button("Stop", () => pump.stop(), { hidden: true });
const pump = new Pump("clusters.survey_step", () => {
  stop.hidden = !pump.busy;
});

const changesNow = () => (at ? editsOf(at.subject).changes : {});
const surveyInputs = () => JSON.stringify([at?.subject, at?.opened.count, changesNow()]);

function judgeNow() {
  const own = { ...at?.opened.settings, ...changesNow() };
  return own.judge === at?.opened.settings.judge ? own : { ...own, judge_model: null };
}

function openRun() {
  if (!at?.run) throw new Refusal("Open a step of a run first.");
  return at.run;
}

/**
 * Asks about each step in turn, and reports as it goes.
 * @type {(changes: Changes, report: (done: string, found: StepChange[], run: string) => Child) => Promise<void>}
 */
async function survey(changes, report) {
  const [run, inputs] = [openRun(), surveyInputs()];
  const steps = run.steps.length;
  /** @type {StepChange[]} */
  const found = [];
  let index = 0;
  await pump.run(async () => {
    const change = await ask("clusters.survey_step", { run: run.id, index: index++, changes });
    if (inputs !== surveyInputs()) return false;
    if (change) found.push(change);
    surveyed = inputs;
    fill(surveyResult, report(index < steps ? `the first ${index} of ${steps}` : `${steps}`, found, run.id));
    return index < steps;
  });
  await run.refresh();
}

const rejudge = once(() => {
  openRun();
  const changes = changesNow();
  if (!Object.keys(changes).length) throw new Refusal("Change a setting under “What if…” first.");
  const arrow = (/** @type {number[]} */ pair, digits = 0) => pair.map((value) => value.toFixed(digits)).join(" → ");
  return survey(changes, (done, found, subject) => [
    h("p", `With ${describeChanges(changes)}, ${found.length} of ${done} steps would change.`),
    found.length > 0 &&
      table(
        ["Step", "Clusters", symbols("Ĥ_sem"), symbols("B_t"), "Other beams go on"],
        found.map((change) => [
          link(`Step ${change.step}`, () => openCase({ subject, index: change.step - 1 })),
          arrow(change.clusters),
          arrow(change.semantic_entropy, 2),
          arrow(change.branching_factor),
          change.other_beams ? "yes" : "no",
        ]),
        true,
      ),
  ]);
});

const findWarnings = once(() =>
  survey({}, (done) => h("p", `Every pair of ${done} steps is judged. The tree marks what is worth a look with ⚠.`)),
);

const score = once(async (/** @type {Upload | null} */ file) => {
  const judge = judgeNow();
  scored = JSON.stringify(judge);
  fill(scoreResult, "Scoring…");
  const result = await ask("clusters.score", { file, judge }).finally(() => fill(scoreResult));
  if (JSON.stringify(judge) !== JSON.stringify(judgeNow())) return;
  const mistakes = result.mistakes.map(({ texts, explanation }) => [...texts, explanation]);
  scored = JSON.stringify(judge);
  fill(
    scoreResult,
    h("p.s-muted", `${result.judge}, on ${file?.name ?? "the built-in pairs"}:`),
    h(
      "b",
      `${count(result.wrong_merges, "wrong merge")} in ${result.different_pairs} pairs that differ, `,
      `${count(result.wrong_splits, "wrong split")} in ${result.same_pairs} that mean the same.`,
    ),
    mistakes.length > 0 &&
      h("details", h("summary", "The mistakes"), table(["One", "The other", "The judge said"], mistakes, true)),
  );
});

/** @param {typeof at} next */
export function follow(next) {
  // Moving through the steps keeps the choice of the other run.
  at = next && { ...next, rival: next.rival ?? (next.subject === at?.subject ? at.rival : undefined) };
  update();
}

export function update() {
  if (surveyed !== surveyInputs()) fill(surveyResult);
  if (scored !== JSON.stringify(judgeNow())) fill(scoreResult);
  const ours = at?.run;
  const rivals = knownRuns()
    .filter(
      ({ id, outcome, header }) =>
        id !== ours?.id && outcome && ours && questionKey(header) === questionKey(ours.header),
    )
    .filter(({ header }) => header.model === ours?.header.model)
    .map((run) => [run.id, rivalName(run)]);
  const choose = (/** @type {string} */ rival) => ours && rival && openCase({ subject: ours.id, rival });
  fill(
    missPicker,
    rivals.length
      ? choice("Another run", [["", "Choose…"], ...rivals], at?.rival ?? "", choose)
      : h("span.s-muted", "Race this prompt in Compare first."),
  );
}

const openRival = fileButton("Open another decoder's run", async (file) => {
  const subject = openRun().id;
  const rival = adoptFamily(await ask("explore.open_file", { file }), { source: "opened", title: file.name });
  openCase({ subject, rival: rival.id });
});

export const element = h(
  "details.s-panel.s-tool",
  h("summary", "Beyond this step: the whole run, a missed answer, labelled pairs"),
  h(
    ".s-columns",
    h(
      ".s-stack",
      h("h3", "The whole run"),
      h(
        ".s-bar",
        live(button("Re-judge with the what-if settings", rejudge)),
        live(button("Look for warnings", findWarnings)),
        stop,
      ),
      surveyResult,
    ),
    h(".s-stack", h("h3", "Why did SEMIE miss it?"), h(".s-bar", missPicker, live(openRival))),
    h(
      ".s-stack",
      h("h3", "Score the what-if judge"),
      h(
        ".s-bar",
        live(fileButton("On your labelled pairs", score)),
        live(
          button("On the built-in pairs", () => score(null), {
            title: "Model-labelled; the default judge was tuned on half of them",
          }),
        ),
      ),
      scoreResult,
    ),
  ),
);
