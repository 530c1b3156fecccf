// Draws the evidence on one sentence of an answer: one box for the source text, and one for the other samples.
import { h } from "../../semie/view/static/dom.js";

/** @import { Child } from "../../semie/view/static/dom.js" */

const OF_SEVERAL = { contradicts: "contradict it", silent: "do not say it", agrees: "agree" };
const OF_ONE = { contradicts: "contradicts it", silent: "does not say it", agrees: "agrees" };
const ABOVE_MARK = 48; // pixels of the source that stay in view above the evidence

/**
 * Returns a box that says whether the source backs the sentence. It holds the whole source, scrolled to the evidence.
 * @type {(parts: SourcePart[], sentence: Sentence, place: number, doubted: boolean) => Child}
 */
export function sourceBox(parts, { source, is_claim }, place, doubted) {
  if (!parts.length) return null;
  const text = h(
    ".s-source-text",
    { tabindex: 0, role: "region", "aria-label": "The source" },
    parts.map((part) => (part.sentences.includes(place) ? h("mark", part.text) : part.text)),
  );
  requestAnimationFrame(() => {
    text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - ABOVE_MARK;
  });
  if (!source || !is_claim) return h(".s-stance.s-source", h("b", "The source"), text);
  const name = source.cited.length ? `The cited passage [${source.cited.join(", ")}]` : "The source";
  // In a flagged answer the most doubted sentence is shown as doubted, even if the source agrees with it.
  const isWeak = doubted && source.stance === "agrees";
  const [stance, says] = isWeak ? ["silent", "may not back it"] : [source.stance, OF_ONE[source.stance]];
  const marked = stance === "silent" ? "The nearest text is marked." : "The evidence is marked.";
  const title = [h("b", `${name} ${says}.`), h("span.s-muted", ` ${marked}`)];
  return h(`.s-stance.s-source.s-${stance}`, title, text);
}

/**
 * Returns boxes that quote the other samples, grouped by whether they contradict the sentence, omit it or agree.
 * @type {(sentence: Sentence, byMeaning: boolean) => Child}
 */
export function samplesBox({ samples, is_claim }, byMeaning) {
  const groups = /** @type {Finding["stance"][]} */ (Object.keys(OF_ONE)).map((stance) => {
    const found = samples.filter((each) => each.stance === stance);
    const differs = found.length > 1 ? "mean something else" : "means something else";
    const words = byMeaning && stance !== "agrees" ? differs : (found.length > 1 ? OF_SEVERAL : OF_ONE)[stance];
    const quotes = [...Map.groupBy(found, (each) => each.evidence.join(" … "))].map(([text, same]) =>
      h("p.s-quote", text || "(nothing)", same.length > 1 && h("b", ` ×${same.length}`)),
    );
    const title = h("b", `${found.length} of ${samples.length} other samples ${words}`);
    const nearest = stance === "silent" && h("span.s-muted", ". Nearest:");
    return found.length > 0 && h(`.s-stance.s-${stance}`, title, nearest, quotes);
  });
  return is_claim && samples.length > 0 && h(".s-stack.s-samples", groups);
}
