// Draws a grade (right, wrong or cannot tell) in the same way for every tab.
import { h } from "../../semie/view/static/dom.js";

/** @param {boolean | null} correct null where the grader cannot tell */
export const gradeMark = (correct) =>
  correct == null
    ? h("b.s-muted", "? cannot tell")
    : h(correct ? "b.s-right" : "b.s-warning", correct ? "✓ right" : "✗ wrong");
