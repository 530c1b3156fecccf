// An answer as text, each sentence tinted by its doubt, and what the other texts say on the chosen one.
import { h } from "../../semie/view/static/dom.js";
import { percent } from "../../semie/view/static/text.js";

/** @import { Child } from "../../semie/view/static/dom.js" */

const STANCES = { contradicts: "contradict it", silent: "do not say it", agrees: "agree" };
const OF_ONE = { contradicts: "contradicts it", silent: "does not say it", agrees: "agrees" };

/** @param {Sentence[]} sentences */
export const mostDoubted = (sentences) =>
  sentences.reduce((most, { doubt }, place) => ((doubt ?? -1) > (sentences[most].doubt ?? -1) ? place : most), 0);

/**
 * @param {Pick<AnswerView, "answer" | "sentences" | "by_meaning">} view
 * @param {number} chosen
 * @param {(place: number) => unknown} choose
 * @param {{actions?: Child, threshold?: number}} [options]
 */
export function sentencesPicture({ answer, sentences, by_meaning }, chosen, choose, { actions, threshold = 0.5 } = {}) {
  let at = 0;
  const pieces = sentences.map(({ text, doubt }, place) => {
    const start = answer.indexOf(text, at);
    const before = start < 0 ? " " : answer.slice(at, start);
    at = start < 0 ? at : start + text.length;
    const attributes = {
      role: "button",
      tabindex: 0,
      "aria-pressed": String(place === chosen),
      "data-key": `sentence ${place}`,
      title: doubt == null ? "Claims nothing" : `Doubt ${percent(doubt)}`,
      style: { "--doubt": String(doubt ?? 0) },
      onclick: () => choose(place),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        choose(place);
      },
    };
    const kind = doubt == null ? "s-muted" : doubt >= threshold ? "s-doubted" : "s-backed";
    return [before, h(`span.s-sentence.${kind}`, attributes, text)];
  });
  const key = h(
    "p.s-muted",
    h("span.s-backed", "Little doubt"),
    " · ",
    h("span.s-doubted", "in doubt"),
    " · grey claims nothing. Click a sentence.",
  );
  return h(
    ".s-columns.s-by-sentence",
    h(".s-stack", h("p.s-answer-text", pieces, answer.slice(at)), !by_meaning && key),
    h(".s-stack.s-evidence", { "aria-live": "polite" }, evidence(sentences[chosen], by_meaning), actions),
  );
}

/** @type {(sentence: Sentence, byMeaning: boolean) => Child} */
function evidence({ doubt, samples, source, ruling }, byMeaning) {
  const head = doubt == null ? "This sentence claims nothing." : `Doubt ${percent(doubt)}`;
  /** @type {(stance: string, title: string, found: Finding[]) => HTMLElement} */
  const group = (stance, title, found) =>
    h(
      `.s-stance.s-${stance}`,
      h("b", title),
      stance === "silent" && h("span.s-muted", ". Nearest:"),
      [...Map.groupBy(found, (each) => each.evidence.join(" … "))].map(([text, same]) =>
        h("p.s-quote", text || "(nothing)", same.length > 1 && h("b", ` ×${same.length}`)),
      ),
    );
  const groups = /** @type {Finding["stance"][]} */ (Object.keys(STANCES)).map((stance) => {
    const found = samples.filter((each) => each.stance === stance);
    const words =
      byMeaning && stance !== "agrees" ? "mean something else" : (found.length > 1 ? STANCES : OF_ONE)[stance];
    return found.length > 0 && group(stance, `${found.length} of ${samples.length} other samples ${words}`, found);
  });
  return [
    h("h3", head, ruling != null && h("span.s-muted", " as you ruled")),
    source && group(source.stance, `The source ${OF_ONE[source.stance]}`, [source]),
    groups,
    doubt != null &&
      !source &&
      !samples.length &&
      h("p", "There is no other sample, and no source, to check it against."),
  ];
}
