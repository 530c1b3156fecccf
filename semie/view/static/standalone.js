// Shows a run and its branches, or a race, in an exported page or a notebook's cell, where there is no server.
import { choice, fill, h } from "./dom.js";
import { firstPair, SideBySide } from "./pair.js";
import { followSystemTheme } from "./plot.js";
import { Run } from "./run.js";
import { Viewer } from "./viewer.js";

/**
 * @param {HTMLElement} element
 * @param {{wholes: AllFrames[], member: number, step: number | null}} saved the runs, and where to open
 */
export function showRun(element, { wholes, member, step }) {
  followSystemTheme();

  const runs = wholes.map((whole) => new Run(whole));
  const names = runs.map((run, place) => [
    place,
    place ? `Branch ${place}: ${run.header.origin?.description}` : "Original",
  ]);
  /** @type {HTMLElement | false} */
  const picker = runs.length > 1 && choice("Run", names, member, (place) => viewer.show(runs[Number(place)]));
  const viewer = new Viewer(element, { controls: picker });
  viewer.show(runs[member], step ?? undefined);
}

/**
 * @param {HTMLElement} element
 * @param {{wholes: AllFrames[], afterwards: (import("./stretches.js").Afterwards | null)[]}} saved
 */
export function showRace(element, { wholes, afterwards }) {
  followSystemTheme();

  const sides = wholes.map((whole, place) => ({
    run: new Run(whole),
    name: whole.header.label,
    afterwards: afterwards[place],
  }));
  const chosen = firstPair(sides.map(({ run }) => run));
  const figure = new SideBySide();
  const show = () => figure.show(chosen.map((place) => sides[place]));
  const names = sides.map(({ name }, place) => [place, name]);
  const pickers = chosen.map((place, side) =>
    choice(side ? "Below" : "Above", names, place, (value) => {
      chosen[side] = Number(value);
      show();
    }),
  );
  fill(element, h(".s-panel", h("p.s-prompt", wholes[0].header.prompt), h(".s-bar", pickers), figure.element));
  show();
}
