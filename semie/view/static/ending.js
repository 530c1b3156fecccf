// A finished run's whole answers side by side, each as it was written.
import { h } from "./dom.js";
import { verdictOf } from "./story.js";
import { symbols } from "./text.js";

/** @import { Run } from "./run.js" */

const CODE = /```|^(?: {2,}|\t)\S/m;

/** @param {Run} run */
export const nothingMerged = (run) =>
  run.steps.some((step) => step.meanings && step.nodes.length > 1) &&
  run.steps.every((step) => step.cards.length === step.nodes.length);

/** @type {(run: Run, ending: Conclusion) => HTMLElement[]} */
export function answersSideBySide(run, ending) {
  const columns = verdictOf(run, ending).groups.flatMap(({ answers, standing }) =>
    answers.map(({ text, won, cut }) =>
      h(
        ".s-whole-answer",
        h("b", won && "★ Winner · ", standing, cut && " · cut at the length limit"),
        h(CODE.test(text) ? "pre" : "p", { tabindex: 0 }, text.replace(/^\n+/, "") || "(empty)"),
      ),
    ),
  );
  return [
    h("h3", columns.length > 1 ? `All ${columns.length} answers` : "The whole answer"),
    h("p.s-muted", symbols(ending.why)),
    h(".s-whole-answers", columns),
  ];
}
