// Describes a run's chat (its system prompt and earlier turns), and marks the thinking in its text.
import { h } from "./dom.js";
import { count } from "./text.js";

/** @typedef {{system?: Setting, think?: Setting, earlier?: Message[]}} Chat */

export const SPEAKERS = { system: "System", user: "User", assistant: "Model" };

/** @type {(header: Header) => Required<Chat>} */
export const chatOf = ({ settings, earlier = [] }) => ({
  system: settings.system ?? null,
  think: settings.think ?? null,
  earlier,
});

/**
 * Returns a key that is equal for two runs with the same prompt and the same chat.
 * @param {Header} header
 */
export const questionKey = (header) => JSON.stringify([header.prompt, chatOf(header)]);

/**
 * Returns short phrases that say what a chat has, such as "system prompt" and "2 earlier messages".
 * @type {(chat: Chat) => string[]}
 */
export const chatWords = ({ system, think, earlier = [] }) =>
  [
    system != null && "system prompt",
    earlier.length > 0 && count(earlier.length, "earlier message"),
    think && `thinking ${think}`,
  ].filter((words) => typeof words === "string");

/**
 * Returns a one-line summary of a run's chat, which unfolds to its messages. It returns "" if the run has only a
 * prompt.
 * @param {Header} header
 */
export function chatSoFar(header) {
  const chat = chatOf(header);
  const words = chatWords(chat).join(" · ");
  const system = chat.system == null ? [] : [{ role: /** @type {const} */ ("system"), content: String(chat.system) }];
  const messages = [...system, ...chat.earlier];
  if (!messages.length) return words && h("p.s-chat", `Chat: ${words}`);
  const rows = messages.map(({ role, content }) => [h("dt", SPEAKERS[role]), h("dd", content)]);
  return h("details.s-chat", h("summary", `Chat: ${words}`), h("dl", { tabindex: 0 }, rows));
}

/**
 * Returns a node's text as children for `h`, with its thinking in italics.
 * @param {TreeNode} node
 */
export const markedText = ({ text, parts }) =>
  parts?.map(([piece, isThinking]) => (isThinking ? h("i.s-thinking", { title: "Thinking" }, piece) : piece)) ?? text;
