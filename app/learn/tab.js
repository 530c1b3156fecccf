// The Learn tab: one lesson on screen at a time. The lessons themselves are in lessons/.
import { button, fill, h } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { symbols } from "../../semie/view/static/text.js";
import { attempt, showError } from "../shell/errors.js";
import { openQuestions, openRace, openRun } from "../shell/navigation.js";
import { isSame, Panel, whenChanged } from "../shell/panel.js";
import { recordedId } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { view } from "../shell/store.js";
import "./lessons/lesson_1_merging.js";
import "./lessons/lesson_2_pairs.js";
import "./lessons/lesson_3_width.js";
import "./lessons/lesson_4_estimates.js";
import "./lessons/lesson_5_lookahead.js";
import "./lessons/lesson_6_hallucination.js";
import "./lessons/lesson_7_voting.js";
import "./lessons/lesson_8_regret.js";
import "./lessons/lesson_9_cost.js";
import "./lessons/lesson_10_decoders.js";
import { pages } from "./pages.js";
import { formula } from "./parts.js";

/** @type {Map<LessonPage, HTMLElement>} a page keeps its state while another is on show */
const built = new Map();
const parts = { nav: h("nav.s-switch.s-lesson-nav", { "aria-label": "Lessons" }), body: h("div") };
/**
 * Fetches, once, the step of a recorded run that each page points to.
 * @type {Panel<object, Replies["learn.sightings"]>}
 */
const sightings = new Panel({
  tab: "learn",
  wants: () => ({}),
  load: async () => sightings.reply ?? ask("learn.sightings"),
});
let shouldFocusTitle = false;

/** @type {(page: LessonPage, controls: LessonState) => Promise<LessonData>} */
function dataOf(page, controls) {
  const [name, state] = page.request(controls);
  return ask("learn.picture", { name, state });
}

/** @param {HTMLElement} element */
export function mount(element) {
  fill(element, h("p.s-muted", "Loading…"));
  whenChanged(
    () => [sightings.reply, view.get("lesson")],
    () => {
      if (!sightings.reply) return;
      if (!built.size) fill(element, h(".s-stack.s-learn", parts.nav, parts.body));
      // A link names a page by its key, or a lesson by its number.
      const name = view.get("lesson");
      const linked = pages.find(({ key, lesson }) => key === name || String(lesson) === name);
      drawPage(linked ?? pages[0]);
      if (name && !linked) showError(`There is no lesson named ${name.slice(0, 60)}.`);
    },
  );
}

/** @param {LessonPage} page */
function drawPage(page) {
  view.set("lesson", page.key);
  const firstPages = pages.filter((each, place) => each.lesson !== pages[place - 1]?.lesson);
  fill(
    parts.nav,
    firstPages.map((first) => [
      first.lesson === 8 && h("span.s-muted.s-lesson-name", "deeper:"),
      h(
        "button.s-button",
        {
          "aria-pressed": String(first.lesson === page.lesson),
          "aria-label": `Lesson ${first.lesson}: ${first.short}`,
          "data-key": first.key,
          onclick: () => view.set("lesson", first.key),
        },
        h("b", first.lesson),
        h("span.s-lesson-name", ` ${first.short}`),
      ),
    ]),
  );
  if (!built.has(page)) built.set(page, build(page));
  fill(parts.body, built.get(page));
  if (shouldFocusTitle) parts.body.querySelector("h2")?.focus({ preventScroll: true });
  shouldFocusTitle = false;
}

/**
 * Opens a page, and moves the focus to its title, since the button that had the focus leaves with the old page.
 * @param {LessonPage} page
 */
function goTo(page) {
  shouldFocusTitle = true;
  view.set("lesson", page.key);
  window.scrollTo(0, 0);
}

/** @param {LessonPage} page */
function build(page) {
  const live = liveStage(page);
  const siblings = pages.filter((each) => each.lesson === page.lesson);
  const partLinks =
    siblings.length > 1 &&
    siblings.map((each, place) => [
      " · ",
      each === page ? `part ${place + 1}` : button(`part ${place + 1}`, () => goTo(each), { class: "s-link" }),
    ]);
  // What the real run shows would give the answer away, so it waits for the guess.
  const note = h(
    "span",
    { hidden: true },
    sightings.reply?.[page.key]?.note ?? page.inTheRace ?? page.inQuestions,
    " ",
  );
  return h(
    "article.s-panel.s-lesson",
    { "data-page": page.key },
    h(
      ".s-lesson-text",
      h("header", h("small.s-muted", `Lesson ${page.lesson}`, partLinks), h("h2", { tabindex: -1 }, page.title)),
      page.text.map((paragraph) => h("p", symbols(paragraph))),
      page.formulas?.map(([notation, label]) => h(".s-formula", formula(notation), h("span.s-muted", label))),
    ),
    question(page, live, () => note.removeAttribute("hidden")),
    live.element,
    closing(page, note),
  );
}

