// An answer sentence by sentence, each with where the model ends up when it runs on from there.
import { h } from "./dom.js";
import { clusterColour } from "./plot.js";
import { brief, count } from "./text.js";

const NO_ANSWER = "no answer";
const COLOURED = 5;

/** @type {(turns: Turns, temperature: number, action?: (place: number) => import("./dom.js").Child) => HTMLElement[]} */
export function turnsPicture({ sentences, outcomes, decided, finding, tokens }, temperature, action) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [name, times] of outcomes.flatMap(Object.entries)) totals.set(name, (totals.get(name) ?? 0) + times);
  const ranked = [...totals].sort((a, b) => b[1] - a[1]).flatMap(([name]) => (name === NO_ANSWER ? [] : [name]));
  const rankOf = (/** @type {string} */ name) => [...ranked, name].indexOf(name);
  const colourOf = (/** @type {string} */ name) =>
    rankOf(name) < Math.min(COLOURED, ranked.length) ? clusterColour(rankOf(name)) : "#8a8f98";

  /** @param {Record<string, number>} own */
  function shares(own) {
    const counted = Object.entries(own).sort(([a], [b]) => rankOf(a) - rankOf(b));
    const draws = counted.reduce((sum, [, times]) => sum + times, 0);
    const words = counted.map(([name, times]) => `${name} (${times} of ${draws})`);
    const parts = counted.map(([name, times], place) =>
      h("span", { title: words[place], style: { flex: times, "--colour": colourOf(name) } }, brief(name, 60)),
    );
    return [
      h(".s-shares", { role: "img", "aria-label": words.join(", ") }, parts),
      h("small.s-muted", draws > 0 && count(draws, "ending")),
    ];
  }

  const rows = ["Before it writes anything", ...sentences].map((text, place) => {
    const turns = place - 1 === decided;
    const words = place
      ? [text, turns && h("b.s-decided", " ◄ decided here"), " ", action?.(place - 1)]
      : h("span.s-muted", text);
    return h(`.s-turn-row${turns ? ".s-turning" : ""}`, h("p", words), shares(outcomes[place]));
  });
  const how = `A bar shows the final answers that the model reaches when it runs on from the end of that sentence, at temperature ${temperature}.`;
  return [
    h("p.s-turn-finding", { role: "status" }, finding),
    h(".s-turn-rows", rows),
    h("p.s-muted", `${how} That took ${count(tokens, "token")}.`),
  ];
}
