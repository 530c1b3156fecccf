// Draws what stands around the figure: the run's source, a recording's note, and a card for each branch.
import { h, link } from "../../semie/view/static/dom.js";
import { count, oneLine } from "../../semie/view/static/text.js";
import { openPair, openRun } from "../shell/navigation.js";
import { familyOf } from "../shell/runs.js";

const SOURCES = { recorded: "Recorded run", live: "Live run", opened: "Opened file", benchmark: "Benchmark run" };

/** @param {RunWork} about */
export const sourceTag = ({ source }) => h(`span.s-tag.s-${source}`, SOURCES[source]);

/** @type {(recording: Recording, all: Recording[]) => import("../../semie/view/static/dom.js").Child} */
export function recordingNote({ id, note, picked, beside }, all) {
  const other = all.find((each) => each.name === beside);
  return [
    h("span", note),
    picked && h("span.s-muted", ` ${picked}`),
    other && [" ", link(`See it beside “${other.title}”`, () => openPair([id, other.id]))],
  ];
}

/**
 * Returns a card for each run of this run's family, or false if it has no branches.
 * @param {RunWork} about
 */
export function outcomeCards(about) {
  const family = familyOf(about);
  return family.length > 1 && family.map((member, place) => outcomeCard(member, place, about));
}

/** @type {(member: RunWork, place: number, shown: RunWork) => HTMLElement} */
function outcomeCard({ id, header, outcome }, place, shown) {
  const text = outcome?.text ?? "not finished yet";
  return h(
    "button.s-panel.s-outcome",
    { onclick: () => openRun({ run: id }), "aria-pressed": String(id === shown.id), title: text, "data-key": id },
    h("span", h("b", place ? `Branch ${place}` : "Original"), header.origin && ` from ${header.origin.description}`),
    h("span", oneLine(text.length > 150 ? `…${text.slice(-150)}` : text)),
    outcome &&
      h("span.s-muted", header.scored && `score ${outcome.score.toFixed(3)} · `, count(outcome.tokens, "token")),
  );
}
