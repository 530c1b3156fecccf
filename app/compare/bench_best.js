// Plots P(best | λ), either among all decoders, or among the paper's four beside the paper's Table 3.
import { choice, fill, h, table } from "../../semie/view/static/dom.js";
import { figure, plot, plotText } from "../../semie/view/static/plot.js";
import { count, percent } from "../../semie/view/static/text.js";
import { setDraft } from "../shell/fields.js";
import { decoderName, decoderStyle, heading } from "../shell/frontier.js";
import { view } from "../shell/store.js";
import { describe, sizeOf } from "./names.js";

/** @type {Record<string, string>} */
const DASHES = { semie: "solid", "semie-plus": "solid", eden: "dashdot", beam: "dash" };

/** @type {{ranking: Ranking, title: string, lambdas: number[]} | null} */
let curves = null;
const chart = figure("P(best): the paper's ranking, which is not accuracy", "semie-p-best", 290, drawCurves);
const [scope, means] = [h(".s-bar"), h(".s-stack")];
chart.canvas.before(scope);
chart.element.append(means);
export const element = chart.element;

/** @type {(shown: BenchView, panel: FolderPanel, catalogue: Catalogue) => void} */
export function draw(shown, panel, catalogue) {
  const { overall } = shown;
  const [here, size] = [describe(shown, panel, panel.points), `This plot, ${sizeOf(panel.points)}`];
  const mean = `Mean of ${count(overall.panels, "plot")}`;
  const offered = [
    { key: "every", name: "Every decoder", ranking: panel, title: here, column: size },
    { key: "papers", name: "The paper's four", ranking: panel.papers, title: here, column: size },
    overall.panels > 1 && {
      key: "all",
      name: "The four decoders of the paper, over all plots",
      ranking: overall,
      title: mean,
      column: mean,
    },
  ].flatMap((each) => (each && Object.keys(each.ranking.p_best).length > 1 ? [each] : []));
  const chosen = offered.find((each) => each.key === view.get("draft p best")) ?? offered.at(0);

  const choose = (/** @type {string} */ value) => setDraft("p best", value);
  const names = offered.map(({ key, name }) => [key, name]);
  fill(scope, chosen && offered.length > 1 && choice("Rank", names, chosen.key, choose));
  chart.canvas.hidden = !chosen;
  if (!chosen) return void fill(means, h("p.s-muted", "This plot has too few decoders to rank them."));

  const { key, ranking, title, column } = chosen;
  const left = [...new Set(panel.points.map((point) => point.decoder))].filter((name) => !(name in ranking.p_best));
  curves = { ranking, title, lambdas: catalogue.lambdas };
  chart.redraw();
  fill(
    means,
    // The paper's figures are shares among its four decoders, so they are not shown beside shares among all decoders.
    meansTable({ [column]: ranking.mean_p_best }, key === "every" ? null : catalogue.reported),
    left.length > 0 &&
      h(
        "p.s-note",
        `Not ranked: ${left.map((name) => decoderStyle(name).label).join(", ")}. `,
        "They may be cheaper or more accurate than any of these: see the plot.",
      ),
    h(
      "p.s-muted",
      "P(best) is the chance that a decoder, at its best budget, has the highest score. The score gives accuracy the weight λ, and few generated tokens the weight 1 − λ. ",
      "The table averages it over λ, so a cheap decoder can lead it while getting fewer right.",
      key === "all" && " Every plot with all four decoders has equal weight, however many problems it has.",
    ),
  );
}

/**
 * @param {Record<string, Record<string, number>>} columns by title; the paper's are added last
 * @param {Catalogue["reported"] | null} reported
 */
function meansTable(columns, reported) {
  /** @type {Record<string, Record<string, number>>} */
  const titled = { ...columns, ...(reported && { "Paper's Table 3, as reported": reported.table_3.mean_p_best }) };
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
    xaxis: { range: [0, 1], title: { text: "λ: at 0 only tokens matter, at 1 only accuracy" } },
    yaxis: { range: [-3, 103], ticksuffix: "%", title: { text: "P(best | λ)" } },
  });
}
