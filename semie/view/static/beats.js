// The strip under the figure, which tells one step in its four beats.
import { fill, h } from "./dom.js";
import { BEATS, beatsOf, hasBeats, plainHeadline } from "./story.js";
import { symbols } from "./text.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Run } from "./run.js"
 */

/**
 * Returns the strip's element, and the function that updates it. A click on a beat calls `onBeat`.
 * @param {(beat: number) => unknown} onBeat
 */
export function beatsStrip(onBeat) {
  const [title, actions, note] = [h("h3"), h("span.s-bar.s-step-actions"), h("p.s-muted")];
  const beats = Object.values(BEATS).map((beat) => h(".s-beat", { onclick: () => onBeat(beat) }));
  const row = h(".s-beats", { role: "group", "aria-label": "The four stages of this step" }, beats);
  const element = h("section.s-step", h(".s-bar", title, h(".s-spacer"), actions), row, note);

  /** @type {(run: Run, index: number, beat: number, node: TreeNode | undefined, own: Child) => void} */
  function update(run, index, beat, node, own) {
    const step = run.steps[index];
    fill(title, h("span.s-muted", `Step ${index + 1}: `), plainHeadline(step, beat));
    fill(actions, own);
    row.hidden = !hasBeats(step);
    note.hidden = hasBeats(step);
    const why = node && symbols(`${step.clusters[node.cluster].letter}: ${node.why}`);
    fill(note, step.edit && !step.written ? `Edited: ${step.edit}` : why);
    for (const [place, [name, ...lines]] of beatsOf(step, run.header.settings).entries()) {
      const words = lines.map((line) => h("span.s-beat-line", symbols(line)));
      fill(beats[place], h("b", `${place + 1}. ${name}`), " ", h("span.s-beat-words", words));
      beats[place].classList.toggle("s-now", place === beat);
      beats[place].classList.toggle("s-under-way", place === beat && beat < BEATS.branch);
      beats[place].classList.toggle("s-to-come", place > beat);
    }
  }
  return { element, update };
}
