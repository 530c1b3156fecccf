// The Compare tab: the choice of decoders, and its two halves.
import { fill, h } from "../../semie/view/static/dom.js";
import { count } from "../../semie/view/static/text.js";
import { drawer, tabRow } from "../shell/fields.js";
import { seedAndLength, settingsParts } from "../shell/settings.js";
import { view } from "../shell/store.js";
import { site } from "../site/replies.js";
import { benchmarksPanel } from "./benchmarks.js";
import { decoders } from "./decoders.js";
import { racePanel } from "./race.js";

const MODES = [
  ["race", "One prompt"],
  ["problems", "Many problems"],
];

/** @param {HTMLElement} element */
export function mount(element) {
  const [modes, race, problems] = [h("div"), racePanel(), benchmarksPanel()];
  const choose = drawer("Decoders", decoders.element).toggle;
  const countDecoders = () => fill(choose, count(decoders.values().length, "decoder"));
  const settings = settingsParts({
    details: (chosen) => [...seedAndLength(chosen), `judge ${chosen.judge}`],
    prompt: "race prompt",
    usesPrompt: () => view.get("compare mode") !== "problems",
    heeds: (name) => !["decoder", "budget", "cap"].includes(name),
  });
  const bar = h(
    ".s-bar",
    modes,
    !site && [choose, settings.toggle, h("span.s-muted", "A race uses ", settings.summary)],
  );
  fill(element, h(".s-stack", bar, decoders.element, settings.place, race, problems));

  function draw() {
    const mode = view.get("compare mode") ?? "race";
    fill(
      modes,
      tabRow("What to race on", MODES, mode, (chosen) => view.set("compare mode", chosen)),
    );
    race.hidden = mode !== "race";
    problems.hidden = mode === "race";
    settings.update();
  }
  decoders.element.addEventListener("change", countDecoders);
  view.watch("compare mode", draw);
  countDecoders();
  draw();
}
