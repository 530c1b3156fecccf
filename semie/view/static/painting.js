// Draws the figure on the screen with plotly, animates a new beat, and saves the whole figure as a file.
import { button, download, h } from "./dom.js";
import { fittedFigure, wholeFigure } from "./figure.js";
import { theme } from "./plot.js";
import { elementsOf } from "./sketch.js";
import { BEATS, keyOf } from "./story.js";

/**
 * @import { Drawing, FigureView } from "./figure.js"
 * @import { Run } from "./run.js"
 * @typedef {{drawing: Drawing, zoom: number}} Painted
 */

const MOTION = { duration: 420, easing: "ease-in-out" };
/** The greatest height of a saved PNG, in pixels. Browsers cannot make a larger image. */
const HIGHEST_PNG = 16_000;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Returns whether plotly is loaded. A notebook's cell leaves it out to stay small, and draws SVG instead. */
const hasPlotly = () => "Plotly" in globalThis;

/**
 * Draws at the first of the `zooms` at which nothing has to be folded or left out, or else at the last.
 * @type {(element: HTMLElement, runs: Run[], view: FigureView, room: {width: number, height: number}, zooms: number[]) => Painted}
 */
export function paint(element, runs, asked, { width, height }, [zoom, ...smaller]) {
  const view = { ...asked, moving: asked.moving && !stillness.matches };
  const drawing = fittedFigure(runs, view, theme(element), { width: width / zoom, height: height / zoom });
  if (smaller.length && drawing.view.steps && !drawing.whole)
    return paint(element, runs, asked, { width, height }, smaller);

  for (const animation of element.getAnimations({ subtree: true })) animation.cancel();
  if (hasPlotly()) {
    const { data, layout } = drawing.sketch.plotted(zoom);
    Plotly.react(element, data, layout, { staticPlot: true });
  } else
    element.replaceChildren(new DOMParser().parseFromString(drawing.sketch.svg(zoom), "image/svg+xml").documentElement);
  /** @type {(group: string, frames: PropertyIndexedKeyframes) => void} */
  const animate = (group, frames) => {
    for (const part of view.moving ? elementsOf(element, group) : []) part.animate(frames, MOTION);
  };
  animate("arriving", { opacity: view.beat === BEATS.merge ? [0, 0, 1] : [0.2, 1] });
  animate("rising", { opacity: [0, 1], transform: ["translateY(12px)", "none"] });
  animate("fading", { opacity: [1, 0.25, 1] });
  for (const [place, way] of drawing.moves)
    animate(`wording${place}`, { transform: [`translateY(${way * zoom}px)`, "none"] });
  return { drawing, zoom };
}

/**
 * Returns the entries of the key to the figure of these runs, as elements for the page.
 * @param {Run[]} runs
 */
export const keyEntries = (runs) =>
  [...Map.groupBy(runs.flatMap(keyOf), ({ mark }) => mark).values()].map(([{ mark, words }]) =>
    h("span", h(`span.s-mark.s-mark-${mark}`), words),
  );

/**
 * Returns the buttons that save the whole figure as SVG or PNG, whatever part of it is in view.
 * @type {(shown: () => [runs: Run[], axis?: import("./figure.js").Axis]) => import("./dom.js").Child}
 */
export function saveButtons(shown) {
  const asPng = () => {
    const { data, layout } = wholeFigure(...shown()).plotted(1);
    const scale = Math.min(2, HIGHEST_PNG / layout.height);
    const { width, height } = layout;
    return Plotly.downloadImage({ data, layout }, { filename: "semie-figure", format: "png", width, height, scale });
  };
  return [
    button("Figure as SVG", () => download("semie-figure.svg", wholeFigure(...shown()).svg(), "image/svg+xml")),
    hasPlotly() && button("Figure as PNG", asPng),
  ];
}
