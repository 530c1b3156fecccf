// Keeps the page's address and the store's view in step with each other, so that Back, a reload and a copied link all
// work.
import { showError } from "./errors.js";
import { showTab } from "./navigation.js";
import { recordedId } from "./runs.js";
import { RECORDED_SETS } from "./sets.js";
import { view, work } from "./store.js";

/** @typedef {Record<string, string | number | null | undefined>} Place */

const nameOf = (id = "") => id.replace(/^recording:0:/, "");
const idOf = (/** @type {string} */ name) =>
  /^(recording|questions):/.test(name) || work.find(name) ? name : recordedId(name);
/** Converts an index to the number in the address, which counts from 1. */
const numberOf = (/** @type {number | undefined} */ index) => (index == null || index < 0 ? undefined : index + 1);
const indexOf = (text = "") => Number.parseInt(text, 10) - 1 || (text === "1" ? 0 : undefined);

/** @type {Record<string, {place(): Place, go(asked: Record<string, string>): unknown}>} */
const TABS = {
  explore: {
    place: () => ({ run: nameOf(view.get("explore")?.run), step: numberOf(view.get("explore")?.step) }),
    go: ({ run, step }) => run && view.set("explore", { run: idOf(run), step: indexOf(step) }),
  },
  learn: {
    place: () => ({ lesson: view.get("lesson") }),
    go: ({ lesson }) => lesson && view.set("lesson", lesson),
  },
  compare: {
    place: () => ({ results: view.get("bench source") || "recorded", race: view.get("race") ?? "recorded" }),
    go({ results, race }) {
      if (results) view.set("bench source", results === "recorded" ? "" : results);
      if (race) view.set("race", race === "recorded" ? null : race);
    },
  },
  questions: {
    place(set = view.get("questions") ?? Object.keys(RECORDED_SETS)[0]) {
      return { set: set.replace("questions:", ""), question: numberOf(view.get("questions answer")?.[set]) };
    },
    go({ set, question }) {
      if (!set) return;
      const id = `questions:${set}`;
      if (!(id in RECORDED_SETS || work.find(id)))
        return showError("This link points to a set of questions that is not saved in this browser.");
      view.set("questions answer", { ...view.get("questions answer"), [id]: indexOf(question) });
      view.set("questions", id);
    },
  },
  clusters: {
    place: () => ({ of: nameOf(view.get("clusters")?.subject), step: numberOf(view.get("clusters")?.index) }),
    go({ of, step }, at = view.get("explore")) {
      const followed = at?.step == null ? "" : `${at.run} ${at.step}`;
      if (of) view.set("clusters", { subject: idOf(of), index: indexOf(step), followed });
    },
  },
};

const asked = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Writes the place that the address names into the store, and returns the name of its tab. */
function follow() {
  const place = asked();
  const tab = place.tab ?? ("lesson" in place ? "learn" : "run" in place || "tour" in place ? "explore" : undefined);
  if (tab in TABS) TABS[tab].go(place);
  if ("tour" in place) view.set("tour", true);
  return tab;
}

/**
 * Writes the current place into the address. A new place adds an entry to the browser's history, but a move to another
 * step, or a place that only gains a detail, replaces the current entry.
 */
function write() {
  const [tab, before] = [view.get("tab") ?? "", asked()];
  // If the address has changed, the visitor pressed Back and the hashchange event is still to come. Writing would undo
  // that.
  if (!(tab in TABS) || location.hash !== knownHash) return;
  const place = Object.entries({ tab, ...TABS[tab].place() }).flatMap(([key, value]) =>
    value ? [[key, String(value)]] : [],
  );
  const isNew = !followed && place.some(([key, value]) => key !== "step" && key in before && before[key] !== value);
  const address = `#${new URLSearchParams(place)}`;
  followed = false;
  try {
    if (address !== location.hash) history[isNew ? "pushState" : "replaceState"](null, "", address);
  } catch {} // Safari limits how often the history may change. The next move writes the address again
  knownHash = location.hash;
}

let [timer, followed, knownHash] = [0, true, location.hash];
for (const key of /** @type {const} */ ([
  "tab",
  "explore",
  "lesson",
  "bench source",
  "race",
  "questions",
  "questions answer",
  "clusters",
]))
  view.watch(key, () => {
    clearTimeout(timer);
    timer = setTimeout(write);
  });

addEventListener("hashchange", () => {
  showError("");
  [followed, knownHash] = [true, location.hash];
  const tab = follow();
  if (tab) showTab(tab);
  timer = setTimeout(write);
});

// The tab to open first. After a reload the address is ignored, because the stored view holds more, such as a what-if.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
export const firstTab = (arrival?.type === "reload" && view.get("tab")) || follow() || view.get("tab");
