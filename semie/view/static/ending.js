// A finished run's answers, and why one of them won.
import { h, link } from "./dom.js";
import { brief, count, oneLine, percent, symbols } from "./text.js";

/** @type {(run: import("./run.js").Run, ending: Conclusion, onNode: (node: TreeNode) => unknown) => HTMLElement} */
export function endingPanel(run, { why, answers }, onNode) {
  const row = (/** @type {Conclusion["answers"][number]} */ { node, text, cut, won, score, ballot, votes }) => {
    const end =
      oneLine(text.trim().length > 70 ? `…${text.trim().slice(-70)}` : text.trim()).toWellFormed() || "(empty)";
    const last = run.nodes.get(node);
    const share = votes && (run.header.settings.weights === "carried" ? percent(votes) : count(votes, "vote"));
    const scoring = run.header.scored && `score ${score.toFixed(3)}`;
    const facts = [ballot != null && `“${brief(ballot, 24)}”`, share, scoring, cut && "cut at T"];
    return h(
      "li",
      link(won ? h("b", end) : end, () => last && onNode(last), { title: text, "data-key": `answer ${node}` }),
      h("span.s-muted", ` ${facts.filter(Boolean).join(" · ")}`),
    );
  };
  return h(
    "section.s-ending",
    h("p", h("b", "The end. "), symbols(why)),
    answers.length > 1 && h("details", h("summary", `All ${answers.length} answers`), h("ol", answers.map(row))),
  );
}
