// Small DOM helpers. Text only ever enters the page as a text node, so it stays text.

/**
 * @typedef {Node | string | number | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 * @typedef {Record<string, unknown>} Attributes
 * @typedef {string | number | (string | number)[]} Option a value, or [value, text]
 */

/**
 * Creates an element from a tag with classes, optional attributes, and children. Strings become text nodes.
 * For example: h("button.s-primary", {onclick}, "Text", child)
 * @param {string} selector
 * @param {(Child | Attributes)[]} content
 * @returns {HTMLElement}
 */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const attributes = content[0]?.constructor === Object ? /** @type {Attributes} */ (content.shift()) : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") for (const [key, each] of Object.entries(value)) element.style.setProperty(key, each);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, /** @type {Children} */ (content));
}

// A button that is replaced between the press and the release gets no click. So while one is pressed, `fill` puts off
// changes to the elements that contain it.
/** @type {Element | null} */
let pressed = null;
/** @type {Map<HTMLElement, Children>} */
const waiting = new Map();
let lateRelease = 0;

function release() {
  clearTimeout(lateRelease); // or it would end a second press that follows at once
  pressed = null;
  for (const [element, children] of waiting) fill(element, children);
}

function releaseSoon() {
  lateRelease = window.setTimeout(release, 100);
}

/** @param {Event} event */
function press(event) {
  release();
  pressed = /** @type {Element} */ (event.target).closest("button, a, summary");
}

addEventListener("pointerdown", press, true);
for (const type of ["click", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(type, (event) => (type !== "blur" || event.target === window) && release(), true);
}
// A press that ends beside the button gives no click event.
addEventListener("pointerup", releaseSoon, true);

/**
 * Replaces the children. Focus stays on the control with the same data-key, so a keyboard keeps its place.
 * @param {HTMLElement} element
 * @param {Children} children
 */
export function fill(element, ...children) {
  if (pressed && element.contains(pressed)) {
    waiting.set(element, children);
    return element;
  }
  waiting.delete(element);
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  const flat = /** @type {unknown[]} */ (children).flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(.../** @type {Node[]} */ (flat));
  if (focused) {
    const again = /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${CSS.escape(focused)}"]`));
    again?.focus({ preventScroll: true });
  }
  return element;
}

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  /** @type {HTMLButtonElement} */ (
    h("button.s-button", { type: "button", onclick, "data-key": label, ...attributes }, label)
  );

/**
 * Returns a button that looks like a link.
 * @type {typeof button}
 */
export const link = (label, onclick, attributes = {}) => button(label, onclick, { class: "s-link", ...attributes });

/**
 * @param {string} name
 * @param {Option[]} options
 * @param {unknown} value
 * @param {(value: string) => unknown} onchange
 */
export function select(name, options, value, onchange) {
  const items = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const element = /** @type {HTMLSelectElement} */ (
    h(
      "select",
      { "aria-label": name, "data-key": name },
      items.map(([key, text]) => h("option", { value: key, selected: String(key) === String(value) }, text)),
    )
  );
  element.addEventListener("change", () => onchange(element.value));
  return element;
}

/** @type {(label: Child, control: HTMLElement, help?: string) => HTMLElement} */
export const field = (label, control, help) => h("label.s-field", { title: help }, h("span", label), control);

/**
 * Returns a drop-down list with its label.
 * @type {(...arguments_: [...Parameters<typeof select>, string?]) => HTMLElement}
 */
export const choice = (label, options, value, onchange, help) =>
  field(label, select(label, options, value, onchange), help);

/**
 * Returns a button that opens a menu of `items`. A choice, Escape or a click elsewhere closes it.
 * @type {(label: string, items: Child) => HTMLElement}
 */
export function menu(label, items) {
  const close = () => element.removeAttribute("open");
  const summary = h("summary.s-button.s-quiet", label);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Escape") return;
    close();
    summary.focus();
  };
  const element = h("details.s-menu", { onkeydown }, summary, h(".s-menu-items", { onclick: close }, items));
  addEventListener("pointerdown", (event) => element.contains(/** @type {Node} */ (event.target)) || close());
  return element;
}

/**
 * Returns a table that can scroll sideways. With `stacked`, a narrow screen shows each row as a block of labelled
 * values, so that none is out of sight.
 * @param {Children} head
 * @param {Children[]} rows
 */
export function table(head, rows, stacked = false) {
  const headings = head.map((cell) => h("th", cell));
  const row = (/** @type {Children} */ cells) =>
    h(
      "tr",
      cells.map((cell, place) => h("td", { "data-label": headings[place]?.textContent }, cell)),
    );
  return h(
    ".s-scroll",
    h(`table.s-table${stacked ? ".s-stacks" : ""}`, h("thead", h("tr", headings)), h("tbody", rows.map(row))),
  );
}

/** @type {(name: string, content: string, type: string) => void} */
export function download(name, content, type) {
  const url = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
