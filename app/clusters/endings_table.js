// The final answers side by side: a row for each rollout, and a column for each answer.
import { fill, h } from "../../semie/view/static/dom.js";
import { badge } from "../../semie/view/static/inspector.js";
import { clusterColour } from "../../semie/view/static/plot.js";
import { oneLine, percent } from "../../semie/view/static/text.js";

/** @typedef {{name: string, ballot?: string, holds: (ballot: string | null) => boolean}} Column */

const MOST_ANSWERS = 4;

/** @type {(endings: Endings, rows: EndedRollout[]) => Column[]} */
function columnsOf({ names }, rows) {
  const given = Map.groupBy(
    rows.flatMap((row) => row.endings),
    (ending) => ending.ballot,
  );
  const times = (/** @type {string} */ ballot) => given.get(ballot)?.length ?? 0;
  const named = Object.entries(names)
    .map(([ballot, name]) => ({ ballot, name }))
    .filter(({ ballot }) => given.has(ballot))
    .sort((a, b) => times(b.ballot) - times(a.ballot))
    .slice(0, MOST_ANSWERS);
  const isOther = (/** @type {string | null} */ ballot) => ballot != null && named.every((a) => a.ballot !== ballot);
  /** @type {Column[]} */
  const columns = [
    ...named.map(({ name, ballot }) => ({
      name: `“${oneLine(name)}”`,
      ballot,
      holds: (/** @type {string | null} */ other) => other === ballot,
    })),
    { name: "other answers", holds: isOther },
    { name: "no answer", holds: (ballot) => ballot == null },
  ];
  return columns.filter((column) => [...given.keys()].some(column.holds));
}

/** @type {(view: CaseView, endings: Endings, rows: EndedRollout[]) => HTMLElement[]} */
export function endingsTable(view, endings, rows) {
  const columns = columnsOf(endings, rows);
  const texts = h(".s-stack.s-ending-texts", { tabindex: 0, role: "region", "aria-label": "Endings" });

  /** @type {(pressed: HTMLElement, node: DrawnCandidate, own: EndedRollout["endings"]) => void} */
  function read(pressed, node, own) {
    const opening = pressed.ariaPressed !== "true";
    for (const each of table.querySelectorAll(".s-share")) each.ariaPressed = String(opening && each === pressed);
    const quote = (/** @type {EndedRollout["endings"]} */ [{ text, finished }, ...repeats]) =>
      h(
        "p.s-quote",
        h("span.s-muted", oneLine(node.text)),
        oneLine(text),
        h("b", !finished && " [cut at the length limit]", repeats.length > 0 && ` [×${repeats.length + 1}]`),
      );
    fill(texts, opening && [...Map.groupBy(own, (ending) => ending.text).values()].map(quote));
  }

  /** @type {(row: EndedRollout, column: Column) => HTMLElement} */
  function share(row, { name, ballot, holds }) {
    const own = row.endings.filter((ending) => holds(ending.ballot));
    const [, low, high] = row.intervals.find(([each]) => each === (own.length ? ballot : null)) ?? [null, 0, 0];
    const range = ballot ? { "--low": `${100 * low}%`, "--high": `${100 * high}%` } : {};
    const words = `${own.length} of ${row.endings.length}`;
    const title = `#${row.place + 1}, ${name}: ${words}${ballot ? `, so ${percent(low)} to ${percent(high)}` : ""}`;
    const style = { "--mass": `${(100 * own.length) / row.endings.length}%`, ...range };
    const onclick = () => read(bar, view.nodes[row.place], own);
    const attributes = { title, "aria-label": title, "aria-pressed": "false", disabled: !own.length, style, onclick };
    const bar = h("button.s-share", { ...attributes, "data-key": `${row.place} ${name}` }, words);
    return h("div", { role: "cell" }, bar);
  }

  /** @param {EndedRollout} row */
  function line(row) {
    const node = view.nodes[row.place];
    const about = h("span.s-muted", ` #${node.place + 1} ${node.fate} `);
    return h(
      "div",
      { role: "row", style: { "--colour": clusterColour(node.cluster) } },
      h("div", { role: "rowheader" }, badge(view, node.cluster), about, oneLine(row.text), node.finished && " [end]"),
      columns.map((column) => share(row, column)),
    );
  }

  const order = (/** @type {EndedRollout} */ { place }) => view.nodes[place].cluster * view.nodes.length + place;
  const table = h(
    ".s-endings-table",
    { role: "table", "aria-label": "Final answers", style: { "--answers": columns.length } },
    h(
      "div",
      { role: "row" },
      h(".s-muted", { role: "columnheader" }, "Each wording, and the final answers that it led to"),
      columns.map(({ name }) => h("div", { role: "columnheader" }, name)),
    ),
    rows.toSorted((a, b) => order(a) - order(b)).map(line),
  );
  return [table, texts];
}
