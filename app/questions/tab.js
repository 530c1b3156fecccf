// The Questions tab: which set is on show, and the work that fills it in.
import { chatWords } from "../../semie/view/static/chat.js";
import { button, choice, download, fill, h } from "../../semie/view/static/dom.js";
import { brief, count, shortModel } from "../../semie/view/static/text.js";
import { byHandOf, correct, gradesOf } from "../shell/edits.js";
import { once, reporting } from "../shell/errors.js";
import { drawer } from "../shell/fields.js";
import { progressBar, stateOf } from "../shell/jobs.js";
import { openCase, whenShown } from "../shell/navigation.js";
import { ask } from "../shell/server.js";
import { RECORDED_SET } from "../shell/sets.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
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
const chosenId = () => chosen()?.id ?? RECORDED_SET;
const request = (/** @type {string} */ key) => ({
  key,
  corrections: Object.fromEntries(Object.entries(byHandOf(key)).map(([place, { labels }]) => [place, labels])),
  grades: gradesOf(key),
});
const open = (/** @type {number} */ index) => shown && openCase({ subject: shown.id, index });

const progress = progressBar();
const [picker, about, notes] = [h("span"), h(".s-about", "Loading…"), h(".s-stack.s-muted")];
const table = questionsTable(open, overrule);
const threshold = thresholdPanel(open, () => shown && table.draw(shown, threshold.value()));
const figures = curves();
const pictures = h(".s-questions.s-flat", { hidden: true }, threshold.element, figures.element);

const saveCsv = once(async () => {
  const key = chosenId();
  download(
    "semie-questions.csv",
    await ask("questions.csv", { ...request(key), threshold: view.get("questions threshold")?.[key] }),
    "text/csv",
  );
});

/** @param {HTMLElement} element */
export function mount(element) {
  const form = ownQuestionsForm((id) => {
    own.show(false);
    view.set("questions", id);
  });
  const own = drawer("Your own questions", form);
  const bar = h(
    ".s-bar",
    live(own.toggle),
    picker,
    h(".s-spacer"),
    button("Save CSV", saveCsv, { class: "s-button s-quiet" }),
  );
  const lead = h(
    ".s-panel.s-stack",
    h("p.s-lead", "Is the model making it up?"),
    h(
      "p.s-finding",
      "Ask it the same thing several times. If the answers disagree in meaning, it is probably guessing, ",
      "and its answer may be a hallucination.",
    ),
    about,
    pictures,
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
    about: describe(reply, Object.keys({ ...asked.corrections, ...asked.grades }).length),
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
        `T = ${asked.length}`,
        `1 greedy answer and ${asked.samples} samples each`,
      ]
    : [title];
  const n = rows.length < total ? `the first ${rows.length} of ${count(total, "question")}` : count(total, "question");
  return [n, ...made, judge, ...(corrected ? [`${corrected} corrected by hand`] : [])].join(" · ");
}

/** @param {Shown} set */
function draw(set) {
  const recorded = set.id === RECORDED_SET;
  const tag = recorded ? h("span.s-tag", "Recorded") : h("span.s-tag.s-live", "Yours");
  const picked = recorded && " These questions were written to show the effect.";
  const warnings = set.warnings.map((warning) => h("p.s-note", warning));
  fill(about, tag, h("span.s-muted", ` ${set.about}.`), picked, warnings);
  pictures.hidden = !set.rows.length;
  table.element.hidden = !set.rows.length;
  threshold.draw(set);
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
  const options = [[RECORDED_SET, "Recorded questions"], ...sets.map(({ id, title }) => [id, brief(title, 40)])];
  // Replacing the list would close it under the pointer while work goes on.
  const state = JSON.stringify([options, chosenId()]);
  if (picker.dataset.state === state) return;
  picker.dataset.state = state;
  fill(picker, sets.length > 0 && choice("Set", options, chosenId(), (id) => view.set("questions", id)));
}
