// Tools that look beyond one step: another judge on the whole run, a missed answer, and labelled pairs.
import { questionKey } from "../../semie/view/static/chat.js";
import { button, choice, fill, h, link, table } from "../../semie/view/static/dom.js";
import { symbols } from "../../semie/view/static/text.js";
import { changesNow, describeChanges } from "../shell/edits.js";
import { once, Refusal } from "../shell/errors.js";
import { fileButton, tableButton } from "../shell/fields.js";
import { progressBar, startJob, stateOf } from "../shell/jobs.js";
import { openCase } from "../shell/navigation.js";
import { afterEdits, isSame, Panel, whenChanged } from "../shell/panel.js";
import { adoptFamily, knownRuns } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { newId, view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { caseOnShow } from "./case.js";
import { rivalName } from "./miss.js";

const [surveyResult, scoreResult] = [h(".s-stack", { role: "status" }), h(".s-stack", { role: "status" })];
const missPicker = h("span");
const progress = progressBar();

/** Returns the open case's settings with the what-if applied. */
function judgeNow() {
  const settings = caseOnShow()?.opened.settings;
  const own = { ...settings, ...changesNow() };
  return own.judge === settings?.judge ? own : { ...own, judge_model: null };
}

function requireOpenRun() {
  const run = caseOnShow()?.run;
  if (!run) throw new Refusal("Open a step of a run first.");
  return run;
}

/**
 * Starts a job that judges every step of the open run again with these changes, in place of any earlier one.
 * @param {Changes} changes
 */
function survey(changes) {
  const { id: parent, steps } = requireOpenRun();
  for (const earlier of work.ofKind("survey")) if (earlier.parent === parent) work.remove(earlier.id);
  startJob({
    kind: "survey",
    id: newId(),
    title: describeChanges(changes) || "Warnings",
    total: steps.length,
    parent,
    changes,
  });
}

const rejudge = afterEdits(() => {
  if (!Object.keys(changesNow()).length) throw new Refusal("Change a setting under “What if…” first.");
  survey(changesNow());
});
const findWarnings = once(() => survey({}));

const surveyJob = () => work.ofKind("survey").find(({ parent }) => parent === caseOnShow()?.subject);

whenChanged(
  () => [surveyJob(), stateOf(surveyJob()?.id)],
  (job = surveyJob()) => progress.update(job && job.done < job.total ? job : undefined),
);

/** @type {Panel<WorkKinds["survey"], Change[]>} */
const surveyed = new Panel({
  wants: surveyJob,
  load: async ({ id }) => (await work.pieces(id)).flatMap(({ text }) => JSON.parse(text) ?? []),
  draw: drawSurvey,
});

function drawSurvey() {
  const found = surveyed.reply;
  if (!surveyed.args || !found) return void fill(surveyResult);
  const { parent: subject, changes, done, total, title } = surveyed.args;
  const steps = `${done < total ? `the first ${done} of ` : ""}${total} steps`;
  const arrow = (/** @type {number[]} */ pair, digits = 0) => pair.map((value) => value.toFixed(digits)).join(" → ");
  const rows = found.map((change) => [
    link(`Step ${change.step}`, () => openCase({ subject, index: change.step - 1, changes })),
    arrow(change.clusters),
    arrow(change.semantic_entropy, 2),
    arrow(change.branching_factor),
    change.other_beams ? "yes" : "no",
  ]);
  const judged = `The judge has read every pair of samples in ${steps}. The tree marks what is worth a look with ⚠.`;
  fill(
    surveyResult,
    h("p", Object.keys(changes).length ? `With ${title}, ${found.length} of ${steps} would change.` : judged),
    rows.length > 0 &&
      table(["Step", "Meanings", symbols("Ĥ_sem"), symbols("B_t"), "Keeps different branches"], rows, true),
  );
}

const score = afterEdits(async (/** @type {Upload | null} */ file) => {
  const judge = judgeNow();
  fill(scoreResult, "Scoring…");
  const [name, errors, mistakes] = await ask("clusters.score", { file, judge }).finally(() => fill(scoreResult));
  if (!isSame(judge, judgeNow())) return;
  fill(
    scoreResult,
    h("p.s-muted", `${name}, on ${file?.name ?? "the built-in pairs"}:`),
    h("b", errors),
    mistakes.length > 0 &&
      h("details", h("summary", "The mistakes"), table(["One", "The other", "The judge said"], mistakes, true)),
  );
});

// A score is shown only while the judge that it measured is on show.
whenChanged(
  () => [judgeNow()],
  () => fill(scoreResult),
);

/** Returns the other finished runs of the same model on the same prompt, as options for a list. */
function rivals() {
  const ours = caseOnShow()?.run;
  if (!ours) return [];
  return knownRuns()
    .filter(({ id, outcome, header }) => id !== ours.id && outcome && header.model === ours.header.model)
    .filter(({ header }) => questionKey(header) === questionKey(ours.header))
    .map((run) => [run.id, rivalName(run)]);
}

// The chosen other run is stored apart from the place, so that it stays chosen when the visitor moves to another step.
view.watch("clusters", () => {
  const { subject, rival } = view.get("clusters") ?? {};
  if (subject && rival) view.set("clusters rival", { subject, rival });
});

function chosenRival() {
  const [open, last] = [caseOnShow(), view.get("clusters rival")];
  return open?.rival ?? (last?.subject === open?.subject ? last?.rival : undefined) ?? "";
}

whenChanged(
  () => [rivals(), chosenRival()],
  () => {
    const choose = (/** @type {string} */ rival) => rival && openCase({ subject: requireOpenRun().id, rival });
    fill(
      missPicker,
      rivals().length
        ? choice("Another run", [["", "Choose…"], ...rivals()], chosenRival(), choose)
        : h("span.s-muted", "First run other decoders on this prompt, in the Compare tab."),
    );
  },
);

const openRival = fileButton("Open another decoder's run", async (file) => {
  const subject = requireOpenRun().id;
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
      ),
      progress.element,
      surveyResult,
    ),
    h(".s-stack", h("h3", "Why did SEMIE miss another decoder's answer?"), h(".s-bar", missPicker, live(openRival))),
    h(
      ".s-stack",
      h("h3", "Score the what-if judge"),
      h(
        ".s-bar",
        live(tableButton("On your labelled pairs", score)),
        live(
          button("On the built-in pairs", () => score(null), {
            title: "A language model labelled these pairs. The default judge was tuned on half of them.",
          }),
        ),
      ),
      scoreResult,
    ),
  ),
);
