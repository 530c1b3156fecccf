// Controls whose values live in the store, so that a reload keeps them, and the button that takes a file.
import { button, field, h } from "../../semie/view/static/dom.js";
import { attempt, Refusal } from "./errors.js";
import { view } from "./store.js";

/** @import { Attributes, Child } from "../../semie/view/static/dom.js" */

const MAX_UPLOAD_MB = 64;
/**
 * The largest file that is compressed and sent. A run comes back as one string, and browsers hold none that is longer.
 */
const MAX_PACKED_MB = 500;

/**
 * Returns a text, number or tick box whose value is kept in the store under `name`. Read its value from the element,
 * and set it with `setDraft`.
 * @type {(name: string, selector: string, attributes: Attributes, initial?: Setting) => HTMLInputElement}
 */
export function draft(name, selector, attributes, initial = "") {
  const input = /** @type {HTMLInputElement} */ (h(selector, attributes));
  const ticks = attributes.type === "checkbox";
  const show = () => {
    const value = view.get(`draft ${name}`) ?? initial;
    if (ticks) input.checked = Boolean(value);
    else if (input.value !== String(value)) input.value = String(value);
  };
  input.addEventListener("input", () => setDraft(name, ticks ? input.checked : input.value));
  view.watch(`draft ${name}`, show);
  show();
  return input;
}

/** @type {(name: string, value: Setting) => void} */
export const setDraft = (name, value) => view.set(`draft ${name}`, value);

/** @type {(name: string, legend: string, options: number[], initial: number[]) => {element: HTMLElement, values: () => number[]}} */
export function tickBoxes(name, legend, options, initial) {
  const boxes = options.map((value) =>
    draft(`${name} ${value}`, "input", { type: "checkbox" }, initial.includes(value)),
  );
  const labels = options.map((value, place) => h("label.s-field.s-tick", boxes[place], value));
  return {
    element: h(".s-bar", { role: "group", "aria-label": legend }, h("span.s-muted", legend), labels),
    values: () => options.filter((_, place) => boxes[place].checked),
  };
}

/**
 * Makes Enter in `input` call `submit`. Shift+Enter still starts another line.
 * @type {(input: HTMLElement, submit: () => unknown) => void}
 */
export const onEnter = (input, submit) =>
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  });

/**
 * Returns a row of fields as a form, so that Enter in any of them calls `submit`.
 * @type {(submit: () => unknown, ...children: Child[]) => HTMLElement}
 */
export function formRow(submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form.s-bar", { onsubmit }, children);
}

/** @param {string} label */
export const submitButton = (label) => h("button.s-button.s-primary", { type: "submit", "data-key": label }, label);

/**
 * Returns a row of buttons of which one is chosen, like tabs.
 * @type {(label: string, options: string[][], chosen: string, choose: (value: string) => unknown) => HTMLElement}
 */
export const tabRow = (label, options, chosen, choose) =>
  h(
    ".s-switch",
    { role: "tablist", "aria-label": label },
    options.map(([value, text]) =>
      button(text, () => choose(value), { role: "tab", "aria-selected": String(value === chosen) }),
    ),
  );

/**
 * Returns a `toggle` button that opens and closes `panel`, and a `show` function that does the same. The panel starts
 * closed.
 * @param {string} label
 * @param {HTMLElement} panel
 */
export function drawer(label, panel) {
  const toggle = button(label, () => show(Boolean(panel.hidden)), { class: "s-button s-opens" });
  const show = (/** @type {boolean} */ open) => {
    panel.hidden = !open;
    toggle.ariaExpanded = String(open);
  };
  show(false);
  return { toggle, show };
}

/**
 * Returns a section that is folded until the visitor opens it. Whether it is open is kept in the view's `open NAME`, so
 * setting that opens it too.
 * @type {(name: string, summary: Child, ...children: Child[]) => HTMLElement}
 */
export function fold(name, summary, ...children) {
  const element = h("details.s-panel.s-tool", h("summary", summary), h(".s-stack", children));
  const show = () => element.toggleAttribute("open", Boolean(view.get(`open ${name}`)));
  element.addEventListener("toggle", () => view.set(`open ${name}`, element.hasAttribute("open")));
  view.watch(`open ${name}`, show);
  show();
  return element;
}

/** @type {(name: string, blob: Blob) => Promise<Upload>} */
async function asUpload(name, blob) {
  if (blob.size > MAX_UPLOAD_MB * 2 ** 20)
    throw new Refusal(`${name} is larger than the limit of ${MAX_UPLOAD_MB} MB.`);
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Refusal(`The browser could not read ${name}.`));
    reader.readAsDataURL(blob);
  });
  return { name, base64: blob.size ? address.slice(address.lastIndexOf(",") + 1) : "" };
}

/**
 * Returns pasted text in the form of an uploaded file.
 * @type {(name: string, text: string) => Promise<Upload>}
 */
export const asPasted = async (name, text) => ({ ...(await asUpload(name, new Blob([text]))), pasted: true });

/**
 * Returns the file compressed with gzip if it is too large to send as it is, and otherwise unchanged.
 * @param {File} file
 */
async function packed(file) {
  const megabytes = file.size / 2 ** 20;
  if (megabytes <= MAX_UPLOAD_MB || file.name.endsWith(".gz")) return file;
  if (megabytes > MAX_PACKED_MB) throw new Refusal(`${file.name} is larger than the limit of ${MAX_PACKED_MB} MB.`);
  return new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/** @type {(label: string, onUpload: (file: Upload) => unknown, options?: {packsLarge?: boolean}) => HTMLElement} */
export function fileButton(label, onUpload, { packsLarge = false } = {}) {
  const input = /** @type {HTMLInputElement} */ (h("input", { type: "file", hidden: true, "aria-label": label }));
  input.onchange = attempt(async () => {
    const [file] = input.files ?? [];
    input.value = "";
    if (file) await onUpload(await asUpload(file.name, packsLarge ? await packed(file) : file));
  });
  return h(
    "span",
    button(label, () => input.click()),
    input,
  );
}

/**
 * Returns a button for uploading a table. After an upload it also shows a field for choosing the table's columns, as
 * with --column, and a button that reads the table again.
 * @type {(label: string, onUpload: (file: Upload) => unknown) => HTMLElement}
 */
export function tableButton(label, onUpload) {
  /** @type {Upload} */
  let given;
  const columns = /** @type {HTMLInputElement} */ (
    h("input", { size: 34, placeholder: "text=response.output, gold=target" })
  );
  const again = attempt(() => onUpload({ ...given, columns: columns.value }));
  const choose = formRow(again, field("Columns", columns), h("button.s-button", { type: "submit" }, "Read again"));
  choose.hidden = true;
  const take = (/** @type {Upload} */ file) => {
    [given, columns.value, choose.hidden] = [file, "", false];
    return onUpload(file);
  };
  return h(".s-bar", fileButton(label, take), choose);
}
