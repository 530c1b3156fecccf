// Plotly does not wrap text, so the figure measures and breaks its own lines.

/** @typedef {{size: number, leading: number, bold?: boolean}} Type */

/** The figure's fonts. All three have the same character widths, so a saved figure fits on another machine. */
export const FIGURE_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";
export const BODY = { size: 14, leading: 17 };
export const SMALL = { size: 12, leading: 15 };
export const LABEL = { ...SMALL, bold: true };

// Where a line may break, the best places first. "18 - 4 = 14" reads better whole.
const AROUND_SUMS = /(?<=[ ↵])(?<!\d [-+*/x×÷=] )(?![-+*/x×÷=] \d)/;
const AFTER_WORDS = /(?<=[ ↵])/;
const AFTER_CHARACTERS = /(?!\p{M})/u;
const MOST_REMEMBERED = 20_000;
/** @type {[RegExp, number][]} the width of a character as a part of the type's size, rounded up */
const ROUGH_WIDTHS = [
  [/\p{M}/u, 0],
  [/[ijl'’|]/, 0.23],
  [/[ \u00a0ftI.,:;!/]/, 0.28],
  [/[r()"“”-]/, 0.35],
  [/[cksvxyzJ]/, 0.5],
  [/[mwMW%…—]/, 0.88],
  [/\p{Lu}/u, 0.72],
  [/[\0-\u1fff]/, 0.57],
  [/./su, 1.05],
];
/**
 * A canvas for measuring text. It is undefined in `semie export --svg`, which has no browser and uses `ROUGH_WIDTHS`.
 */
const ruler = globalThis.document?.createElement("canvas").getContext("2d");
/** @type {Map<string, number>} */
const widths = new Map();

/** @type {(text: string, type: Type) => number} */
function measure(text, { size, bold }) {
  if (ruler) {
    ruler.font = `${bold ? "bold " : ""}${size}px ${FIGURE_FONT}`;
    return ruler.measureText(text).width;
  }
  const parts = [...text].map((character) => ROUGH_WIDTHS.find(([kind]) => kind.test(character))?.[1] ?? 1);
  return parts.reduce((sum, part) => sum + part, 0) * size * (bold ? 1.08 : 1);
}

/** @type {(text: string, type: Type) => number} */
export function widthOf(text, type) {
  const key = `${type.size} ${type.bold} ${text}`;
  let width = widths.get(key);
  if (width === undefined) {
    if (widths.size > MOST_REMEMBERED) widths.clear();
    width = measure(text, type);
    widths.set(key, width);
  }
  return width;
}

/**
 * Breaks a text into lines no wider than `room`. If it needs more than `most`, the last one ends in "…".
 * @type {(text: string, type: Type, room: number, most?: number) => string[]}
 */
export function wrap(text, type, room, most = Infinity) {
  if (widthOf(text, type) <= room) return [text];
  /** @type {(at: RegExp) => (piece: string) => string[]} */
  const ifTooWide = (at) => (piece) => (widthOf(piece.trimEnd(), type) > room ? piece.split(at) : [piece]);
  const pieces = text.split(AROUND_SUMS).flatMap(ifTooWide(AFTER_WORDS)).flatMap(ifTooWide(AFTER_CHARACTERS));
  /** @type {string[][]} */
  const lines = [[]];
  let used = 0;
  for (const piece of pieces) {
    const line = lines[lines.length - 1];
    if (line.length && (used + widthOf(piece.trimEnd(), type) > room || (most > 1 && /^\u00a0./.test(piece)))) {
      if (lines.length === most) {
        while (line.length > 1 && widthOf(`${line.join("").trimEnd()}…`, type) > room) line.pop();
        lines[most - 1] = [line.join("").trimEnd(), "…"];
        break;
      }
      lines.push([]);
      used = 0;
    }
    lines[lines.length - 1].push(piece);
    used += widthOf(piece, type);
  }
  return lines.map((line) => line.join("").trimEnd());
}

/**
 * Like `wrap`, but if the text is too long, the words at its start that it shares with `other` are left out first, so
 * that the difference stays in view.
 * @type {(text: string, other: string, type: Type, room: number, most: number) => string[]}
 */
export function wrapDifference(text, other, type, room, most) {
  if (wrap(text, type, room, most + 1).length <= most) return wrap(text, type, room);
  const [own, others] = [text.split(" "), other.split(" ")];
  const shared = own.findIndex((word, place) => word !== others[place]);
  return wrap(shared > 2 ? `…${own.slice(shared - 1).join(" ")}` : text, type, room, most);
}
