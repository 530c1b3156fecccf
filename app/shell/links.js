// Links of the form #NAME=VALUE, which open the page at one place.
import { fill, h, link } from "../../semie/view/static/dom.js";

/**
 * The link in the address bar, if it has `name`. It is taken out, or a reload would leave whatever came after.
 * @param {string} name
 */
export function takeLink(name) {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (!asked.has(name)) return null;
  history.replaceState(null, "", location.pathname + location.search);
  return asked;
}

/**
 * Shows the address of a place, and copies it. `forget` takes it away once the place is left.
 * @type {(label: string, place: () => Record<string, string>) => {element: HTMLElement, forget: () => void}}
 */
export function copyLink(label, place) {
  const shown = h("span");
  let copied = "";
  const copy = async () => {
    copied = JSON.stringify(place());
    const address = new URL(`#${new URLSearchParams(place())}`, location.href).href;
    const input = h("input", { value: address, readonly: true, size: 44, "aria-label": "Link" });
    fill(shown, " ", input);
    /** @type {HTMLInputElement} */ (input).select();
    await navigator.clipboard?.writeText(address).then(
      () => shown.append(" copied"),
      () => {},
    );
  };
  const forget = () => void (copied && copied !== JSON.stringify(place()) && fill(shown));
  return { element: h("span", link(label, copy), shown), forget };
}
