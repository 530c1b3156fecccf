// The leading text, shaded darkest where the fewest samples agree with it.

import { markedText } from "./chat.js";
import { h } from "./dom.js";
import { percent } from "./text.js";

/** @import { Run } from "./run.js" */

/** The shade's opacity in percent, where no other sample agrees. */
const DARKEST = 60;

/**
 * Returns the leading text's element, and the function that updates it. An update replaces only the end that has
 * changed, so it is as quick for a long text as for a short one.
 * @param {(node: TreeNode) => unknown} onNode
 */
export function leadingText(onNode) {
  const element = h(".s-text", { tabindex: 0 });
  /** @type {TreeNode[]} */
  let written = [];

  /** @type {(run: Run, node: TreeNode) => HTMLElement} */
  function piece(run, node) {
    const { clusters, meanings, written: isUsers } = run.steps[node.step];
    const agreement = meanings && !isUsers ? clusters[node.cluster].agreement : null;
    const style = { "--shade": `${Math.round(DARKEST * (1 - (agreement ?? 1)))}%` };
    const agreeing =
      agreement === null ? "no judge compared the samples" : `${percent(agreement)} of the samples agree`;
    const title = `Step ${node.step + 1}: ${isUsers ? "your own text" : agreeing}`;
    return h(isUsers ? "span.s-yours" : "span", { style, title, onclick: () => onNode(node) }, markedText(node));
  }

  /** @type {(run: Run | null, last: number, selected: number) => void} */
  function update(run, last, selected) {
    const path = run?.leadingPath(last) ?? [];
    const same = path.findLastIndex((node, place) => node === written[place]) + 1;
    for (const stale of [...element.children].slice(same)) stale.remove();
    if (run) element.append(...path.slice(same).map((node) => piece(run, node)));
    written = path;
    element.querySelector(".s-current")?.classList.remove("s-current");
    const current = element.children[path.findIndex((node) => node.step === selected)];
    if (path.length > 1) current?.classList.add("s-current");
  }
  return { element, update };
}
