// @ts-nocheck
import { plot, theme } from "../../../semie/view/static/plot.js";
import { count } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { LEGEND, nats, slider } from "../parts.js";

const SIZES = [1, 2, 3, 5, 8, 16, 32, 64];
const ESTIMATORS = {
  frequency: { color: "#e69f00", symbol: "square" },
  distinct: { color: "#009e73", symbol: "diamond" },
  weighted: { color: "#0072b2", symbol: "circle" },
};

function drawMeans(canvas, data, { place }) {
  const colours = theme(canvas);
  const lines = Object.entries(ESTIMATORS).map(([name, marker]) => ({
    name,
    x: data.sizes,
    y: data.means[name].slice(0, place + 1),
    mode: "lines+markers",
    line: { color: marker.color },
    marker: { ...marker, size: 9 },
    hovertemplate: "%{y:.2f}",
  }));
  const guide = (name, y, line) => ({ name, x: data.sizes, y, mode: "lines", line, hoverinfo: "skip" });
  plot(
    canvas,
    [
      guide(
        "true H<sub>sem</sub>",
        data.sizes.map(() => data.truth),
        { color: colours.text, dash: "dash" },
      ),
      guide("ceiling, ln m", data.ceilings, { color: colours.muted, dash: "dot" }),
      ...lines,
    ],
    {
      ...LEGEND,
      xaxis: { type: "log", tickvals: data.sizes, range: [-0.06, 1.87], title: { text: "samples m" } },
      yaxis: { range: [-0.06, 1.5], title: { text: "Ĥ<sub>sem</sub> (nats)" } },
    },
  );
}

pages.push({
  key: "estimates",
  lesson: 4,
  short: "Estimates",
  title: "How good the estimate is",
  text: [
    `A real model has too many sentences to list, so SEMIE draws m samples and estimates the entropy from those. That
     is what the hat on Ĥ_sem means. It sees at most m meanings, which puts a ceiling on the estimate.`,
    `A meaning's weight can be estimated in three ways. “Frequency” counts its samples. “Distinct” adds up their
     probabilities, each sentence once. “Weighted”, the paper's way, adds the probability of every sample, repeats
     included.`,
  ],
  formulas: [["Ĥ_sem ≤ ln m", "for m samples"]],
  prompt: "Drag m up from the paper's 3. The toy model's true entropy is known, so you can see which estimate reaches it.",
  start: { place: 2 },
  request: () => ["estimates", {}],
  controls: [slider("place", "Samples m", { min: 0, max: SIZES.length - 1, format: (place) => SIZES[place] })],
  figures: [{ title: "Estimates against the truth", height: 310, draw: drawMeans }],
  readout: (data, { place }) => [
    `With ${count(data.sizes[place], "sample")}, averaged over ${data.trials} tries:`,
    Object.keys(ESTIMATORS)
      .map((name) => `${name} ${nats(data.means[name][place])}`)
      .join(", ") + `; the truth is ${nats(data.truth)}.`,
    data.ceilings[place] >= data.truth
      ? ""
      : `No estimate can be higher than ln ${data.sizes[place]} = ${nats(data.ceilings[place])}.`,
  ],
  question: {
    ask: "With very many samples, which of the three still misses the truth?",
    options: ["Frequency", "Distinct", "Weighted", "None"],
    right: 2,
    state: { place: SIZES.length - 1 },
    answer: (data) => `A likely sentence is drawn more often and also weighs more, so “weighted” counts its
      probability twice. It settles at ${nats(data.weighted_limit)}, not ${nats(data.truth)}.`,
    caveat: () => `The paper uses these estimates as if they were the true probabilities. Take its Ĥ_sem as a signal for
      when to branch, not as a measurement.`,
  },
});
