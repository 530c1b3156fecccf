// The Chat group of the settings panel: the system prompt, thinking, and the turns that come before the prompt.
import { chatOf, chatWords, SPEAKERS } from "../../semie/view/static/chat.js";
import { button, h, link, select } from "../../semie/view/static/dom.js";
import { showError } from "./errors.js";
import { fileButton, setDraft } from "./fields.js";
import { ask } from "./server.js";
import { view } from "./store.js";

/**
 * @typedef {object} Asker the form that opened the settings
 * @property {string} [prompt] the name of its prompt's draft, if it takes earlier turns
 * @property {() => import("../../semie/view/static/run.js").Run | null} [shown] the run that it shows
 */

const THINKING = [
  ["", "As the model chooses"],
  ["on", "On"],
  ["off", "Off"],
];

export const earlierTurns = () => view.get("earlier") ?? [];

/**
 * Returns the prompt and chat for a new run. If nothing was typed, it takes the prompt of the run on show, and also
 * that run's chat unless the visitor has set one.
 * @type {(typed: string, shown: Header | undefined) => {prompt: string}}
 */
export function question(typed, shown) {
  const earlier = earlierTurns();
  const again = !typed && shown;
  const chat = again && !chatWords({ ...view.get("settings"), earlier }).length ? chatOf(again) : { earlier };
  return { prompt: again ? again.prompt : typed, ...chat };
}

/**
 * Stores these settings. A null removes its setting, so that clearing a field is the same as never filling it.
 * @param {Record<string, Setting>} values
 */
function change(values) {
  const all = Object.entries({ ...view.get("settings"), ...values });
  view.set("settings", Object.fromEntries(all.filter(([name, value]) => !(name in values) || value !== null)));
}

/**
 * Makes this chat the visitor's own: stores its system prompt, its thinking switch and its earlier turns.
 * @param {Required<import("../../semie/view/static/chat.js").Chat>} chat
 */
export function takeChat({ earlier, ...settings }) {
  change(settings);
  view.set("earlier", earlier);
}

/** @type {(label: string, text: Setting, onInput: (text: string) => unknown, placeholder?: string) => HTMLElement} */
function textBox(label, text, onInput, placeholder) {
  const box = /** @type {HTMLTextAreaElement} */ (
    h("textarea.s-line", { rows: 1, placeholder, "aria-label": label, "data-key": label })
  );
  box.value = String(text ?? "");
  box.oninput = () => onInput(box.value);
  return box;
}

/** @type {(asker: Asker, redraw: () => void) => HTMLElement} */
export function chatFields(asker, redraw) {
  const { system = null, think = "" } = view.get("settings") ?? {};
  const own = system === "" ? "Empty" : "The model's own";
  return h(
    ".s-chat-fields",
    h("b", "System prompt"),
    textBox("System prompt", system, (text) => change({ system: text || null }), own),
    asker.prompt && turnFields(asker.prompt, asker.shown, redraw),
    h("b", "Thinking"),
    h(
      ".s-bar",
      select("Thinking", THINKING, think, (chosen) => change({ think: chosen || null })),
      h("small.s-muted", "For models whose thinking can be turned on and off. Votes and grades ignore the thinking."),
    ),
  );
}

/** @type {(prompt: string, shown: Asker["shown"], redraw: () => void) => import("../../semie/view/static/dom.js").Child} */
function turnFields(prompt, shown, redraw) {
  /** @type {(place: number, part: Partial<Message>) => void} */
  const edit = (place, part) => view.set("earlier", earlierTurns().with(place, { ...earlierTurns()[place], ...part }));
  /** @param {Message[]} turns */
  const replace = (turns) => {
    view.set("earlier", turns);
    redraw();
  };
  /** @type {(turn: Message, place: number) => HTMLElement} */
  const row = ({ role, content }, place) =>
    h(
      ".s-turn",
      select(`Speaker ${place + 1}`, Object.entries(SPEAKERS), role, (chosen) =>
        edit(place, { role: /** @type {Message["role"]} */ (chosen) }),
      ),
      textBox(`Message ${place + 1}`, content, (text) => edit(place, { content: text })),
      link("Remove", (event) => event.detail < 2 && replace(earlierTurns().toSpliced(place, 1)), {
        "aria-label": `Remove message ${place + 1}`,
      }),
    );
  const addExchange = () =>
    replace([...earlierTurns(), { role: "user", content: "" }, { role: "assistant", content: "" }]);

  const followUp = () => {
    const run = shown?.();
    if (!run?.answer) return showError("The run in Explore has no answer yet. Play it to its end first.");
    const chat = chatOf(run.header);
    /** @type {Message[]} */
    const exchange = [
      { role: "user", content: run.header.prompt },
      { role: "assistant", content: run.answer.said },
    ];
    takeChat({ ...chat, earlier: [...chat.earlier, ...exchange] });
    if (view.get(`draft ${prompt}`) === run.header.prompt) setDraft(prompt, "");
    redraw();
  };
  const open = fileButton("Open a file of messages", async (file) => {
    const read = await ask("shell.read_chat", { file });
    change({ system: read.system });
    setDraft(prompt, read.prompt);
    replace(read.earlier);
  });

  const turns = earlierTurns();
  return [
    h("b", "Earlier turns"),
    h(
      ".s-stack",
      h(".s-stack.s-turns", turns.map(row)),
      h(
        ".s-bar",
        button("Add a turn", addExchange),
        shown &&
          button("Continue the open run's chat", followUp, {
            title: "The open run's messages and its answer become the earlier messages of your next prompt",
          }),
        open,
        turns.length > 0 && link("Remove all", () => replace([])),
        h(
          "small.s-muted",
          "These messages go before a prompt that you type. They are not added to the problems of a data set.",
        ),
      ),
    ),
  ];
}
