// @ts-nocheck
import { plot } from "../../../semie/view/static/plot.js";
import { number } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { LEGEND, switches } from "../parts.js";

const SCENARIOS = {
  forks: ["A few real forks", "Adapting wins: it spends less where there is nothing to choose."],
  even: ["Every step alike", "A tie: there is nothing to adapt to."],
  harmless: ["Many choices, all about as good", "Adapting loses: it spends most where every choice is about as good."],
};
const COLOURS = { fixed: "#d55e00", adaptive: "#0072b2" };

const stepsOf = (data) => data.meanings.map((_, place) => place + 1);
const total = (policy) => policy.regret.at(-1).toFixed(2);
const nameOf = (data, policy) => (policy === "fixed" ? `best fixed width (${data.fixed.widths[0]})` : "adaptive");

function drawSpending(canvas, data) {
  const bars = Object.entries(COLOURS).map(([policy, color]) => ({
    type: "bar",
    name: nameOf(data, policy),
    x: stepsOf(data),
    y: data[policy].samples,
    marker: { color },
  }));
  plot(canvas, bars, {
    ...LEGEND,
    hovermode: false,
    yaxis: { title: { text: "samples" } },
    xaxis: { tickvals: stepsOf(data), ticktext: data.meanings, title: { text: "meanings to choose from, by step" } },
  });
}

function drawRegret(canvas, data) {
  const lines = Object.entries(COLOURS).map(([policy, color]) => ({
    name: nameOf(data, policy),
    x: stepsOf(data),
    y: data[policy].regret,
    mode: "lines",
    line: policy === "fixed" ? { color, width: 4 } : { color, width: 3, dash: "dash" },
  }));
  plot(canvas, lines, {
    hovermode: false,
    margin: { l: 50, r: 16, t: 6, b: 36 },
    xaxis: { range: [0.5, data.meanings.length + 0.5], dtick: 1, title: { text: "step" } },
    yaxis: { rangemode: "tozero", title: { text: "regret" } },
  });
}

pages.push({
  key: "regret",
  lesson: 8,
  short: "Why adapt",
  title: "Why adapt the number of branches",
  text: [
    `Suppose that each meaning has a value V, and each sample gives a noisy reading of it. Regret is the value lost
     by picking a meaning z that is not the best.`,
    `A fixed width spends the same at every step. An adaptive width spends in proportion to the number of meanings.
     Theorem 4.1 says that, for the same budget, adapting gives a smaller upper bound on regret.`,
  ],
  formulas: [["R = ∑_t 𝔼 [ V ( z_best ) − V ( z_picked ) ]", "equation 7"]],
  prompt: "Pick a kind of text. Both policies get the same number of samples in all.",
  start: { scenario: "forks" },
  request: (state) => ["simulate", state],
  controls: [
    switches(
      "scenario",
      null,
      Object.entries(SCENARIOS).map(([name, [label]]) => [name, label]),
    ),
  ],
  figures: [
    { title: "Where the samples go", height: 180, draw: drawSpending },
    { title: "Regret so far (lower is better)", height: 150, draw: drawRegret },
  ],
  readout: (data, { scenario }) => [
    `Regret over ${number(data.trials)} simulated runs: fixed ${total(data.fixed)}, ` +
      `adaptive ${total(data.adaptive)}.`,
    SCENARIOS[scenario][1],
  ],
  question: {
    ask: "Say that the choice matters at steps with few meanings, but at steps with many, any will do. Which has less regret?",
    options: ["Adaptive", "Fixed", "They tie"],
    right: 1,
    state: { scenario: "harmless" },
    answer: (data) => `Fixed has ${total(data.fixed)} and adaptive ${total(data.adaptive)}. Entropy counts the
      choices, not what is at stake in them.`,
    caveat: () => `This case meets the theorem's assumption, that values lie closer where there are more meanings, and
      adapting still loses. A smaller upper bound does not guarantee less regret. Also, the real search never reads a
      value: it ranks meanings by probability.`,
  },
});
