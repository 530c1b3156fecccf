// What the pointer and the keys do in the viewer.
import { stepAt } from "./chart.js";
import { listenForKeys } from "./keys.js";
import { BEATS } from "./story.js";

/**
 * @import { Box } from "./tree.js"
 * @import { Viewer } from "./viewer.js"
 */

/** @type {TreeNode[]} the order of ↑ and ↓, fixed when a walk begins, since cards move as they unfold */
let walk = [];

/** @param {Viewer} viewer */
export function listen(viewer) {
  viewer.tree.addEventListener("click", (event) => {
    const box = boxAt(viewer, event);
    if (!box) return;
    if (viewer.outline || box.column < 0) viewer.reveal(box.node);
    else viewer.select(box.node, !(viewer.unfolded && box.node.id === viewer.node));
  });
  viewer.tree.addEventListener("pointermove", (event) => {
    const node = boxAt(viewer, event)?.node;
    viewer.tree.style.cursor = node ? "pointer" : "";
    viewer.tree.title = node?.text.trim() ?? "";
  });
  const scrub = (/** @type {PointerEvent} */ event) => {
    if (!event.buttons || !viewer.run?.steps.length) return;
    if (event.type === "pointerdown") viewer.chart.element.setPointerCapture(event.pointerId);
    const index = stepAt(viewer.chart.element, viewer.run, event);
    if (index !== viewer.step) viewer.jump(index);
  };
  viewer.chart.element.addEventListener("pointerdown", scrub);
  viewer.chart.element.addEventListener("pointermove", scrub);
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
    o: () => viewer.toggleOutline(),
    p: () => viewer.togglePresenting(),
  });
}

/**
 * In the outline any click finds the nearest node. Among cards, it must hit one.
 * @type {(viewer: Viewer, event: MouseEvent) => Box | null}
 */
function boxAt(viewer, event) {
  const frame = viewer.tree.getBoundingClientRect();
  const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
  const distance = (/** @type {Box} */ box) =>
    Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
  if (!viewer.boxes.length) return null;
  const nearest = viewer.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
  return viewer.outline || distance(nearest) < 4 ? nearest : null;
}

/**
 * Card by card from the top, and through each card's wordings. The first press opens the card that is chosen.
 * @type {(viewer: Viewer, by: number) => void}
 */
function moveSelection(viewer, by) {
  const step = viewer.run?.steps[viewer.step];
  if (!step) return;
  const cards = viewer.boxes.filter(
    (box) => box.column === viewer.step && step.cards[box.node.cluster].lead === box.node.id,
  );
  const top = (/** @type {TreeNode} */ node) => cards.find((box) => box.node.cluster === node.cluster)?.top ?? 1e9;
  const isLead = (/** @type {TreeNode} */ node) => Number(step.cards[node.cluster].lead === node.id);
  if (!viewer.unfolded || !step.nodes.includes(walk[0]))
    walk = step.nodes.toSorted((a, b) => top(a) - top(b) || a.cluster - b.cluster || isLead(b) - isLead(a));
  const place = walk.findIndex((node) => node.id === viewer.node) + (viewer.unfolded ? by : 0);
  viewer.select(/** @type {TreeNode} */ (walk.at(place % walk.length)));
}
