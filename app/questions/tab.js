// The Questions tab: which set is on show, and the work that fills it in.
import { chatWords } from "../../semie/view/static/chat.js";
import { button, choice, download, fill, h } from "../../semie/view/static/dom.js";
import { brief, count, shortModel } from "../../semie/view/static/text.js";
import { byHandOf, correct, gradesOf, rulingsOf } from "../shell/edits.js";
import { once, reporting } from "../shell/errors.js";
import { drawer, tabRow } from "../shell/fields.js";
import { progressBar, stateOf } from "../shell/jobs.js";
import { whenShown } from "../shell/navigation.js";
import { ask } from "../shell/server.js";
import { RECORDED_SETS } from "../shell/sets.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import * as answer from "./answer.js";
import { curves } from "./curves.js";
import { ownQuestionsForm } from "./form.js";
import { questionsTable } from "./table.js";
import { thresholdPanel } from "./threshold.js";

/**
 * @typedef {QuestionsView & {id: string, about: string, corrected: Set<number>, grades: Record<number, boolean>}} Shown
 */

const REDRAW_MS = 2000; // the figures cover every question so far, so they are not redrawn for each

/** @type {Shown | null} */
let shown = null;
let [requests, drawnFor, drawnAt] = [0, "", 0];

const chosen = () => work.get("samples", view.get("questions"));
const isRecorded = (id = "") => id in RECORDED_SETS;
const chosenId = () => chosen()?.id ?? [view.get("questions"), ...Object.keys(RECORDED_SETS)].find(isRecorded) ?? "";
/** @type {Map<string, number>} Kept, so that overruling a sentence does not move the page to another answer. */
const openedOn = new Map();
/** A set of paragraphs, or of one question, opens on its first answer, and a recorded one on its first flagged one. */
function answerOnShow(/** @type {Shown} */ { id, rows, total, threshold: flagFrom }) {
  if (isRecorded(id) && rows.length && !openedOn.has(id)) {
    const flagged = rows.findIndex((row) => (row.doubt ?? 0) >= flagFrom);
    openedOn.set(id, Math.max(flagged, 0));
  }
  const opens = total === 1 || (rows[0]?.worst && rows[0].correct == null);
  return view.get("questions answer")?.[id] ?? (opens ? (openedOn.get(id) ?? 0) : undefined);
}
const request = (/** @type {string} */ key) => ({
  key,
  corrections: Object.fromEntries(Object.entries(byHandOf(key)).map(([place, { labels }]) => [place, labels])),
  grades: gradesOf(key),
  rulings: rulingsOf(key),
});
const showAnswer = reporting(
  () => shown && answer.show(shown, answerOnShow(shown), request(shown.id), threshold.value()),
);

/** @param {number} index */
async function open(index) {
  view.set("questions answer", { ...view.get("questions answer"), [chosenId()]: index });
  await showAnswer();
  answer.element.scrollIntoView({ block: "nearest" });
}

const progress = progressBar();
const [picker, about, notes] = [h("span"), h(".s-about", "Loading…"), h(".s-stack.s-muted")];
const table = questionsTable(open, overrule);
const threshold = thresholdPanel(open, () => {
  if (shown) table.draw(shown, threshold.value());
  showAnswer();
});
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
      "Ask it the same thing several times. What its other samples, or the source text, do not back may be made up.",
    ),
    answer.element,
    pictures,
    about,
  );
  fill(element, h(".s-stack", bar, form, progress.element, lead, table.element, notes));

  const update = reporting(() => {
    drawProgress();
    const waits =
      shown &&
      shown.id === chosenId() &&
      stateOf(shown.id) !== "idle" &&
      Date.now() < drawnAt + REDRAW_MS + shown.rows.length;
    return element.clientWidth && !waits && refresh();
  });
  whenShown(element, update);
  view.watch("questions", update);
  view.watch("questions answer", showAnswer);
  work.watch(update);
}

/**
 * Without `right`, the grader's own grade stands again.
 * @type {(place: number, right?: boolean) => void}
 */
function overrule(place, right) {
  if (shown) correct(shown.id, { title: shown.title, groups: true }, "grades", place, right);
  reporting(refresh)();
}

async function refresh() {
  const id = chosenId();
  const asked = request(id);
  const state = JSON.stringify([asked, chosen()?.done]);
  if (state === drawnFor) return;
  const mine = ++requests;
  drawnAt = Date.now();
  const reply = await ask("questions.view", asked);
  if (mine !== requests) return;
  drawnFor = state;
  const corrected = new Set(Object.keys(asked.corrections).map(Number));
  shown = {
    ...reply,
    id,
    corrected,
    grades: asked.grades,
    about: describe(reply, Object.keys({ ...asked.corrections, ...asked.grades, ...asked.rulings }).length),
  };
  draw(shown);
}

/**
 * What must stand beside every figure.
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

/** @param {Shown} set */
function draw(set) {
  const recorded = isRecorded(set.id);
  const tag = recorded ? h("span.s-tag", "Recorded") : h("span.s-tag.s-live", "Yours");
  const picked = recorded && " These questions were written to show the effect.";
  const warnings = set.warnings.map((warning) => h("p.s-note", warning));
  fill(about, tag, h("span.s-muted", ` ${set.about}.`), picked, warnings);
  pictures.hidden =
    set.rows.length < 2 || (answerOnShow(set) != null && !set.rows.some((row) => row.why || !row.worst));
  table.element.hidden = !set.rows.length;
  threshold.draw(set);
  showAnswer();
  figures.draw(set);
  table.draw(set, threshold.value());
  // What was read from a file, and what was left out, must be seen before its figures.
  (recorded ? table.element : about).after(notes);
  fill(
    notes,
    set.notes.map((note) => h("p", note)),
  );
}

function drawProgress() {
  const item = chosen();
  progress.update(item, item && brief(item.title, 80));
  const sets = work.ofKind("samples").filter((each) => !each.single);
  const options = [...Object.entries(RECORDED_SETS), ...sets.map(({ id, title }) => [id, brief(title, 40)])];
  // Replacing the list would close it under the pointer while work goes on.
  const state = JSON.stringify([options, chosenId()]);
  if (picker.dataset.state === state) return;
  picker.dataset.state = state;
  fill(
    picker,
    (sets.length ? choice : tabRow)("Set", options, chosenId(), (id) => view.set("questions", id)),
  );
}
