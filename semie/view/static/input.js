// What the pointer and the keys do in the viewer.
import { listenForKeys } from "./keys.js";
import { BEATS } from "./story.js";

/** @import { Viewer } from "./viewer.js" */

/** @type {TreeNode[]} the order of ↑ and ↓, fixed when a walk begins, since wordings move as they unfold */
let walk = [];

/**
 * Adds the viewer's handlers for the pointer and the keys.
 * @param {Viewer} viewer
 */
export function listen(viewer) {
  viewer.tree.addEventListener("click", (event) => {
    const { node, step } = targetOf(viewer, event);
    if (node) viewer.select(node, !(viewer.unfolded && node.id === viewer.node));
    else if (step !== undefined) viewer.selectStep(step);
  });
  viewer.tree.addEventListener("pointermove", (event) => {
    const { node, step } = targetOf(viewer, event);
    viewer.tree.style.cursor = node || step !== undefined ? "pointer" : "";
    const headline = step === undefined ? "" : `Step ${step + 1}: ${viewer.run?.steps[step].headline}`;
    viewer.tree.title = node?.text.trim() ?? headline;
  });
  listenForKeys(viewer.element, {
    ArrowLeft: () => viewer.earlier(),
    ArrowRight: () => viewer.later(viewer.options.stepForward),
    // A presenter's clicker sends these.
    PageUp: () => viewer.presenting && viewer.earlier(),
    PageDown: () => viewer.presenting && viewer.later(viewer.options.stepForward),
    ArrowUp: () => moveSelection(viewer, -1),
    ArrowDown: () => moveSelection(viewer, 1),
    Home: () => viewer.jump(0, viewer.presenting ? BEATS.sample : undefined),
    End: () => viewer.jump(viewer.last),
    Escape: () => (viewer.tour.open ? viewer.tour.leave() : viewer.presenting && viewer.togglePresenting()),
    " ": () => void viewer.togglePlay(),
    d: () => viewer.toggleDetails(),
    f: () => viewer.nextFork(),
    p: () => viewer.togglePresenting(),
  });
}

/**
 * Returns the wording under the pointer, if any, and the step whose column the pointer is in.
 * @type {(viewer: Viewer, event: MouseEvent) => {node?: TreeNode, step?: number}}
 */
function targetOf({ tree, painted, edge }, event) {
  if (!painted) return {};
  const { drawing, zoom } = painted;
  const frame = tree.getBoundingClientRect();
  const [x, y] = [(event.clientX - frame.left) / zoom, (event.clientY - frame.top) / zoom];
  const box = drawing.boxes.find(
    (each) => x >= each.x - 4 && x <= each.x + each.width && y >= each.y && y <= each.y + each.height,
  );
  const column = drawing.columns.find((each) => x >= each.x && x < each.x + each.width && each.index <= edge);
  return { node: box?.node, step: y >= drawing.top ? column?.index : undefined };
}

/**
 * Selects the next or the previous wording of the step. The order is meaning by meaning from the top, and through each
 * one's wordings. The first press only unfolds the meaning that is already chosen.
 * @type {(viewer: Viewer, by: number) => void}
 */
function moveSelection(viewer, by) {
  const step = viewer.run?.steps[viewer.step];
  if (!step) return;
  const boxes = viewer.painted?.drawing.boxes.filter((box) => box.column === viewer.step) ?? [];
  const top = (/** @type {TreeNode} */ node) => boxes.find((box) => box.node.cluster === node.cluster)?.y ?? 1e9;
  const isLead = (/** @type {TreeNode} */ node) => Number(step.cards[node.cluster].lead === node.id);
  if (!viewer.unfolded || !step.nodes.includes(walk[0]))
    walk = step.nodes.toSorted((a, b) => top(a) - top(b) || a.cluster - b.cluster || isLead(b) - isLead(a));
  const place = walk.findIndex((node) => node.id === viewer.node) + (viewer.unfolded ? by : 0);
  viewer.select(/** @type {TreeNode} */ (walk.at(place % walk.length)));
}
