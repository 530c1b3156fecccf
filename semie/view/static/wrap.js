// Plotly does not wrap text, so the picture measures and breaks its own lines.
import { FONT } from "./plot.js";

/** @typedef {{size: number, leading: number, bold?: boolean}} Type */

// Where a line may break, the best places first. "18 - 4 = 14" reads better whole.
const AROUND_SUMS = /(?<=[ ↵])(?<!\d [-+*/x×÷=] )(?![-+*/x×÷=] \d)/;
const AFTER_WORDS = /(?<=[ ↵])/;
const AFTER_CHARACTERS = /(?!\p{M})/u;
const MOST_REMEMBERED = 20_000;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
/** @type {Map<string, number>} */
const widths = new Map();

/** @type {(text: string, type: Type) => number} */
export function widthOf(text, { size, bold }) {
  const key = `${size} ${bold} ${text}`;
  let width = widths.get(key);
  if (width === undefined) {
    if (widths.size > MOST_REMEMBERED) widths.clear();
    ruler.font = `${bold ? "bold " : ""}${size}px ${FONT}`;
    width = ruler.measureText(text).width;
    widths.set(key, width);
  }
  return width;
}

/**
 * Lines no wider than `room`, the first less its `indent`. Past `most` lines the text loses its middle, or in
 * one line its start, since sentences that begin alike differ at their ends.
 * @type {(text: string, type: Type, room: number, most?: number, indent?: number) => string[]}
 */
export function wrap(text, type, room, most = Infinity, indent = 0) {
  const widest = most > 1 ? room : room - indent - widthOf("…", type);
  /** @type {(at: RegExp) => (piece: string) => string[]} */
  const ifTooWide = (at) => (piece) => (widthOf(piece, type) > widest ? piece.split(at) : [piece]);
  const pieces = text.split(AROUND_SUMS).flatMap(ifTooWide(AFTER_WORDS)).flatMap(ifTooWide(AFTER_CHARACTERS));
  const head = most > 1 ? Math.min(most, Math.floor(pieces.length / 2)) : 0;
  for (let dropped = 0; ; dropped++) {
    const kept = dropped ? [...pieces.slice(0, head), head ? "… " : "…", ...pieces.slice(head + dropped)] : pieces;
    const lines = [""];
    let used = indent;
    for (const piece of kept) {
      if (used + widthOf(piece.trimEnd(), type) > room || (most > 1 && piece.startsWith("\u00a0") && lines.at(-1))) {
        if (lines.push("") > most) break;
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += widthOf(piece, type);
    }
    if (lines.length <= most || head + dropped >= pieces.length)
      return lines.slice(0, most).map((line) => line.trimEnd());
  }
}
