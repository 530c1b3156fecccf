// The page's entry point. Gradio calls `mount` for the shell and for each tab, in no fixed order.
import { h } from "../../semie/view/static/dom.js";
import { firstTab } from "./address.js";
import { showTab, whenShown } from "./navigation.js";
import { view } from "./store.js";

const plotlyLoaded = new Promise((onload) =>
  document.head.append(h("script", { src: new URL("../../plotly.js", import.meta.url).href, onload })),
);

// The tab that the address or the stored view names. It is opened unless the visitor has already clicked another.
let returnTo = firstTab;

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
