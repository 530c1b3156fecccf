// Above the tree: what the run on show is, and its branches beside it.
import { fill, h, link } from "../../semie/view/static/dom.js";
import { brief, count, madeBy, oneLine } from "../../semie/view/static/text.js";
import { openRun } from "../shell/navigation.js";
import { familyOf } from "../shell/runs.js";

const SOURCES = { recorded: "Recorded run", live: "Live run", opened: "Opened file", benchmark: "Benchmark run" };

/** @type {(about: RunWork, recording: Recording | undefined, step: () => number) => HTMLElement[]} */
export function aboutRun(about, recording, step) {
  const family = familyOf(about);
  return [
    h(
      ".s-about",
      h(`span.s-tag.s-${about.source}`, SOURCES[about.source]),
      h("span.s-muted", ` ${madeBy(about.header)} `),
      h("b.s-run-prompt", { title: about.header.prompt }, brief(about.header.prompt, 260)),
      recording?.note && h("span.s-muted", ` ${recording.note}`),
      recording && [" ", stepLink(recording, step)],
    ),
    h(".s-family", family.length > 1 && family.map((member, place) => outcomeCard(member, place, about))),
  ];
}

/**
 * The link stays out of the address bar, where a reload would follow it and leave whatever came after.
 * @type {(recording: Recording, step: () => number) => HTMLElement}
 */
function stepLink({ name }, step) {
  const shown = h("span");
  const copy = async () => {
    const address = new URL(`#${new URLSearchParams({ run: name, step: String(step() + 1) })}`, location.href).href;
    const input = h("input", { value: address, readonly: true, size: 44, "aria-label": "Link" });
    fill(shown, " ", input);
    /** @type {HTMLInputElement} */ (input).select();
    await navigator.clipboard?.writeText(address).then(
      () => shown.append(" copied"),
      () => {},
    );
  };
  return h("span", link("Link to this step", copy), shown);
}

/** @type {(member: RunWork, place: number, shown: RunWork) => HTMLElement} */
function outcomeCard({ id, header, outcome }, place, shown) {
  const text = outcome?.text ?? "not finished yet";
  return h(
    "button.s-panel.s-outcome",
    { onclick: () => openRun({ run: id }), "aria-pressed": String(id === shown.id), title: text, "data-key": id },
    h("span", h("b", place ? `Branch ${place}` : "Original"), header.origin && ` from ${header.origin.description}`),
    h("span", oneLine(text.length > 150 ? `…${text.slice(-150)}` : text)),
    outcome && h("span.s-muted", `score ${outcome.score.toFixed(3)} · ${count(outcome.tokens, "token")}`),
  );
}
