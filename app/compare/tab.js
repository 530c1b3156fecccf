// The Compare tab: the choice of decoders, and its two ways to race them.
import { fill, h } from "../../semie/view/static/dom.js";
import { tabRow, tickBoxes } from "../shell/fields.js";
import { decoderOptions } from "../shell/frontier.js";
import { form } from "../shell/server.js";
import { seedAndLength, settingsLine } from "../shell/settings.js";
import { view } from "../shell/store.js";
import { problemSetPanel } from "./problem_set.js";
import { racePanel } from "./race.js";

const MODES = [
  ["race", "One prompt"],
  ["problems", "A set of problems"],
];

/** @param {HTMLElement} element */
export function mount(element) {
  const decoders = tickBoxes("compare decoder", "Decoders", decoderOptions(), form.usual);
  decoders.element.id = "compare-decoders";
  const [modes, race, problems] = [h("div"), racePanel(decoders.values), problemSetPanel(decoders.values)];
  const settings = settingsLine({ details: (chosen) => [...seedAndLength(chosen), `judge ${chosen.judge}`] });
  fill(element, h(".s-stack", h(".s-bar.s-spread", modes, decoders.element), settings, race, problems));

  function draw() {
    const mode = view.get("compare mode") ?? "race";
    fill(
      modes,
      tabRow("What to race on", MODES, mode, (chosen) => view.set("compare mode", chosen)),
    );
    race.hidden = mode !== "race";
    problems.hidden = mode === "race";
  }
  view.watch("compare mode", draw);
  draw();
}
