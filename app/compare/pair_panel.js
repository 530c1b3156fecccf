// Compare's figure of two runs: two lanes of the race on show, or any other two that the visitor picks.
import { choice, fill, h } from "../../semie/view/static/dom.js";
import { firstPair, SideBySide } from "../../semie/view/static/pair.js";
import { brief } from "../../semie/view/static/text.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { load, recordingOf } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { view, work } from "../shell/store.js";

/** @import { Race } from "./race.js" */

/**
 * Returns the figure with the two lists that choose its runs, and the function that draws the figure.
 * @param {() => Race | null} currentRace
 * @param {() => unknown} redraw draws the race again, which calls `update`
 */
export function pairPanel(currentRace, redraw) {
  const figure = new SideBySide();
  const pickers = h(".s-bar.s-pair-pickers");
  const recordings = new Panel({
    tab: "compare",
    wants: () => ({}),
    load: () => ask("explore.recordings"),
    draw: redraw,
  });

  /** Returns the ids of the two runs to show. The visitor's choice lasts until another race comes on show. */
  function chosen() {
    const asked = view.get("pair");
    const exists = (/** @type {string} */ id) => recordingOf(id) || work.find(id);
    if (asked && asked.race === (view.get("race") ?? null) && asked.runs.every(exists)) return asked.runs;
    const lanes = currentRace()?.lanes.map(({ run }) => run) ?? [];
    return firstPair(lanes).map((place) => lanes[place].id);
  }

  const runs = new Panel({ wants: chosen, load: (ids) => Promise.all(ids.map(load)), draw: redraw });
  // Each of these fetches the judge's verdicts on a finished run that had no judge. A refusal is not shown, because the
  // figure is still right without them.
  const afterwards = [0, 1].map(
    (side) =>
      new Panel({
        wants: (run = runs.reply?.[side]) => run?.answer && !run.header.judged && { run: run.id },
        load: (args) => ask("race.afterwards", args),
        draw: redraw,
        quiet: true,
      }),
  );

  /**
   * Puts this run on one side. If it is already on the other, the two runs change places.
   * @type {(side: number, id: string) => void}
   */
  function choose(side, id) {
    const before = chosen();
    const ids = before.map((each, place) => (place === side ? id : each === id ? before[side] : each));
    view.set("pair", { race: view.get("race") ?? null, runs: side < ids.length ? ids : [...ids, id] });
  }

  /** @returns {[id: string, name: string][]} */
  function options() {
    const own = work.ofKind("run").filter(({ parent }) => !work.get("race", parent));
    return [
      ...(currentRace()?.lanes ?? []).map(({ run, name }) => [run.id, name]),
      ...(recordings.reply ?? []).filter(({ listed }) => listed).map(({ id, title }) => [id, `Recorded: ${title}`]),
      ...own.map(({ id, header }) => [id, `Yours: ${header.label}, “${brief(header.prompt, 50)}”`]),
    ].map(([id, name]) => [id, name]);
  }

  function drawPickers() {
    const ids = chosen();
    const picker = (/** @type {string} */ label, /** @type {number} */ side) =>
      choice(label, options(), ids[side], (id) => choose(side, id));
    fill(pickers, currentRace() && ["Above", "Below"].map(picker));
  }
  whenChanged(() => [options(), chosen()], drawPickers);

  function update() {
    const sides = (runs.reply ?? []).flatMap((run, side) => {
      const name = currentRace()?.lanes.find((lane) => lane.run === run)?.name ?? run?.header.label ?? "";
      return run ? [{ run, name, afterwards: afterwards[side].isCurrent ? afterwards[side].reply : null }] : [];
    });
    figure.show(sides);
  }

  const isOfTheRace = () => chosen().every((id) => currentRace()?.lanes.some(({ run }) => run.id === id));
  return { element: h(".s-stack", pickers, figure.element), update, isOfTheRace };
}
