// Formats numbers and texts for display.
import { h } from "./dom.js";

/**
 * Returns the text as children for `h`, with the subscripts of Ĥ_sem, N_eff and the like in <sub> elements. It is meant
 * for the page's own wording, not for a model's text.
 * @param {string} text
 */
export const symbols = (text) =>
  text.split(/(?<=[ĤHNB])_(sem|eff|max|t)\b/).map((part, place) => (place % 2 ? h("sub", part) : part));

/**
 * Returns the text on one line, with ↵ for line breaks and spaces for control characters.
 * @param {string} text
 */
export const oneLine = (text) => text.replace(/\n+/g, "↵").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ");

/**
 * Returns the text on one line, cut to at most `most` characters with "…".
 * @type {(text: string, most: number) => string}
 */
export const brief = (text, most) =>
  oneLine((text.length > most ? `${text.slice(0, most - 1)}…` : text).replace(/\s*\n\s*/g, " ")).toWellFormed();

/**
 * Formats a share as a whole percentage. A share that is only close to 0 or 1 becomes "<1%" or ">99%".
 * @param {number} share a sum of shares may fall short of 1 by rounding alone
 */
export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : share < 1 - 1e-9 && share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;

/** @param {number} value an entropy, which is printed as 0 only if it is 0 */
export const nats = (value) => (value > 1e-12 && value < 0.005 ? "<0.01" : value.toFixed(2));

/** @param {number} value */
export const number = (value) => Math.round(value).toLocaleString("en");

/**
 * Returns a number with its noun, such as "1 branch" or "3 branches".
 * @type {(value: number, noun: string) => string}
 */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : /ch$/.test(noun) ? "es" : "s"}`;

/** @param {number} value */
export const times = (value) => ["once", "twice"][value - 1] ?? `${number(value)} times`;

/** @param {string} model */
export const shortModel = (model) => model.replace(/\/+$/, "").replace(/.*\//, "");

/**
 * Returns the line that says what made a run: its decoder, model, seed and length limit.
 * @param {Header} header
 */
export const madeBy = ({ label, extended, model, settings, taught }) =>
  `${label}${extended ? (label.endsWith("+") ? " (our extension)" : " (with our extensions)") : ""} · ${shortModel(model)} · random seed ${settings.seed} · up to ${settings.max_tokens} tokens${taught ? " · with a judge that a user taught" : ""}`;
