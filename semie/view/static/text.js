// How numbers and texts are written.
import { h } from "./dom.js";

/**
 * Our own wording, with Ĥ_sem, N_eff and the like set as subscripts.
 * @param {string} text
 */
export const symbols = (text) =>
  text.split(/(?<=[ĤHNB])_(sem|eff|max|t)\b/).map((part, place) => (place % 2 ? h("sub", part) : part));

/** @param {string} text */
export const oneLine = (text) => text.replace(/\n+/g, "↵").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ");

/** @type {(text: string, most: number) => string} */
export const brief = (text, most) =>
  oneLine((text.length > most ? `${text.slice(0, most - 1)}…` : text).replace(/\s*\n\s*/g, " ")).toWellFormed();

/** @param {number} share a sum of shares may fall short of 1 by rounding alone */
export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : share < 1 - 1e-9 && share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;

/** @param {number} value an entropy, which is printed as 0 only if it is 0 */
export const nats = (value) => (value > 1e-12 && value < 0.005 ? "<0.01" : value.toFixed(2));

/** @param {number} value */
export const number = (value) => Math.round(value).toLocaleString("en");

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : /ch$/.test(noun) ? "es" : "s"}`;

/** @param {number} value */
export const times = (value) => ["once", "twice"][value - 1] ?? `${number(value)} times`;

/** @param {string} model */
export const shortModel = (model) => model.replace(/\/+$/, "").replace(/.*\//, "");

/**
 * What made a run, in the words that stand beside it everywhere.
 * @param {Header} header
 */
export const madeBy = ({ label, extended, model, settings, taught }) =>
  `${label}${extended ? (label.endsWith("+") ? " (our extension)" : " (with our extensions)") : ""} · ${shortModel(model)} · random seed ${settings.seed} · up to ${settings.max_tokens} tokens${taught ? " · taught judge" : ""}`;
