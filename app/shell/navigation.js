// Moving between tabs. A tab never calls another: it writes where to go in the store, and brings that tab forward.
import { view } from "./store.js";

/** @type {(name: string) => void} */
export function showTab(name) {
  const tab = /** @type {HTMLElement | null} */ (
    document.querySelector(`button[role=tab][data-tab-id="${CSS.escape(name)}"]`)
  );
  if (tab) view.set("tab", name);
  tab?.click();
  window.scrollTo(0, 0);
}

/**
 * Runs `work` each time the element comes into view with its tab.
 * @type {(element: HTMLElement, work: () => unknown) => void}
 */
export function whenShown(element, work) {
  let shown = false;
  new ResizeObserver(() => {
    if (element.clientWidth && !shown) requestAnimationFrame(() => element.clientWidth && work());
    shown = element.clientWidth > 0;
  }).observe(element);
}

/** @param {NonNullable<View["explore"]>} place */
export function openRun(place) {
  view.set("explore", place);
  showTab("explore");
}

/**
 * Opens Explore's form for a pasted answer, filled in with this prompt and answer.
 * @type {(prompt: string, answer: string) => void}
 */
export function openAnswer(prompt, answer) {
  view.set("draft prompt", prompt);
  view.set("draft answer", answer);
  view.set("pasting", true);
  showTab("explore");
}

/** @param {CasePlace} place */
export function openCase(place) {
  const at = view.get("explore");
  view.set("clusters", { ...place, followed: `${at?.run} ${at?.step}` });
  showTab("clusters");
}

/** @param {string} [id] one of the visitor's races, or else the recorded one */
export function openRace(id) {
  view.set("race", id ?? null);
  view.set("pair", null);
  view.set("race wanted", true);
  showTab("compare");
}

/** @param {string[]} runs the ids of two runs to show side by side */
export function openPair(runs) {
  view.set("pair", { race: view.get("race") ?? null, runs });
  view.set("race wanted", true);
  showTab("compare");
}

/** @param {string} [source] of the results to show */
export function openBenchmarks(source) {
  if (source) view.set("bench source", source);
  showTab("compare");
}

/** @param {string} id */
export function openQuestions(id) {
  view.set("questions", id);
  showTab("questions");
}
