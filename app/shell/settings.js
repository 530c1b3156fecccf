// The settings panel, and the summary of the settings that stands beside every form that starts work.
import { chatOf, chatWords } from "../../semie/view/static/chat.js";
import { button, fill, h, select } from "../../semie/view/static/dom.js";
import { shortModel, symbols } from "../../semie/view/static/text.js";
import { chatFields, earlierTurns, takeChat } from "./chat.js";
import { tabRow } from "./fields.js";
import { form } from "./server.js";
import { view } from "./store.js";

const GROUPS = [...new Set(["Search", "Meaning", ...form.fields.map((spec) => spec.group), "Chat"])];
const ONLY_LISTED = form.shared || form.served;
const panel = h(".s-panel.s-stack", { id: "settings", hidden: true });
let group = GROUPS[0];
/** @type {HTMLElement | null} */
let opener = null;
/** @type {import("./chat.js").Asker} */
let asker = {};
/** @type {(name: string) => boolean} whether the form that opened the panel uses this setting */
let heeds = () => true;

/** Returns the settings to send to the server: the host's model and judge weights, and whatever the visitor changed. */
export const chosenSettings = () => ({
  model: form.model,
  ...(form.judge_weights && { judge_weights: form.judge_weights }),
  ...view.get("settings"),
});

/**
 * Returns every setting: the visitor's own, and the chosen decoder's defaults for the rest.
 * @returns {Settings & {model: string}}
 */
export function allSettings() {
  const own = view.get("settings") ?? {};
  const { defaults } = form.decoders[String(own.decoder)] ?? form.decoders[form.decoder];
  return { ...defaults, model: form.model, ...own };
}

/** @param {string} name */
const differsByDecoder = (name) => new Set(Object.values(form.decoders).map(({ defaults }) => defaults[name])).size > 1;

/**
 * Stores one setting. A setting that is put back to its default is removed, since it would otherwise override another
 * decoder's default.
 * @type {(name: string, value: Setting) => void}
 */
function change(name, value) {
  const { [name]: _, ...others } = view.get("settings") ?? {};
  const { defaults } = form.decoders[String(others.decoder)] ?? form.decoders[form.decoder];
  const isDefault = isLeftToEachDecoder(name) ? value === "" || value === null : value === defaults[name];
  view.set("settings", isDefault ? others : { ...others, [name]: value });
}

/**
 * Returns whether this setting is left to each decoder by default, as in a race of decoders whose defaults differ.
 * @param {string} name
 */
const isLeftToEachDecoder = (name) => !heeds("decoder") && differsByDecoder(name);

/** @param {Record<string, Setting>} settings */
function replaceAll(settings) {
  view.set("settings", settings);
  draw();
}

/**
 * Resets the settings of the group on show. The other groups stay, so that the visitor loses nothing that they cannot
 * see.
 */
function resetGroup() {
  const inView = form.fields.filter((spec) => spec.group === group && heeds(spec.name)).map(({ name }) => name);
  const names = [
    ...inView,
    ...(group === GROUPS[0] ? ["model"] : []),
    ...(group === "Chat" ? ["system", "think"] : []),
  ];
  replaceAll(Object.fromEntries(Object.entries(view.get("settings") ?? {}).filter(([name]) => !names.includes(name))));
}

/**
 * Switches to SEMIE or SEMIE+. The lookahead, and every setting whose default differs between the two, go back to their
 * defaults.
 * @param {string} decoder
 */
export function chooseSteps(decoder) {
  const before = view.get("settings") ?? {};
  const [ours, papers] = [form.decoders["semie-plus"].defaults, form.decoders.semie.defaults];
  const shared = Object.entries(before).filter(([name]) => name !== "lookahead" && ours[name] === papers[name]);
  replaceAll({ ...Object.fromEntries(shared), decoder });
}

/** @param {FieldSpec} spec */
function control({ name, label, kind, choices }) {
  const value = isLeftToEachDecoder(name) ? (view.get("settings")?.[name] ?? "") : allSettings()[name];
  if (name === "decoder") {
    const names = Object.entries(form.decoders).map(([key, decoder]) => [key, decoder.label]);
    return select(label, names, value, (decoder) => replaceAll({ ...view.get("settings"), decoder }));
  }
  const own = isLeftToEachDecoder(name) ? [["", "each decoder's own"]] : [];
  if (choices.length) return select(label, [...own, ...choices], value, (chosen) => change(name, chosen));
  // The input has no bounds, because the server checks them and says which one was exceeded.
  const type = { flag: "checkbox", text: "text", whole: "number", number: "number" }[kind];
  const step = kind === "number" ? "any" : null;
  const attributes = {
    type,
    step,
    value,
    checked: value === true,
    placeholder: own[0]?.[1] ?? "default",
    "aria-label": label,
  };
  const input = /** @type {HTMLInputElement} */ (h("input", attributes));
  input.oninput = () =>
    change(
      name,
      kind === "flag" ? input.checked : input.value ? (kind === "text" ? input.value : input.valueAsNumber) : null,
    );
  return input;
}

