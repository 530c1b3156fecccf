// A line for each setting that was varied, and what became of the right answer where a run missed it.
import { h, table } from "../../semie/view/static/dom.js";
import { figure, onPoint, plot, plotText } from "../../semie/view/static/plot.js";
import { percent } from "../../semie/view/static/text.js";
import { decoderStyle, heading } from "../shell/frontier.js";
import { showPoint } from "./bench_problems.js";
import { pointName } from "./names.js";

/** @typedef {{panel: FolderPanel, sweeps: Sweep[], title: string}} Swept */

const DASHES = ["solid", "dash", "dot", "dashdot"];
const MISSES = ["never generated", "merged away", "pruned", "outscored", "cannot tell"];

/** @type {{chart: ReturnType<typeof figure>, swept: Swept}[]} kept, since each watches the page */
const figures = [];

/** @type {(place: number, swept: Swept) => ReturnType<typeof figure>} */
export function sweepFigure(place, swept) {
  const draw = (/** @type {HTMLElement} */ canvas) => drawSweeps(canvas, figures[place].swept);
  figures[place] = {
    chart: figures[place]?.chart ?? figure("A line for each sweep", "semie-sweeps", 400, draw),
    swept,
  };
  return figures[place].chart;
}

/** @type {(canvas: HTMLElement, swept: Swept) => void} */
function drawSweeps(canvas, { panel, sweeps, title }) {
  const traces = sweeps.map(({ decoder, budget, setting, fixed, points: places }, place) => {
    const points = places.map((at) => panel.ablations[at]);
    const { label, colour, symbol } = decoderStyle(decoder);
    const earlier = sweeps.slice(0, place).filter((other) => other.decoder === decoder).length;
    return {
      name: plotText([label, `G=${budget}`, fixed].filter(Boolean).join(", ")),
      x: points.map((point) => point.mean_tokens),
      y: points.map((point) => 100 * point.accuracy),
      text: points.map((point) => plotText(`${setting}=${point.settings[setting]}`)),
      customdata: places,
      mode: sweeps.length > 4 ? "lines+markers" : "lines+markers+text",
      textposition: place % 2 ? "bottom center" : "top center",
      cliponaxis: false,
      line: { color: colour, dash: DASHES[earlier % DASHES.length] },
      marker: { color: colour, symbol, size: 10 },
    };
  });
  plot(canvas, traces, {
    ...heading(canvas, title, traces.length, 240),
    hovermode: "closest",
    xaxis: { rangemode: "tozero", title: { text: "generated tokens per problem" } },
    yaxis: { range: [-3, 103], ticksuffix: "%", title: { text: "accuracy" } },
  });
  onPoint(canvas, (clicked) => showPoint(panel, panel.ablations[clicked.customdata]));
}

/**
 * Rows from another harness, or from the first release, do not say.
 * @param {Point[]} points
 */
export function missesTable(points) {
  const rows = points.flatMap(({ misses, best_accuracy: best, ...point }) =>
    misses
      ? [[pointName(point), point.n - point.correct, ...MISSES.map((miss) => misses[miss]), percent(best ?? 0)]]
      : [],
  );
  const head = [
    "Point",
    "Wrong",
    ...MISSES.map((miss) => miss[0].toUpperCase() + miss.slice(1)),
    "With its best answer",
  ];
  return (
    rows.length > 0 &&
    h(
      "details.s-misses",
      h("summary", "Where the right answer was lost"),
      table(head, rows, true),
      h(
        "p.s-muted",
        "As far as the traces show. The last column is the accuracy had the best ended answer always won.",
      ),
    )
  );
}
