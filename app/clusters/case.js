// Which step or question is open in Clusters, and the row that moves to another.
import { button, choice, fill, h, link } from "../../semie/view/static/dom.js";
import { brief, madeBy } from "../../semie/view/static/text.js";
import { openCase, openQuestions } from "../shell/navigation.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { load, recordingOf } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { RECORDED_SETS } from "../shell/sets.js";
import { view, work } from "../shell/store.js";
import { findMiss } from "./miss.js";

/** @typedef {Awaited<ReturnType<typeof loadCase>>} OpenCase */

export const [head, notes] = [h(".s-bar"), h(".s-stack")];

/**
 * Returns whether this run or set can be opened: it is recorded, or in Your work.
 * @param {string} subject
 */
export const exists = (subject) => Boolean(recordingOf(subject) || subject in RECORDED_SETS || work.find(subject));

function wantedPlace() {
  const place = view.get("clusters");
  return place && exists(place.subject) ? { subject: place.subject, index: place.index, rival: place.rival } : null;
}

/** @param {CasePlace} place */
async function loadCase({ subject, index: asked, rival }) {
  const miss = rival ? await findMiss(subject, rival) : null;
  const index = miss?.step ?? asked ?? 0;
  const [opened, run] = await Promise.all([ask("clusters.open_case", { subject, index }), load(subject)]);
  const branch = run?.about.root && run.header.origin ? ` · branch from ${run.header.origin.description}` : "";
  return { subject, index, rival, miss, opened, run, madeBy: run ? madeBy(run.header) + branch : opened.title };
}

export const casePanel = new Panel({ tab: "clusters", wants: wantedPlace, load: loadCase, draw });
whenChanged(() => [wantedPlace()?.subject], draw);

/**
 * Returns the open case, or null while another run or set is being opened, so that one run's meanings are never shown
 * as another's.
 * @returns {OpenCase | null}
 */
export const caseOnShow = () => (casePanel.reply?.subject === wantedPlace()?.subject ? casePanel.reply : null);

function draw() {
  const shown = caseOnShow();
  const isOpening = wantedPlace() && !(casePanel.isCurrent && casePanel.refusal);
  const why = isOpening
    ? "Opening…"
    : "Run a step in Explore to see its meanings here, or bring your own samples below.";
  fill(head, shown ? moveControls(shown) : h("p.s-muted", why));
  fill(
    notes,
    shown?.miss?.describe(shown.opened.original),
    shown?.opened.notes.map((note) => h("p.s-muted", note)),
  );
}

/** @param {OpenCase} shown */
function moveControls({ subject, index, opened: { groups, count }, run }) {
  const go = (/** @type {number} */ to) => openCase({ subject, index: to });
  const unit = groups ? "question" : "step";
  const names = groups?.map((name, place) => [place, `${place + 1}. ${brief(name, 90)}`]);
  const at = view.get("explore");
  return [
    (run || count > 1) && [
      button("◀", () => go(index - 1), { disabled: index === 0, "aria-label": `Earlier ${unit}` }),
      names ? choice("Question", names, index, (place) => go(Number(place))) : h("b", `Step ${index + 1} of ${count}`),
      button("▶", () => go(index + 1), { disabled: index + 1 === count, "aria-label": `Later ${unit}` }),
    ],
    groups && !work.get("samples", subject)?.single && link("Back to Questions", () => openQuestions(subject)),
    groups && at?.step != null && link("Show Explore's step", () => openCase({ subject: at.run, index: at.step })),
  ];
}
