// An exported page: the run and its branches, with no server behind them.
import { choice } from "./dom.js";
import { followSystemTheme } from "./plot.js";
import { Run } from "./run.js";
import { Viewer } from "./viewer.js";

/**
 * @param {HTMLElement} element
 * @param {{wholes: AllFrames[], member: number, step: number | null}} saved the runs, and where to open
 */
export function standalone(element, { wholes, member, step }) {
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
