// Every question with its answer, its entropy and a small bar of its meanings.
import { button, fill, h, link, table } from "../../semie/view/static/dom.js";
import { clusterColour } from "../../semie/view/static/plot.js";
import { brief, count, number, percent, symbols } from "../../semie/view/static/text.js";
import { doubtPercent } from "../shell/answer_view.js";
import { gradeMark } from "../shell/grades.js";
import { view } from "../shell/store.js";
import { live } from "../site/live.js";

/** @import { Shown } from "./tab.js" */

const FIRST_ROWS = 100;
/** @type {Record<string, (row: QuestionLine & {place: number}) => string | number>} */
const COLUMNS = {
  "#": (row) => row.place,
  Question: (row) => row.question,
  Answer: (row) => row.answer,
  Right: (row) => (row.correct == null ? -1 : Number(row.correct)),
  Doubt: (row) => row.doubt ?? 2, // what was not checked sorts with what is most in doubt
  Meanings: (row) => row.meanings.length,
  Ĥ_sem: (row) => row.entropy,
};

/**
 * @param {(place: number) => unknown} open
 * @param {(place: number, correct?: boolean) => unknown} overrule
 */
export function questionsTable(open, overrule) {
  const element = h(".s-panel.s-stack.s-question-table");

  /** @type {(set: Shown, threshold: number) => void} */
  function draw(set, threshold) {
    const mostRows = view.get("questions all rows") === set.id ? Infinity : FIRST_ROWS;
    const { column, falling } = view.get("questions order") ?? { column: "#", falling: false };
    const rows = set.rows.map((row, place) => ({ ...row, place }));
    rows.sort((a, b) => {
      const [first, second] = (falling ? [b, a] : [a, b]).map(COLUMNS[column]);
      return typeof first === "string" ? first.localeCompare(String(second)) : first - Number(second);
    });
    const heading = (/** @type {string} */ name) => {
      const sort = () =>
        view.set("questions order", {
          column: name,
          falling: name === column ? !falling : ["Doubt", "Ĥ_sem"].includes(name),
        });
      const attributes = { "data-key": name, "aria-label": `Sort by ${name}`, "aria-pressed": String(name === column) };
      return link(symbols(name), sort, { ...attributes, class: `s-link s-sort${falling ? " s-falling" : ""}` });
    };
    const gradeCell = (/** @type {typeof rows[number]} */ { place, correct, why }) => {
      const change = (/** @type {string} */ words, /** @type {boolean | undefined} */ to) =>
        live(link(words, () => overrule(place, to), { "data-key": `grade ${place} ${words === "undo" || !to}` }));
      const others = [true, false].filter((each) => each !== correct);
      const changes =
        place in set.grades
          ? change("undo", undefined)
          : others.map((to) => change(to ? "mark right" : "mark wrong", to));
      return [why && h("div", { title: why }, gradeMark(correct)), h(".s-overrule", changes)];
    };
    const cells = (/** @type {typeof rows[number]} */ row) => [
      row.place + 1,
      link(row.question || "(no question)", () => open(row.place), {
        title: "Show its answer, and the evidence",
        "data-key": `question ${row.place}`,
      }),
      [
        row.worst ? `… ${row.worst}` : [row.answer, row.cut && "…"],
        !row.correct && h(".s-muted", row.gold && `Expected: ${row.gold}. `, row.why),
      ],
      gradeCell(row),
      row.doubt == null
        ? h("span.s-warning", "not checked")
        : [doubtPercent(row.doubt), row.doubt >= threshold && h("span.s-flag", "flagged")],
      [
        meaningsBar(row),
        set.corrected.has(row.place) && h("span.s-muted", " corrected"),
        row.warnings.length > 0 && h("span.s-warning", { title: row.warnings.join(", ") }, " ⚠"),
      ],
      h("span.s-entropy", row.entropy.toFixed(2)),
    ];
    const showAll = () => view.set("questions all rows", set.id);
    fill(
      element,
      h(
        "p.s-muted",
        symbols(
          "Click a question for its answer and the evidence. A paragraph shows its most doubted sentence. Ĥ_sem is the spread of meanings: 0 if all samples agree.",
        ),
      ),
      table(Object.keys(COLUMNS).map(heading), rows.slice(0, mostRows).map(cells), true),
      rows.length > mostRows && h("div", button(`Show all ${number(rows.length)}`, showAll)),
    );
  }
  return { element, draw };
}

/** @param {QuestionLine} row */
function meaningsBar({ meanings }) {
  const parts = meanings.map(([mass, text], rank) =>
    h("span", {
      title: `${percent(mass)} ${brief(text, 100)}`,
      style: { flex: mass, background: clusterColour(rank) },
    }),
  );
  return [
    h("span.s-meanings", { role: "img", "aria-label": count(meanings.length, "meaning") }, parts),
    meanings.length,
  ];
}
