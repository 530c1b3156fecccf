// The frame around the tabs: the title, the models' status, the Your work button and the error bar.
import { fill, h } from "../../semie/view/static/dom.js";
import { errorBar } from "./errors.js";
import { status } from "./server.js";
import { followRemovedJudges } from "./taught.js";
import { workList } from "./work_list.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const { opener, dialog } = workList();
  const tagline = h("span.s-muted.s-tagline", "decoding that branches only where meanings diverge");
  fill(element, h("header.s-header", h("h1", "SEMIE Explorer"), tagline, h(".s-spacer"), status, opener));
  document.body.append(h(".semie", errorBar, dialog));
  followRemovedJudges();
}
