// A static site's entry point. It draws the row of tabs that Gradio would, with the same class names, so that page.css
// applies.
import { h } from "../../semie/view/static/dom.js";
import { followSystemTheme } from "../../semie/view/static/plot.js";
import { mount } from "../shell/mount.js";
import { site } from "./replies.js";

const tabs = (site?.tabs ?? []).map((name) => {
  const attributes = { role: "tab", id: `tab-${name}`, "data-tab-id": name, onclick: () => choose(name) };
  const body = h(".semie");
  return {
    name,
    body,
    button: h("button", attributes, name[0].toUpperCase() + name.slice(1)),
    panel: h(".tabitem", { role: "tabpanel", "aria-labelledby": attributes.id }, body),
  };
});

/** @param {string} chosen */
function choose(chosen) {
  for (const { name, button, panel } of tabs) {
    button.ariaSelected = String(name === chosen);
    button.classList.toggle("selected", name === chosen);
    panel.hidden = name !== chosen;
  }
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move) return;
  const { button } = tabs[(tabs.findIndex((tab) => tab.button === event.target) + move + tabs.length) % tabs.length];
  button.focus();
  button.click();
}

const shell = h(".semie");
const row = h(
  ".tab-wrapper",
  { role: "tablist", onkeydown },
  tabs.map((tab) => tab.button),
);
const panels = tabs.map((tab) => tab.panel);
followSystemTheme();
choose(tabs[0].name);
document
  .querySelector(".s-not-started")
  ?.replaceWith(h(".gradio-container", h("main.app", shell, h("div", { id: "tabs" }, row, panels))));
mount("shell", shell);
for (const { name, body } of tabs) mount(name, body);