/**
 * Returns a page's controls and picture, and the function `set` that changes their state.
 * @param {LessonPage} page
 */
function liveStage(page) {
  let state = page.start;
  /** @type {Panel<LessonState, LessonData>} */
  const panel = new Panel({ wants: () => state, load, draw: drawPicture, oneAtATime: true });
  const controls = (page.controls ?? []).map((make) => make(set));
  const [picture, readout] = [h(".s-lesson-picture"), h(".s-readout", { role: "status" })];
  const figures = (page.figures ?? []).map(({ title, height, draw }, place) =>
    figure(
      title,
      `semie-${page.key}-${place + 1}`,
      height,
      (canvas) => panel.args && panel.reply && draw(canvas, panel.reply, panel.args),
    ),
  );
  const element = h(
    "section.s-try",
    { "aria-label": "Try it" },
    h("p", h("b", "Try it. "), symbols(page.prompt)),
    controls.length > 0 &&
      h(
        ".s-knobs",
        controls.map((control) => control.element),
      ),
    picture,
    figures.map((each) => each.element),
    readout,
  );

  /**
   * Returns the data for a state. Some controls change only the drawing, and then the last reply is used again.
   * @param {LessonState} wanted
   */
  async function load(wanted) {
    const isSameRequest = panel.args && panel.reply && isSame(page.request(wanted), page.request(panel.args));
    return isSameRequest ? panel.reply : dataOf(page, wanted);
  }

  function drawPicture() {
    const { args: drawn, reply: data } = panel;
    element.ariaBusy = String(!panel.isCurrent);
    if (!drawn || !data) return;
    fill(picture, page.picture?.(data, drawn, set));
    for (const each of figures) each.redraw();
    fill(
      readout,
      [page.readout(data, drawn)].flat().map((line) => h("p", symbols(line))),
    );
  }

  /** @type {SetLessonState} */
  function set(change) {
    state = { ...state, ...change };
    for (const control of controls) control.show(state);
    element.ariaBusy = "true";
    // A panel that is loading asks for the newest state by itself, once its reply is drawn.
    if (!panel.isLoading) attempt(() => panel.refresh())();
  }

  set({});
  return { element, set };
}

/** @type {(page: LessonPage, live: ReturnType<typeof liveStage>, onGuess: () => void) => HTMLElement} */
function question(page, live, onGuess) {
  const { ask: wording, options, right, answer, caveat } = page.question;
  const state = { ...page.start, ...page.question.state };
  const reply = h(".s-reply", { "aria-live": "polite" });
  const showMe = () => {
    live.set(state);
    live.element.scrollIntoView({ block: "nearest" });
  };
  const guess = (/** @type {number} */ chosen) =>
    attempt(async () => {
      const data = await dataOf(page, state);
      for (const [place, each] of buttons.entries()) each.setAttribute("aria-pressed", String(place === chosen));
      const verdict = chosen === right ? h("b.s-right", "Right. ") : h("b.s-warning", "Not quite. ");
      fill(
        reply,
        h(
          "p",
          verdict,
          symbols(answer(data, state)),
          " ",
          button("Show me in the picture", showMe, { class: "s-link" }),
        ),
        caveat && h("p.s-note", symbols(caveat(data))),
      );
      onGuess();
    });
  const buttons = options.map((option, place) => button(option, guess(place), { "aria-pressed": "false" }));
  return h("section.s-question", h("p", h("b", "Predict. "), symbols(wording)), h(".s-bar", buttons), reply);
}

/** @type {(page: LessonPage, note: HTMLElement) => HTMLElement} */
function closing(page, note) {
  const sighting = sightings.reply?.[page.key];
  const link = page.inQuestions
    ? button("Open all of them in Questions", () => openQuestions("questions:paragraphs"), { class: "s-link" })
    : sighting
      ? button(
          `Open step ${sighting.step} in Explore`,
          () => openRun({ run: recordedId(sighting.recording), step: sighting.step - 1 }),
          { class: "s-link" },
        )
      : button("Open the race in Compare", () => openRace(), { class: "s-link" });
  const next = pages[pages.indexOf(page) + 1];
  return h(
    ".s-closing",
    h("p", h("b", "In a real run. "), note, link),
    next &&
      button(next.lesson === page.lesson ? "Next part →" : "Next lesson →", () => goTo(next), {
        class: "s-button s-primary",
      }),
  );
}
