// Draws where an answer was decided: its sentences, each with the answers that the model reaches from there.
import { tidy } from "./cells.js";
import { clusterColour } from "./plot.js";
import { LAYERS, mix, rectangle } from "./sketch.js";
import { count } from "./text.js";
import { BODY, LABEL, SMALL, widthOf, wrap } from "./wrap.js";

/** @import { Drawing } from "./figure.js" */

const NO_ANSWER = "no answer";
const COLOURED = 5;
const ROW_PADDING = 7;
const BAR_HEIGHT = 18;
/** The room left beside a sentence for the page's link that edits it. */
const LINK_WIDTH = 34;

/**
 * Draws the sentences and their bars from `top` down, and returns the y at which they end.
 * @type {(drawing: Drawing, turns: Turns, temperature: number, top: number) => number}
 */
export function drawTurns(drawing, { sentences, outcomes, decided, tokens }, temperature, top) {
  const { sketch, colours } = drawing;
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [name, times] of outcomes.flatMap(Object.entries)) totals.set(name, (totals.get(name) ?? 0) + times);
  const ranked = [...totals].sort((a, b) => b[1] - a[1]).flatMap(([name]) => (name === NO_ANSWER ? [] : [name]));
  const rankOf = (/** @type {string} */ name) => [...ranked, name].indexOf(name);
  const colourOf = (/** @type {string} */ name) =>
    mix(
      rankOf(name) < Math.min(COLOURED, ranked.length) ? clusterColour(rankOf(name)) : "#8a8f98",
      0.45,
      colours.panel,
    );

  const split = Math.round(0.55 * sketch.width);
  const barWidth = sketch.width - split - (sketch.width > 560 ? 84 : 4);
  /** @type {(own: Record<string, number>, middle: number) => void} */
  function drawShares(own, middle) {
    const counted = Object.entries(own).sort(([a], [b]) => rankOf(a) - rankOf(b));
    const draws = counted.reduce((sum, [, times]) => sum + times, 0);
    let x = split;
    for (const [name, times] of counted) {
      const width = (barWidth * times) / draws;
      sketch.shape(rectangle({ x, y: middle - BAR_HEIGHT / 2, width: width - 1, height: BAR_HEIGHT }), colourOf(name));
      const [label] = wrap(tidy(name), SMALL, width - 6, 1);
      if (widthOf(label, SMALL) <= width - 5) sketch.write([x + 3, middle], label, SMALL, colours.text);
      x += width;
    }
    if (draws && sketch.width > 560) sketch.write([x + 8, middle], count(draws, "ending"), SMALL, colours.muted);
  }

  sketch.write([2, top + 10], "Where was this answer decided?", { ...BODY, bold: true }, colours.text);
  const how = `A bar shows the final answers that the model reaches when it finishes the text from the end of that sentence, at temperature ${temperature}. That took ${count(tokens, "token")}.`;
  let y = top + 22;
  for (const line of wrap(how, SMALL, sketch.width - 4)) {
    sketch.write([2, y + SMALL.leading / 2], line, SMALL, colours.muted);
    y += SMALL.leading;
  }
  y += 4;
  for (const [place, text] of ["Before it writes anything", ...sentences].entries()) {
    const turns = place - 1 === decided;
    const lines = wrap(tidy(text), BODY, split - LINK_WIDTH - 12, 8);
    const height = (lines.length + Number(turns)) * BODY.leading + ROW_PADDING;
    const middleOf = (/** @type {number} */ row) => y + ROW_PADDING / 2 + (row + 0.5) * BODY.leading;
    if (turns) {
      const band = rectangle({ x: 0, y, width: sketch.width, height });
      sketch.shape(band, mix(colours.warn, 0.14, colours.panel), LAYERS.backdrop);
      sketch.write([6, middleOf(lines.length)], "▲ decided here", LABEL, colours.warn);
    }
    for (const [row, line] of lines.entries())
      sketch.write([6, middleOf(row)], line, BODY, place ? colours.text : colours.muted);
    if (place) drawing.sentences.push([split - LINK_WIDTH, y + height / 2]);
    drawShares(outcomes[place], y + height / 2);
    y += height;
  }
  return y + 8;
}
