// Draws a finished run's whole answers side by side, each as it was written. Answers that voted together share a
// column.
import { h } from "./dom.js";
import { standingsOf } from "./story.js";
import { count, symbols } from "./text.js";

/** @import { Run } from "./run.js" */

const CODE = /```|^(?: {2,}|\t)\S/m;

/** @type {(run: Run, ending: Conclusion) => HTMLElement[]} */
export function answersSideBySide(run, ending) {
  const { groups, open } = standingsOf(run, ending);
  const columns = groups.map(({ answers, won, standing }) =>
    h(
      ".s-whole-answer",
      h("b", won && "★ Chosen · ", standing, answers.length > 1 && ` together, in ${answers.length} texts`),
      answers.map(({ text, cut }) =>
        h(
          CODE.test(text) ? "pre" : "p",
          { tabindex: 0 },
          text.replace(/^\n+/, "") || "(empty)",
          cut && h("span.s-muted", " [cut at the length limit]"),
        ),
      ),
    ),
  );
  return [
    h("h3", `${count(groups.length, "answer")}, whole`),
    h("p.s-muted", symbols(ending.why), open && ` Unfinished branches hold ${open}.`),
    h(".s-whole-answers", columns),
  ];
}
