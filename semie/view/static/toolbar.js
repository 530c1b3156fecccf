// The bar under the figure: moving through the run, the speed, the ways of looking at it, and saving.
import { button, choice, fill, h, menu } from "./dom.js";
import { saveButtons } from "./painting.js";

/** @import { Viewer } from "./viewer.js" */

const SPEEDS = [
  [1600, "slow"],
  [700, "normal"],
  [0, "fast"],
];
export const NORMAL_PAUSE = 700;

/**
 * Returns the toolbar's element, and the function that updates it. The controls are made only once, so that a playing
 * run never replaces one under the pointer.
 * @param {Viewer} viewer
 */
export function toolbar(viewer) {
  const play = button("Play", () => viewer.togglePlay(), { class: "s-button s-primary" });
  const details = button("Details", () => viewer.toggleDetails(), {
    class: "s-button s-extra",
    title: "Show this step's calculation, warnings and cost (key: D)",
  });
  const present = button("Present", () => viewer.togglePresenting(), {
    class: "s-button s-quiet s-present",
    title: "Large type (P)",
  });
  const position = h("span.s-position");
  const scrubber = /** @type {HTMLInputElement} */ (
    h("input.s-scrubber", { type: "range", min: 1, "aria-label": "Step" })
  );
  scrubber.oninput = () => viewer.jump(scrubber.valueAsNumber - 1);
  const working = h("span.s-working");
  const saves = menu("Save", [saveButtons(() => [viewer.run ? [viewer.run] : []]), viewer.options.saveActions]);
  const speed = choice("Speed", SPEEDS, NORMAL_PAUSE, (value) => {
    viewer.player.pause = Number(value);
  });
  speed.classList.add("s-aside", "s-extra");
  saves.classList.add("s-aside");
  const element = h(
    ".s-bar.s-toolbar",
    play,
    button("◀", () => viewer.earlier(), { "aria-label": "Earlier step", title: "Earlier step (←)" }),
    position,
    button("▶", () => viewer.later(), { "aria-label": "Later step", title: "Later step (→)" }),
    scrubber,
    button("Next fork", () => viewer.nextFork(), {
      class: "s-button s-quiet s-aside s-extra",
      title: "The next step that adds a branch (F)",
    }),
    speed,
    h(".s-spacer"),
    working,
    present,
    saves,
    details,
  );

  function update() {
    const steps = viewer.run?.steps.length ?? 0;
    for (const each of element.querySelectorAll("button")) each.disabled = !steps;
    fill(position, steps ? `Step ${viewer.step + 1} of ${steps}` : "No steps");
    Object.assign(scrubber, { max: steps, value: viewer.step + 1, hidden: steps < 2 });
    scrubber.ariaValueText = `Step ${viewer.step + 1}: ${viewer.run?.steps[viewer.step]?.headline}`;
    working.hidden = !steps || viewer.player.awaited !== viewer.run;
    fill(working, `The model is writing step ${steps + 1}…`);
    details.setAttribute("aria-pressed", String(viewer.detailed));
    play.hidden = Boolean(viewer.options.togglePlay) && !viewer.presenting;
    present.disabled &&= !viewer.presenting;
    fill(play, viewer.player.playing ? "Stop" : "Play");
    fill(present, viewer.presenting ? "Leave (Esc)" : "Present");
  }
  return { element, update };
}
