// Where the page starts. Gradio calls `mount` for the shell and for each tab, in no fixed order.
import { h } from "../../semie/view/static/dom.js";
import { showError } from "./errors.js";
import { takeLink } from "./links.js";
import { showTab, whenShown } from "./navigation.js";
import { view } from "./store.js";

const plotlyLoaded = new Promise((onload) =>
  document.head.append(h("script", { src: new URL("../../plotly.js", import.meta.url).href, onload })),
);

/** Gradio mounts a tab only when it is first shown, so a tab cannot follow its links by itself. */
const linkedTab = () => (location.hash.includes("lesson=") ? "learn" : takeLink("tab")?.get("tab"));
addEventListener("hashchange", () => {
  showError(""); // here, since a tab that did it would wipe another's word on the link
  const tab = linkedTab();
  if (tab) showTab(tab);
});

// A reload returns to the tab, unless a link or a quick click has chosen another.
let returnTo = location.hash ? linkedTab() : view.get("tab");

/** @type {(folder: string, element: HTMLElement) => Promise<void>} */
export async function mount(folder, element) {
  if (folder !== "shell") {
    if (returnTo && !document.querySelector("[role=tab][data-tab-id=explore][aria-selected=false]")) showTab(returnTo);
    returnTo = undefined;
    await plotlyLoaded;
    whenShown(element, () => view.set("tab", folder));
  }
  (await import(`../${folder}/tab.js`)).mount(element);
}
