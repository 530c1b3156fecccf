// The Questions tab: chooses the set on show, fetches it, and lays out its parts.
import { chatWords } from "../../semie/view/static/chat.js";
import { button, choice, download, fill, h } from "../../semie/view/static/dom.js";
import { brief, count, shortModel } from "../../semie/view/static/text.js";
import { byHandOf, correct, gradesOf, rulingsOf } from "../shell/edits.js";
import { once } from "../shell/errors.js";
import { drawer, tabRow } from "../shell/fields.js";
import { progressBar, stateOf } from "../shell/jobs.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { ask } from "../shell/server.js";
import { RECORDED_SETS } from "../shell/sets.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { answerOnShow, answerPanel } from "./answer.js";
import { curves } from "./curves.js";
import { ownQuestionsForm } from "./form.js";
import { questionsTable } from "./table.js";
import { thresholdOf, thresholdPanel } from "./threshold.js";

/**
 * @typedef {QuestionsView & {id: string, about: string, corrected: Set<number>, grades: Record<number, boolean>}} Shown
 * @typedef {ReturnType<typeof request>} SetRequest
 */

const chosen = () => work.get("samples", view.get("questions"));
const isRecorded = (id = "") => id in RECORDED_SETS;
const chosenId = () => chosen()?.id ?? [view.get("questions"), ...Object.keys(RECORDED_SETS)].find(isRecorded) ?? "";
const request = (/** @type {string} */ key) => ({
  key,
  corrections: Object.fromEntries(Object.entries(byHandOf(key)).map(([place, { labels }]) => [place, labels])),
  grades: gradesOf(key),
  rulings: rulingsOf(key),
});

/** @type {Panel<SetRequest, Shown>} */
const shown = new Panel({ tab: "questions", wants: () => request(chosenId()), job: chosen, load: loadSet, draw });
const answer = answerPanel(shown);

/** @param {number} index */
async function open(index) {
  view.set("questions answer", { ...view.get("questions answer"), [chosenId()]: index });
  await answer.panel.refresh();
  answer.element.scrollIntoView({ block: "nearest" });
}

/**
 * Stores the visitor's grade of an answer. An undefined `right` removes it, so that the grader's grade stands again.
 */
const overrule = once((/** @type {number} */ place, /** @type {boolean | undefined} */ right) => {
  if (shown.reply) correct(shown.reply.id, { title: shown.reply.title, groups: true }, "grades", place, right);
});

const progress = progressBar();
const [picker, about, notes] = [h("span"), h(".s-about", "Loading…"), h(".s-stack.s-muted")];
const table = questionsTable(open, overrule);
const threshold = thresholdPanel(open);
const figures = curves();
const pictures = h(".s-questions.s-flat", { hidden: true }, threshold.element, figures.element);

const saveCsv = once(async () => {
  const key = chosenId();
  download(
    "semie-questions.csv",
    await ask("questions.csv", { ...request(key), threshold: view.get("questions flag")?.[key] }),
    "text/csv",
  );
});

/** @param {HTMLElement} element */
export function mount(element) {
  const form = ownQuestionsForm((id) => {
    own.show(false);
    view.set("questions", id);
  });
  const own = drawer("Bring your own", form);
  const bar = h(
    ".s-bar",
    picker,
    live(own.toggle),
    h(".s-spacer"),
    button("Save CSV", saveCsv, { class: "s-button s-quiet" }),
  );
  const lead = h(
    ".s-panel.s-stack",
    h("p.s-lead", "Is the model making it up?"),
    h(
      "p.s-finding",
      "Ask the model the same thing several times. A claim may be made up if its other answers, or the source text, do not support it.",
    ),
    answer.element,
    pictures,
    about,
  );
  fill(element, h(".s-stack", bar, form, progress.element, lead, table.element, notes));

  whenChanged(
    () => [chosen(), stateOf(chosen()?.id)],
    (item = chosen()) => progress.update(item, item && brief(item.title, 80)),
  );
  whenChanged(() => [setOptions(), chosenId()], drawPicker);
  whenChanged(
    () => [shown.reply, view.get("questions flag"), view.get("questions order"), view.get("questions all rows")],
    () => {
      if (!shown.reply) return;
      threshold.draw(shown.reply);
      table.draw(shown.reply, thresholdOf(shown.reply));
    },
  );
}

/** @param {SetRequest} asked */
async function loadSet(asked) {
  const reply = await ask("questions.view", asked);
  return {
    ...reply,
    id: asked.key,
    corrected: new Set(Object.keys(asked.corrections).map(Number)),
    grades: asked.grades,
    about: describe(reply, Object.keys({ ...asked.corrections, ...asked.grades, ...asked.rulings }).length),
  };
}

/**
 * Returns the line that stands beside every figure: the number of questions, how they were answered, and the judge.
 * @type {(reply: QuestionsView, corrected: number) => string}
 */
function describe({ asked, rows, total, judge, title }, corrected) {
  const made = asked
    ? [
        shortModel(asked.model),
        `seed ${asked.seed}`,
        ...chatWords(asked),
        `up to ${asked.length} tokens`,
        `the likeliest answer and ${count(asked.samples, "sample")} each`,
      ]
    : [title];
  const n = rows.length < total ? `the first ${rows.length} of ${count(total, "question")}` : count(total, "question");
  return [n, ...made, judge, ...(corrected ? [`${corrected} corrected by hand`] : [])].join(" · ");
}

function draw() {
  const set = shown.reply;
  if (!set) {
    pictures.hidden = table.element.hidden = true;
    fill(about, "This set could not be opened.");
    return void fill(notes);
  }
  const recorded = isRecorded(set.id);
  const tag = recorded ? h("span.s-tag", "Recorded") : h("span.s-tag.s-live", "Yours");
  const picked = recorded && " We chose these questions to show what the check can do.";
  const warnings = set.warnings.map((warning) => h("p.s-note", warning));
  fill(about, tag, h("span.s-muted", ` ${set.about}.`), picked, warnings);
  pictures.hidden =
    set.rows.length < 2 || (answerOnShow(set) != null && !set.rows.some((row) => row.why || !row.worst));
  table.element.hidden = !set.rows.length;
  figures.draw(set);
  // For the visitor's own set the notes come before the table, since they say what was read from the file and what was
  // left out.
  (recorded ? table.element : about).after(notes);
  fill(
    notes,
    set.notes.map((note) => h("p", note)),
  );
}

const ownSets = () => work.ofKind("samples").filter((each) => !each.single);
const setOptions = () => [
  ...Object.entries(RECORDED_SETS),
  ...ownSets().map(({ id, title }) => [id, brief(title, 40)]),
];

function drawPicker() {
  const control = ownSets().length ? choice : tabRow;
  fill(
    picker,
    control("Set", setOptions(), chosenId(), (id) => view.set("questions", id)),
  );
}
