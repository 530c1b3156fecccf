// How well each score predicts a wrong answer: AUROC with its interval, the ROC curve and the rejection curve.
import { fill, h, table } from "../../semie/view/static/dom.js";
import { figure, plot } from "../../semie/view/static/plot.js";

/** @import { Shown } from "./tab.js" */

/** @type {Record<string, {color: string, dash: string, width: number, words: string}>} */
const LINES = {
  doubt: { color: "#009e73", dash: "solid", width: 4, words: "thick green" },
  semantic: { color: "#0072b2", dash: "solid", width: 2, words: "thin blue" },
  lexical: { color: "#e69f00", dash: "dot", width: 2, words: "dotted orange" },
  logprob: { color: "#cc79a7", dash: "dash", width: 2, words: "dashed pink" },
};
const CHANCE = { mode: "lines", line: { color: "#8a8f98", width: 1 }, hoverinfo: "skip" };

const interval = (/** @type {Detection} */ score) => score.interval.map((end) => end.toFixed(2)).join("–");

/** Returns the element with the AUROC table and both curves, and the function that draws a set in it. */
export function curves() {
  /** @type {Shown | undefined} */
  let set;
  const caption = () => [
    set?.about ?? "",
    ...(set?.scores ?? []).map(
      (score) => `${LINES[score.name].words}: ${score.label}, AUROC ${score.auroc.toFixed(2)} (${interval(score)})`,
    ),
  ];

  /** @type {(canvas: HTMLElement, curve: "roc" | "rejection", chance: number[], across: string, up: string) => void} */
  function drawCurve(canvas, curve, chance, across, up) {
    const traces = (set?.scores ?? []).map((score) => {
      const { words, ...line } = LINES[score.name];
      const [x, y] = [0, 1].map((side) => score[curve].map((point) => point[side]));
      return { name: score.label, x, y, mode: "lines", line, hovertemplate: "%{x:.0%}, %{y:.0%}" };
    });
    const axis = (/** @type {string} */ text) => ({
      range: [-0.02, 1.02],
      tickformat: ".0%",
      dtick: 0.5,
      title: { text },
    });
    const margin = { l: 50, r: 14, t: 6, b: 40 };
    plot(canvas, [{ ...CHANCE, x: [0, 1], y: chance }, ...traces.reverse()], {
      margin,
      xaxis: axis(across),
      yaxis: axis(up),
    });
  }

  const accuracy = () => set?.scores[0]?.rejection[0][1] ?? 0;
  const charts = [
    figure(
      "Mistakes caught (ROC curve)",
      "semie-roc",
      200,
      (canvas) => drawCurve(canvas, "roc", [0, 1], "right answers flagged", "wrong answers flagged"),
      caption,
    ),
    figure(
      "What is left (rejection curve)",
      "semie-rejection",
      200,
      (canvas) =>
        drawCurve(canvas, "rejection", [accuracy(), accuracy()], "answers flagged", "accuracy of unflagged answers"),
      caption,
    ),
  ];
  const areas = h(".s-panel.s-stack.s-auroc");
  const both = charts.map((chart) => chart.element);
  const element = h(".s-stack", areas, h(".s-curves", both));

  /** @param {Shown} next */
  function draw(next) {
    set = next;
    element.hidden = !next.scores.length;
    const rows = next.scores.map((score) => [
      h(
        `span.s-curve-key.s-${LINES[score.name].dash}`,
        { style: { "--colour": LINES[score.name].color } },
        score.label,
      ),
      h("b", score.auroc.toFixed(2)),
      interval(score),
    ]);
    fill(
      areas,
      table(["Spots a wrong answer", "AUROC", "95% interval"], rows),
      h(
        "p.s-muted",
        "AUROC is the chance that a wrong answer shows more doubt than a right one. 0.5, the grey line, is luck.",
      ),
    );
    for (const chart of charts) chart.redraw();
  }
  return { element, draw };
}
