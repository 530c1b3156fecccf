// An exported page: the run and its branches, with no server behind them.
import { choice, fill, h } from "./dom.js";
import { followSystemTheme } from "./plot.js";
import { Run } from "./run.js";
import { madeBy } from "./text.js";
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
  const [about, body] = [h("span.s-muted"), h("div")];
  const picker = runs.length > 1 && choice("Run", names, member, (place) => show(runs[Number(place)]));
  fill(element, h("p.s-prompt", runs[0].header.prompt), h(".s-bar", about, picker), body);
  const viewer = new Viewer(body);

  /** @type {(run: Run, at?: number) => void} */
  function show(run, at) {
    fill(about, madeBy(run.header));
    viewer.show(run, at);
  }
  show(runs[member], step ?? undefined);
}
