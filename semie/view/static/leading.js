// The leading text, shaded by each step's entropy.

import { markedText } from "./chat.js";
import { h } from "./dom.js";

/** @import { Run } from "./run.js" */

/**
 * Only the end that differs is written again, so that a long text costs a step no more than a short one.
 * @param {(node: TreeNode) => unknown} onNode
 */
export function leadingText(onNode) {
  const element = h(".s-text", { tabindex: 0 });
  /** @type {TreeNode[]} */
  let written = [];

  /** @type {(run: Run, node: TreeNode) => HTMLElement} */
  function piece(run, node) {
    const { entropy, written: isUsers } = run.steps[node.step];
    const style = { "--shade": `${Math.round(45 * Math.min(1, (entropy ?? 0) / Math.log(5)))}%` };
    const title = `Step ${node.step + 1}: ${isUsers ? "your own text" : `entropy ${entropy?.toFixed(2) ?? "not measured"}`}`;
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
    current?.classList.add("s-current");
    const inView = /** @type {HTMLElement | null} */ (current ?? element.lastChild);
    element.scrollTop = (inView?.offsetTop ?? 0) - 20;
  }
  return { element, update };
}
