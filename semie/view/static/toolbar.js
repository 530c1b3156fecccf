// The bar under the picture: moving through the run, the speed, the ways of looking at it, and saving.
import { CHART_KEY } from "./chart.js";
import { button, choice, fill, h, menu } from "./dom.js";
import { saveFigure } from "./plot.js";
import { brief, madeBy } from "./text.js";

/** @import { Viewer } from "./viewer.js" */

const SPEEDS = [
  [1600, "slow"],
  [700, "normal"],
  [0, "fast"],
];
export const NORMAL_PAUSE = 700;
/** Not needed on a projector. */
const ASIDE = { class: "s-button s-quiet s-aside s-extra" };
/** @type {Record<string, string>} a saved figure has no marks in its key */
const IN_WORDS = { leading: "Tinted: ", dropped: "Dashed: " };
const OUTLINE_KEY = [["", "● kept, ○ merged, × dropped, ■ ended. The bold line leads. ⚠ marks a warning."]];

/**
 * What the marks in the picture mean.
 * @param {Viewer} viewer
 */
export function keyOf({ run, edge, outline }) {
  if (outline) return OUTLINE_KEY;
  const drops = run?.steps.some((step) => step.clusters.some((cluster) => !cluster.kept));
  return [
    [
      "card",
      run?.steps.at(-1)?.meanings
        ? "A box is one meaning. Click it for all its wordings."
        : "A box is one way to go on.",
    ],
    ["band", "Thickness and % show its weight: how strongly the model backs it."],
    ["leading", `The ${run?.answer && edge === run.last ? "winning" : "leading"} path.`],
    ...(drops
      ? [["dropped", run?.header.judged && !run.steps.some((step) => step.edit) ? "Dropped as too light." : "Dropped."]]
      : []),
  ];
}

/**
 * The controls are made once and only updated, so that a run which is playing never takes one from under the pointer.
 * @param {Viewer} viewer
 */
export function toolbar(viewer) {
  const pictureKey = () => keyOf(viewer).map(([mark, words]) => `${IN_WORDS[mark] ?? ""}${words}`);
  /** @type {(figure: HTMLElement, name: string, key: () => string) => HTMLButtonElement[]} */
  const save = (figure, name, key) =>
    ["svg", "png"].map((format) =>
      button(`${name} as ${format.toUpperCase()}`, () => {
        const header = viewer.run?.header;
        const about = header ? [`“${brief(header.prompt, 400)}”`, madeBy(header)] : [];
        const branch = header?.origin ? [`A branch from ${header.origin.description}`] : [];
        saveFigure(figure, `semie-${name.toLowerCase()}`, format, [...about, ...branch, key()]);
      }),
    );
  const play = button("Play", () => viewer.togglePlay(), { class: "s-button s-primary" });
  const outline = button("Whole run", () => viewer.toggleOutline(), { ...ASIDE, title: "All steps at once (O)" });
  const details = button("Details", () => viewer.toggleDetails(), {
    class: "s-button s-extra",
    title: "Arithmetic, warnings and budget (D)",
  });
  const present = button("Present", () => viewer.togglePresenting(), {
    class: "s-button s-quiet s-present s-extra",
    title: "Large type (P)",
  });
  const position = h("span.s-position");
  const working = h("span.s-working");
  const saves = menu("Save", [
    viewer.options.saveActions,
    save(viewer.tree, "Tree", () => pictureKey().join(" ").replace(" Click it for all its wordings.", "")),
    save(viewer.chart.element, "Chart", () => CHART_KEY),
  ]);
  const speed = choice("Speed", SPEEDS, NORMAL_PAUSE, (value) => {
    viewer.player.pause = Number(value);
  });
  for (const each of [saves, speed]) each.classList.add("s-aside", "s-extra");
  const element = h(
    ".s-bar.s-toolbar",
    play,
    button("◀", () => viewer.earlier(), { "aria-label": "Earlier step", title: "Earlier step (←)" }),
    position,
    button("▶", () => viewer.later(), { "aria-label": "Later step", title: "Later step (→)" }),
    button("Next fork", () => viewer.nextFork(), { ...ASIDE, title: "The next step that adds a branch (F)" }),
    outline,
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
    position.textContent = steps ? `Step ${viewer.step + 1} of ${steps}` : "No steps";
    working.hidden = !steps || viewer.player.awaited !== viewer.run;
    working.textContent = `The model is writing step ${steps + 1}…`;
    outline.setAttribute("aria-pressed", String(viewer.outline));
    details.setAttribute("aria-pressed", String(viewer.detailed));
    play.hidden = Boolean(viewer.options.togglePlay) && !viewer.presenting;
    present.disabled &&= !viewer.presenting;
    fill(play, viewer.player.playing ? "Stop" : "Play");
    fill(present, viewer.presenting ? "Leave (Esc)" : "Present");
  }
  return { element, update };
}
