// The Clusters tab: its parts, and how it follows the step that is on show in Explore.
import { fill, h } from "../../semie/view/static/dom.js";
import { whenChanged } from "../shell/panel.js";
import { isSet } from "../shell/sets.js";
import { view } from "../shell/store.js";
import { exists, head, notes } from "./case.js";
import * as caseDebugger from "./debugger.js";
import * as tools from "./judge_tools.js";
import { ownSamplesPanel } from "./own_samples.js";
import * as teach from "./teach.js";

/** @param {HTMLElement} element */
export function mount(element) {
  fill(element, h(".s-stack", head, notes, caseDebugger.element, teach.element, ownSamplesPanel(), tools.element));
  view.watch("tab", () => (view.get("tab") === "clusters" ? followExplore() : endWhatIf()));
  // A run that plays on in Explore must not move the step that the visitor is reading here.
  whenChanged(
    () => [view.get("explore"), hasOwnPlace()],
    () => hasOwnPlace() || followExplore(),
  );
}

function hasOwnPlace() {
  const place = view.get("clusters");
  return Boolean(place?.followed && exists(place.subject));
}

function endWhatIf() {
  const place = view.get("clusters");
  if (place) view.set("clusters", { ...place, changes: undefined, pair: undefined });
}

/** Opens the step that Explore shows, if Explore has moved since Clusters last looked. A set of samples stays open. */
function followExplore() {
  const [own, at] = [view.get("clusters"), view.get("explore")];
  if (view.get("tab") !== "clusters" || !at || at.step == null || at.step < 0 || !exists(at.run)) return;
  const followed = `${at.run} ${at.step}`;
  // This place came from a link, which was followed before Explore had a step.
  if (own?.followed === "") view.set("clusters", { ...own, followed });
  if (own && exists(own.subject) && ([followed, ""].includes(own.followed) || isSet(own.subject))) return;
  view.set("clusters", { subject: at.run, index: at.step, followed });
}
