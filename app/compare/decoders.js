// The decoders in plain words, and the choice of which to race.
import { h } from "../../semie/view/static/dom.js";
import { draft } from "../shell/fields.js";
import { decoderName } from "../shell/frontier.js";
import { form } from "../shell/server.js";

/** @type {Record<string, string>} */
export const IN_SHORT = {
  semie: "Branches where meanings differ",
  "semie-plus": "Our extension: sentences, then a vote",
  greedy: "Always the likeliest token",
  "adaptive-consistency": "Samples until one answer leads",
  "best-of-n": "The likeliest of several answers",
  "self-consistency": "A vote among several answers",
  beam: "A fixed number of likely paths",
  eden: "Keeps more branches where the next token is unsure. This is EDEN as the SEMIE paper states it.",
};

/**
 * Returns a decoder's position in the page's order of decoders. One that is not listed comes last.
 * @param {string} decoder
 */
export const placeOf = (decoder) => [...Object.keys(IN_SHORT), decoder].indexOf(decoder);

const ticks = Object.entries(form.decoders)
  .sort(([a], [b]) => placeOf(a) - placeOf(b))
  .map(([name, { label, runs }]) => ({
    name,
    box: draft(`compare decoder ${name}`, "input", { type: "checkbox", "aria-label": label }, runs),
  }));
const labels = ticks.map(({ name, box }) =>
  h("label.s-field.s-tick", box, h("span", decoderName(name), h(".s-muted", IN_SHORT[name]))),
);

export const decoders = {
  element: h(".s-panel.s-decoder-ticks", { id: "compare-decoders", role: "group", "aria-label": "To race" }, labels),
  values: () => ticks.filter(({ box }) => box.checked).map(({ name }) => name),
};
