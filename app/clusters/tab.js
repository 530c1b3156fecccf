// The Clusters tab: which decision is under the glass, and the tools around it.
import { button, choice, fill, h, link } from "../../semie/view/static/dom.js";
import { brief, madeBy } from "../../semie/view/static/text.js";
import { reporting } from "../shell/errors.js";
import { openCase, openQuestions, whenShown } from "../shell/navigation.js";
import { load, recordingOf } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { isSet, RECORDED_SETS } from "../shell/sets.js";
import { view, work } from "../shell/store.js";
import * as glass from "./debugger.js";
import * as tools from "./judge_tools.js";
import { findMiss } from "./miss.js";
import { ownSamplesPanel } from "./own_samples.js";
import * as teach from "./teach.js";

const [head, notes] = [h(".s-bar"), h(".s-stack")];
/** @type {View["clusters"] | undefined} */
let drawn;

const where = (/** @type {CasePlace} */ { subject, index, rival }) => JSON.stringify([subject, index, rival]);
const exists = (/** @type {string} */ subject) =>
  Boolean(recordingOf(subject) || subject in RECORDED_SETS || work.find(subject));

/** @param {HTMLElement} element */
export function mount(element) {
  clear("Loading…");
  fill(element, h(".s-stack", head, notes, glass.element, teach.element, ownSamplesPanel(), tools.element));
  const update = reporting(() => element.clientWidth && (followExplore() || show()));
  whenShown(element, () => {
    drawn = undefined; // the run may have grown
    update();
  });
  view.watch("clusters", () => {
    if (view.get("clusters")?.subject !== glass.subjectOnShow()) clear("Opening…");
    tools.update();
    update();
  });
  view.watch("tab", () => {
    const { changes, ...place } = view.get("clusters") ?? { subject: "", followed: "" };
    if (changes && view.get("tab") !== "clusters") view.set("clusters", place);
  });
  view.watch("explore", () => (!drawn || view.get("clusters")?.followed === "") && update());
  work.watch(() => {
    if (!drawn || !element.clientWidth) return;
    if (!exists(drawn.subject)) return update();
    glass.catchUp();
    tools.update();
  });
}

/** Takes over Explore's step if that has moved, unless the visitor's own samples are here. */
function followExplore() {
  const [own, at] = [view.get("clusters"), view.get("explore")];
  if (!at || at.step == null || at.step < 0 || !exists(at.run)) return false;
  const followed = `${at.run} ${at.step}`;
  if (own?.followed === "") view.set("clusters", { ...own, followed }); // a link, which came before Explore had a step
  if (own && exists(own.subject) && ([followed, ""].includes(own.followed) || isSet(own.subject))) return false;
  view.set("clusters", { subject: at.run, index: at.step, followed });
  return true;
}

/**
 * So that one run's clusters never pass for another's.
 * @param {string} why
 */
function clear(why) {
  fill(head, h("p.s-muted", why));
  fill(notes);
  tools.follow(null);
  teach.follow(null);
  glass.show(null);
}

async function show() {
  const place = view.get("clusters");
  if (place && drawn && where(place) === where(drawn) && exists(place.subject)) return glass.catchUp();
  drawn = place && exists(place.subject) ? place : undefined;
  if (!place || !drawn)
    return clear("Run a step in Explore to see its meanings here, or bring your own samples below.");
  const { subject, rival } = place;
  const miss = rival ? await findMiss(subject, rival) : null;
  const index = miss?.step ?? place.index ?? 0;
  const [opened, run] = await Promise.all([ask("clusters.open_case", { subject, index }), load(subject)]);
  if (drawn !== place) return;
  drawHead(subject, index, opened, run?.about);
  fill(
    notes,
    miss?.describe(opened.original),
    opened.notes.map((note) => h("p.s-muted", note)),
  );
  tools.follow({ subject, opened, run, rival });
  teach.follow(run && !run.header.judged ? null : { subject, index, opened });
  const branch = run?.about.root && run.header.origin ? ` · branch from ${run.header.origin.description}` : "";
  await glass.show({ subject, index, opened, madeBy: run ? madeBy(run.header) + branch : opened.title });
}

/** @type {(subject: string, index: number, opened: OpenedCase, run: RunWork | undefined) => void} */
function drawHead(subject, index, { groups, count }, run) {
  const go = (/** @type {number} */ to) => openCase({ subject, index: to });
  const unit = groups ? "question" : "step";
  const names = groups?.map((name, place) => [place, `${place + 1}. ${brief(name, 90)}`]);
  const at = view.get("explore");
  fill(
    head,
    (run || count > 1) && [
      button("◀", () => go(index - 1), { disabled: index === 0, "aria-label": `Earlier ${unit}` }),
      names ? choice("Question", names, index, (place) => go(Number(place))) : h("b", `Step ${index + 1} of ${count}`),
      button("▶", () => go(index + 1), { disabled: index + 1 === count, "aria-label": `Later ${unit}` }),
    ],
    groups && !work.get("samples", subject)?.single && link("Back to Questions", () => openQuestions(subject)),
    groups && at?.step != null && link("Show Explore's step", () => openCase({ subject: at.run, index: at.step })),
  );
}
