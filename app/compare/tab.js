// The Compare tab: the plot of many problems, a race on one, and the choice of decoders for both.
import { fill, h } from "../../semie/view/static/dom.js";
import { count } from "../../semie/view/static/text.js";
import { drawer } from "../shell/fields.js";
import { seedAndLength, settingsParts } from "../shell/settings.js";
import { site } from "../site/replies.js";
import { benchmarksPanel } from "./benchmarks.js";
import { decoders } from "./decoders.js";
import { racePanel } from "./race.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const choose = drawer("Decoders", decoders.element).toggle;
  const countDecoders = () => fill(choose, count(decoders.values().length, "decoder"));
  const settings = settingsParts({
    details: (chosen) => [...seedAndLength(chosen), ...(chosen.judge === "nli" ? [] : [`judge ${chosen.judge}`])],
    prompt: "race prompt",
    heeds: (name) => !["decoder", "budget", "cap"].includes(name),
  });
  const bar = h(".s-bar", choose, settings.toggle, h("span.s-muted", "A race uses ", settings.summary));
  const own = [!site && bar, decoders.element, settings.place];
  fill(element, benchmarksPanel(racePanel(), own));
  decoders.element.addEventListener("change", countDecoders);
  countDecoders();
}
