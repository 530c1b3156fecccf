// Entropy and width for each step, and the leading text shaded by entropy.
import { h } from "./dom.js";
import { plot, theme } from "./plot.js";

/** @import { Run } from "./run.js" */

const MARGIN = { l: 46, r: 46, t: 24, b: 22 };
const stepsShown = (/** @type {Run} */ run) => Math.max(run.steps.length, 10);

/** @type {(element: HTMLElement, run: Run, selected: number) => void} */
function drawChart(element, run, selected) {
  const colours = theme(element);
  const { steps } = run;
  const x = steps.map((_, index) => index + 1);
  const mode = steps.length <= 60 ? "lines+markers" : "lines";
  const widest = Math.max(2, ...steps.map((step) => step.width));
  const narrowed = x.filter((number) => steps[number - 1].narrowed);
  const brief = element.clientWidth < 640;
  /** @type {(words: string, symbol: string) => string} */
  const name = (words, symbol) => (brief ? symbol : `${words} (${symbol})`);
  const traces = [
    {
      x: x.flatMap((number) => [number - 0.5, number + 0.5]),
      y: steps.flatMap((step) => [step.width, step.width]),
      name: name("branches", "B<sub>t</sub>"),
      mode: "none",
      fill: "tozeroy",
      fillcolor: "rgba(128,136,150,0.25)",
      yaxis: "y",
    },
    {
      x,
      y: steps.map((step) => step.lexical),
      name: name("spread of wordings", "lexical Ĥ"),
      mode: "lines",
      line: { color: "#e69f00", width: 1.5, dash: "dot" },
      yaxis: "y2",
    },
    run.header.judged && {
      x,
      y: steps.map((step) => step.entropy),
      name: name("spread of meanings", "Ĥ<sub>sem</sub>"),
      mode,
      line: { color: colours.accent, width: 2.5 },
      marker: { size: 5 },
      yaxis: "y2",
    },
    narrowed.length && {
      x: narrowed,
      y: narrowed.map(() => 0.25),
      name: "narrowed",
      mode: "markers",
      marker: { symbol: "triangle-down", size: 7, color: colours.warn },
      yaxis: "y",
    },
  ].filter((trace) => !!trace);
  const small = { size: 11, color: colours.muted };
  plot(
    element,
    traces,
    {
      margin: MARGIN,
      showlegend: true,
      legend: {
        orientation: "h",
        x: 0,
        y: 1,
        yanchor: "bottom",
        font: { size: 12 },
        traceorder: "reversed",
        bgcolor: "rgba(0,0,0,0)",
      },
      xaxis: {
        range: [0.5, stepsShown(run) + 0.5],
        showgrid: false,
        automargin: false,
        tickfont: small,
        tickprefix: brief ? "" : "step ",
      },
      yaxis: {
        side: "right",
        range: [0, widest * 1.1],
        dtick: Math.ceil(widest / 3),
        showgrid: false,
        automargin: false,
        tickfont: small,
        title: { text: "branches", font: small },
      },
      yaxis2: {
        overlaying: "y",
        tickmode: "auto",
        nticks: 4,
        side: "left",
        rangemode: "tozero",
        showgrid: false,
        automargin: false,
        tickfont: small,
        title: { text: "nats", font: small },
      },
      shapes:
        selected < 0
          ? []
          : [
              {
                type: "line",
                x0: selected + 1,
                x1: selected + 1,
                yref: "paper",
                y0: 0,
                y1: 1,
                line: { color: colours.text, width: 1.5 },
              },
            ],
    },
    { staticPlot: true },
  );
}

/**
 * The step under a pointer event on the chart.
 * @type {(element: HTMLElement, run: Run, event: PointerEvent) => number}
 */
function stepAt(element, run, event) {
  const box = element.getBoundingClientRect();
  const share = (event.clientX - box.left - MARGIN.l) / (box.width - MARGIN.l - MARGIN.r);
  return Math.max(0, Math.min(run.last, Math.floor(share * stepsShown(run))));
}

/** @type {(run: Run, path: TreeNode[], selected: number, onNode: (node: TreeNode) => unknown) => HTMLElement[]} */
function shadedText(run, path, selected, onNode) {
  return path.map((node) => {
    const entropy = run.steps[node.step].entropy;
    const shade = Math.round(45 * Math.min(1, (entropy ?? 0) / Math.log(5)));
    return h(
      "span",
      {
        class: node.step === selected && "s-current",
        style: { "--shade": `${shade}%` },
        title: `Step ${node.step + 1}: entropy ${entropy?.toFixed(2) ?? "not measured"}`,
        onclick: () => onNode(node),
      },
      node.text,
    );
  });
}

export { drawChart, shadedText, stepAt };