function modelControl() {
  const { model } = allSettings();
  const automatic = form.served ? "Automatic: the host's choice" : "Automatic: fits the device";
  if (ONLY_LISTED) return select("Model", [["", automatic], ...form.models], model, (name) => change("model", name));
  const attributes = { value: model, list: "models", placeholder: automatic, "aria-label": "Model" };
  const input = /** @type {HTMLInputElement} */ (h("input", attributes));
  input.oninput = () => change("model", input.value);
  const names = form.models.map((value) => h("option", { value }));
  return [input, h("datalist", { id: "models" }, names)];
}

/**
 * Copies a run's settings and chat into the visitor's. It leaves out the settings that the run's decoder pins, and any
 * judge or model that this server does not offer.
 * @param {Header} header
 */
function copyFromRun(header) {
  const { model, settings } = header;
  const { pinned } = form.decoders[settings.decoder];
  const offered = (/** @type {FieldSpec} */ { name, choices }) =>
    !choices.length || choices.includes(String(settings[name]));
  const changed = form.fields.filter((spec) => offered(spec) && settings[spec.name] !== pinned[spec.name]);
  const own = Object.fromEntries(changed.map(({ name }) => [name, settings[name]]));
  const sameModel = (!ONLY_LISTED || form.models.includes(model)) && { model };
  const taught = header.taught && { judge_weights: settings.judge_weights };
  view.set("settings", { ...own, ...sameModel, ...taught, decoder: settings.decoder });
  takeChat(chatOf(header));
  draw();
}

function draw() {
  /** @type {(label: string, help: string, input: import("../../semie/view/static/dom.js").Child) => HTMLElement} */
  const entry = (label, help, input) => h("label", h("b", symbols(label)), input, h("small.s-muted", help));
  const modelHelp = ONLY_LISTED ? "From the list." : "From the list, or type a Hub name or a folder.";
  const header = asker.shown?.()?.header;
  const choose = (/** @type {string} */ name) => {
    group = name;
    draw();
  };
  const fields = form.fields.filter((spec) => heeds(spec.name));
  const groups = GROUPS.filter((name) => name === "Chat" || fields.some((spec) => spec.group === name)).map((name) => [
    name,
    name,
  ]);
  if (!groups.some(([name]) => name === group)) group = GROUPS[0];
  fill(
    panel,
    h(
      ".s-bar",
      tabRow("Groups of settings", groups, group, choose),
      h(".s-spacer"),
      header && button("Copy from the open run", () => copyFromRun(asker.shown?.()?.header ?? header)),
      button("Defaults", resetGroup, { title: "Resets the settings in this group" }),
    ),
    group === "Chat" && chatFields(asker, draw),
    h(
      ".s-settings",
      group === GROUPS[0] && entry("Model", modelHelp, modelControl()),
      fields.filter((spec) => spec.group === group).map((spec) => entry(spec.label, spec.help, control(spec))),
    ),
  );
}

/**
 * Returns the settings controls of a form that starts work: a `summary` of the settings that it will use, a `toggle`
 * that opens the settings panel, and the `place` where the panel opens. All forms share one panel.
 * @param {object} [options]
 * @param {(settings: Settings) => string[]} [options.details] what the summary says after the model
 * @param {import("./chat.js").Asker["shown"]} [options.shown] the run whose settings can be copied
 * @param {string} [options.prompt] the name of its prompt's draft, if it takes earlier turns
 * @param {typeof heeds} [options.heeds]
 * @param {() => unknown} [options.weights] of the taught judge that it uses, if any
 */
export function settingsParts({
  details = seedAndLength,
  shown,
  prompt,
  weights = () => chosenSettings().judge_weights,
  heeds: own = () => true,
} = {}) {
  const [summary, place] = [h("span.s-uses"), h("div")];
  const onclick = () => {
    const opening = panel.hidden || opener !== toggle;
    opener?.setAttribute("aria-expanded", "false");
    toggle.setAttribute("aria-expanded", String(opening));
    [opener, asker, heeds, panel.hidden] = [toggle, { shown, prompt }, own, !opening];
    place.append(panel);
    draw();
  };
  /** @type {HTMLButtonElement} */
  const toggle = button("Settings", onclick, { class: "s-button s-opens", "aria-expanded": "false" });
  const update = () => {
    const settings = allSettings();
    const model = shortModel(settings.model.trim() || view.get("default model") || "the default model");
    const chat = chatWords({ ...view.get("settings"), earlier: prompt ? earlierTurns() : [] });
    const taught = weights() ? ["taught judge"] : [];
    fill(summary, [model, ...details(settings), ...chat, ...taught].join(" · "));
  };
  view.watch("settings", update);
  view.watch("answer weights", update);
  view.watch("earlier", update);
  view.watch("default model", update);
  update();
  return { summary, toggle, place };
}

/** @param {Settings} settings */
export const seedAndLength = ({ seed, max_tokens }) => [
  `random seed ${seed ?? "?"}`,
  `up to ${max_tokens ?? "?"} tokens`,
];
