// The bar above the tree: moving through the run, the speed, and saving.
import { button, choice, fill, h } from "./dom.js";
import { saveFigure } from "./plot.js";
import { brief, madeBy } from "./text.js";

/** @import { Viewer } from "./viewer.js" */

const SPEEDS = [
  [1600, "slow"],
  [700, "normal"],
  [0, "fast"],
];
export const NORMAL_PAUSE = 700;
export const KEY = [
  ["●", "kept"],
  ["○", "merged: same meaning as a kept one"],
  ["×", "pruned: meaning too unlikely"],
  ["", "letter = meaning, size = weight, [×2] = sampled twice"],
];

/**
 * The controls are made once and only updated, so that a run which is playing never takes one from under the pointer.
 * @param {Viewer} viewer
 */
export function toolbar(viewer) {
  /** @type {(figure: HTMLElement, name: string, key: string[]) => HTMLButtonElement[]} */
  const save = (figure, name, key) =>
    ["svg", "png"].map((format) =>
      button(`${name} as ${format.toUpperCase()}`, () => {
        const header = viewer.run?.header;
        const about = header ? [`“${brief(header.prompt, 400)}”`, madeBy(header)] : [];
        const branch = header?.origin ? [`A branch from ${header.origin.description}`] : [];
        saveFigure(figure, `semie-${name.toLowerCase()}`, format, [...about, ...branch, ...key]);
      }),
    );
  const play = button("Play", () => viewer.togglePlay(), { hidden: Boolean(viewer.options.togglePlay) });
  const outline = button("Whole run", () => viewer.toggleOutline(), { title: "All steps at once (O)" });
  const position = h("span.s-position");
  const saves = [
    viewer.options.saveActions ?? [],
    save(viewer.tree, "Tree", [KEY.map((entry) => entry.join(" ").trim()).join(" · ")]),
    save(viewer.chart, "Chart", []),
  ];
  const menu = h(
    "details.s-menu",
    h("summary.s-button", "Save"),
    h(".s-menu-items", { onclick: () => menu.removeAttribute("open") }, saves),
  );
  const element = h(
    ".s-bar.s-toolbar",
    play,
    button("◀", () => viewer.jump(viewer.step - 1), { "aria-label": "Earlier step", title: "Earlier step (←)" }),
    position,
    button("▶", () => viewer.jump(viewer.step + 1), { "aria-label": "Later step", title: "Later step (→)" }),
    button("Next fork", () => viewer.nextFork(), { title: "The next step that adds a branch (F)" }),
    outline,
    h(".s-spacer"),
    choice("Speed", SPEEDS, NORMAL_PAUSE, (value) => {
      viewer.pause = Number(value);
    }),
    menu,
  );

  function update() {
    const steps = viewer.run?.steps.length ?? 0;
    for (const each of element.querySelectorAll("button")) each.disabled = !steps;
    position.textContent = steps ? `Step ${viewer.step + 1} of ${steps}` : "No steps";
    outline.setAttribute("aria-pressed", String(viewer.outline));
    fill(play, viewer.playing ? "Stop" : "Play");
  }
  return { element, update };
}
