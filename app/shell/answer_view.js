// Draws an answer under its verdict, with each sentence tinted by its doubt, and the evidence on the chosen sentence.
import { h } from "../../semie/view/static/dom.js";
import { count, percent } from "../../semie/view/static/text.js";
import { samplesBox, sourceBox } from "./answer_evidence.js";
import { markdown } from "./markdown.js";

/** @import { Child } from "../../semie/view/static/dom.js" */

/**
 * Returns a doubt in whole percent, rounded down. Rounded up, it could show the threshold's figure and not be flagged.
 * @param {number} doubt
 */
export function doubtPercent(doubt) {
  const nearest = Math.round(100 * doubt);
  if (doubt > 0 && doubt < 0.01) return "<1%";
  return percent((nearest / 100 > doubt ? nearest - 1 : nearest) / 100);
}

/**
 * Returns the place of the sentence with the greatest doubt.
 * @param {Sentence[]} sentences
 */
export const mostDoubted = (sentences) =>
  sentences.reduce((most, { doubt }, place) => ((doubt ?? -1) > (sentences[most].doubt ?? -1) ? place : most), 0);

/**
 * Returns whether the sentence at `place` is shown as doubted. It is if its doubt reaches the threshold. So is the most
 * doubted sentence of a flagged answer, because several mild doubts can add up to a flag.
 * @type {(view: AnswerView, place: number, threshold: number) => boolean}
 */
export function isDoubted({ doubt, sentences, by_result }, place, threshold) {
  const explainsFlag = doubt != null && doubt >= threshold && !by_result && place === mostDoubted(sentences);
  return explainsFlag || (sentences[place].doubt ?? -1) >= threshold;
}

/**
 * Returns the answer with its verdict, beside the evidence on the `chosen` sentence. A click on a sentence calls
 * `choose`.
 * @param {AnswerView} view
 * @param {number} chosen
 * @param {(place: number) => unknown} choose
 * @param {{actions?: Child, threshold?: number}} [options]
 */
export function sentencesPicture(view, chosen, choose, { actions, threshold = 0.5 } = {}) {
  const { sentences, by_meaning } = view;

  /** @type {(place: number, content: Child, ends: boolean) => Child} */
  function sentence(place, content, ends) {
    const { doubt, is_claim } = sentences[place];
    const doubted = isDoubted(view, place, threshold);
    const attributes = {
      role: "button",
      tabindex: ends ? 0 : -1,
      "aria-pressed": String(place === chosen),
      "data-key": ends && `sentence ${place}`,
      "data-note": ends && !by_meaning && (doubt == null ? "not checked" : doubted && doubtPercent(doubt)),
      title: standing(sentences[place]),
      style: { "--doubt": String(doubt ?? 0) },
      onclick: () => choose(place),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        choose(place);
      },
    };
    const kind = doubted ? "s-doubted" : doubt == null ? "s-unchecked" : is_claim ? "s-backed" : "s-muted";
    return h(`span.s-sentence.${kind}`, attributes, content);
  }

  const against = view.source.length ? "the source" : "the other samples";
  const key = h(
    "p.s-muted.s-sentence-key",
    "Click a sentence. ",
    h("span.s-backed", "Backed"),
    " · ",
    h("span.s-doubted", "in doubt, with a ", h("u", "word"), ` that is not in ${against}`),
    sentences.some((each) => !each.is_claim) && " · A grey sentence states no fact",
  );
  const picked = sentences[chosen];
  const title = h(
    "h3",
    `This sentence: ${standing(picked)}`,
    picked.ruling != null && h("span.s-muted", " as you ruled"),
  );
  return h(
    ".s-stack",
    verdict(view, threshold, against),
    h(
      ".s-columns.s-by-sentence",
      h(".s-stack", h(".s-answer-text", markdown(view.blocks, sentence)), !by_meaning && key),
      h(
        ".s-stack.s-evidence",
        !by_meaning && h("div", { "aria-live": "polite" }, title),
        sourceBox(view.source, picked, chosen, isDoubted(view, chosen, threshold)),
        samplesBox(picked, by_meaning),
        actions,
      ),
    ),
  );
}

/** @param {Sentence} sentence */
function standing({ doubt, is_claim, ruling }) {
  if (doubt == null) return "not checked";
  return is_claim || ruling != null ? `doubt ${doubtPercent(doubt)}` : "states no fact";
}

/** @type {(view: AnswerView, threshold: number, against: string) => HTMLElement} */
function verdict(view, threshold, against) {
  const { doubt, unchecked, sentences, by_meaning, by_result } = view;
  const doubted = sentences.filter((_, place) => isDoubted(view, place, threshold)).length;
  if (doubt == null) return h("p.s-answer-verdict.s-is-unchecked", h("b", "Not checked. "), unchecked);
  const flagged = doubt >= threshold;
  const some = `${doubted} of ${count(sentences.length, "sentence")} may not be backed by ${against}.`;
  const none = `Every claim seems to be backed by ${against}.`;
  const finding =
    by_meaning || by_result
      ? "The doubt is the share of the other samples that give another answer."
      : doubted
        ? some
        : none;
  return h(
    `p.s-answer-verdict.${flagged ? "s-is-flagged" : "s-is-backed"}`,
    h("b", `${flagged ? "Flagged" : "Not flagged"}, doubt ${doubtPercent(doubt)}. `),
    finding,
  );
}
