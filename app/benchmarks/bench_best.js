// Benchmarks: P(best | λ) for the plot on show and over all plots, beside the paper's Table 3.
import { choice, fill, h, table } from "../../semie/view/static/dom.js";
import { figure, plot, plotText } from "../../semie/view/static/plot.js";
import { count, percent } from "../../semie/view/static/text.js";
import { setDraft } from "../shell/fields.js";
import { decoderName, decoderStyle, heading } from "../shell/frontier.js";
import { view } from "../shell/store.js";
import { describe, sizeOf } from "./names.js";

/** @type {Record<string, string>} */
const DASHES = { semie: "solid", eden: "dashdot", beam: "dash" };

/** @type {{ranking: Ranking, title: string, lambdas: number[]} | null} */
let curves = null;
const chart = figure("Which decoder is best?", "semie-p-best", 290, drawCurves);
const [scope, means] = [h(".s-bar"), h(".s-stack")];
chart.canvas.before(scope);
chart.element.append(means);
export const element = chart.element;

/** @type {(shown: BenchView, panel: Panel, catalogue: Catalogue) => void} */
export function draw(shown, panel, catalogue) {
  const { overall } = shown;
  const several = shown.panels.filter((each) => each.points.length).length > 1 && overall.panels > 0;
  const together = several && view.get("draft p best") === "all";
  const all = `Mean of ${count(overall.panels, "plot")}`;
  const ranked = Object.keys(panel.p_best).length > 1;
  const ranking = together ? overall : panel;
  const left = [...new Set(panel.points.map((point) => point.decoder))].filter((name) => !(name in ranking.p_best));
  const unranked = left.length ? ` · Not ranked: ${left.map((name) => decoderStyle(name).label).join(", ")}` : "";
  const title = (together ? all : describe(shown, panel, panel.points)) + unranked;
  curves = { ranking, title, lambdas: catalogue.lambdas };

  const choose = (/** @type {string} */ value) => {
    setDraft("p best", value);
    draw(shown, panel, catalogue);
  };
  const scopes = Object.entries({ one: "This plot", all });
  fill(scope, several && choice("Curves for", scopes, together ? "all" : "one", choose));
  chart.canvas.hidden = !ranked && !several;
  chart.redraw();
  const own = ranked && { [`This plot, ${sizeOf(panel.points).replaceAll(" ", "\u00a0")}`]: panel.mean_p_best };
  fill(
    means,
    meansTable({ ...own, ...(several && { [all]: overall.mean_p_best }) }, catalogue.reported),
    ranked &&
      left.length > 0 &&
      h(
        "p.s-note",
        `Only the paper's methods are ranked. ${left.map((name) => decoderStyle(name).label).join(" and ")} `,
        "may be cheaper or more accurate than any of them: see the plot.",
      ),
    h(
      "p.s-muted",
      ranked
        ? "The chance that a decoder, at its best budget, wins when accuracy counts λ and generated tokens count " +
            "1 − λ. The table averages it over λ."
        : "This plot has too few of the compared decoders to rank them.",
      several && " In the mean, each plot that has them all counts the same, whatever its n.",
    ),
  );
}

/**
 * @param {Record<string, Shares>} columns by title; the paper's are added last
 * @param {Catalogue["reported"]} reported
 */
export function meansTable(columns, reported) {
  const titled = { ...columns, "Paper's Table 3, as reported": reported.table_3.mean_p_best };
  const all = Object.values(titled);
  const methods = [...new Set(all.flatMap(Object.keys))].sort((a, b) => (all[0][b] ?? -1) - (all[0][a] ?? -1));
  const row = (/** @type {string} */ method) => [
    decoderName(method),
    ...all.map((shares) => (method in shares ? percent(shares[method]) : "–")),
  ];
  return table(["Mean P(best)", ...Object.keys(titled)], methods.map(row));
}

/** @param {HTMLElement} canvas */
function drawCurves(canvas) {
  if (!curves) return;
  const { ranking, title, lambdas } = curves;
  const traces = Object.entries(ranking.p_best).map(([method, curve]) => ({
    name: plotText(decoderStyle(method).label),
    x: lambdas,
    y: curve.map((share) => 100 * share),
    mode: "lines",
    line: { color: decoderStyle(method).colour, width: method === "semie" ? 3 : 2, dash: DASHES[method] ?? "dot" },
    hovertemplate: "%{y:.0f}%",
  }));
  plot(canvas, traces, {
    ...heading(canvas, title, traces.length),
    hovermode: "x",
    xaxis: { range: [0, 1], title: { text: "λ: 0 values only tokens, 1 only accuracy" } },
    yaxis: { range: [-3, 103], ticksuffix: "%", title: { text: "P(best | λ)" } },
  });
}
