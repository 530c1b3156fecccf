import { h } from "../../../semie/view/static/dom.js";
import { clusterColour, plot, theme } from "../../../semie/view/static/plot.js";
import { percent } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { LEGEND, meter, slider } from "../parts.js";

/** @type {(curve: LessonData[], state: LessonState) => LessonData} */
const onCurve = (curve, state) => curve.find((at) => at.percent === state.percent);

/** @type {(canvas: HTMLElement, curve: LessonData[], state: LessonState) => void} */
function drawStairs(canvas, curve, state) {
  const [colours, data] = [theme(canvas), onCurve(curve, state)];
  // The curve is drawn only up to the slider's value, since the rest would give away the answer to the question.
  const passed = curve.filter((at) => at.percent <= data.percent);
  const along = (/** @type {string} */ name) => ({
    x: passed.map((at) => at.percent),
    y: passed.map((at) => at[name]),
  });
  plot(
    canvas,
    [
      { name: "α · N<sub>eff</sub>", ...along("wanted"), mode: "lines", line: { color: colours.muted, dash: "dot" } },
      { name: "B<sub>t</sub>", ...along("width"), mode: "lines", line: { color: colours.accent, shape: "hvh" } },
      { name: "you", x: [data.percent], y: [data.width], mode: "markers", marker: { size: 14, color: "#e69f00" } },
    ],
    {
      ...LEGEND,
      hovermode: false,
      xaxis: { title: { text: "Canberra's weight" }, ticksuffix: "%", range: [23, 102] },
      yaxis: { title: { text: "branches" }, range: [0, 5.3], dtick: 1 },
    },
  );
}

pages.push({
  key: "width",
  lesson: 3,
  short: "Branches",
  title: "From meanings to branches",
  text: [
    `Each meaning has a weight: its share of the probability. The entropy of those weights is Ĥ_sem, the solid bar over
     each step in Explore. Its exponential, N_eff, is easier
     to read: the model is as unsure as if it had that many equally likely meanings.`,
    `SEMIE rounds that up, and follows that many meanings as separate branches: B_t, the dots under that bar. The factor α makes it more or
     less eager, and B_max is a hard limit.`,
  ],
  formulas: [
    ["Ĥ_sem = − ∑ p ln p", "equation 3"],
    ["N_eff = exp ( Ĥ_sem )", ""],
    ["B_t = min ( B_max , ⌈ α · N_eff ⌉ )", "equation 4"],
  ],
  prompt: "Drag Canberra's weight and watch the branches. Then try α and B_max.",
  start: { percent: 40, alpha: 1, max_width: 5 },
  request: ({ alpha, max_width }) => ["branch", { alpha, max_width }],
  controls: [
    slider("percent", "Canberra's weight", { min: 25, max: 100, format: (value) => `${value}%` }),
    slider("alpha", "Eagerness α", { min: 0.5, max: 2, step: 0.1 }),
    slider("max_width", "Limit B_max", { min: 1, max: 5 }),
  ],
  picture(curve, state) {
    const data = onCurve(curve, state);
    return h(
      ".s-masses",
      Object.entries(data.masses).map(([city, mass], rank) =>
        meter(
          mass,
          rank < data.width ? clusterColour(rank) : "#8a8f98",
          city,
          `${percent(mass)} · ${rank < data.width ? "kept" : "dropped"}`,
        ),
      ),
    );
  },
  figures: [{ title: "Branches against weight", height: 220, draw: drawStairs }],
  readout: (curve, state) => onCurve(curve, state).printed.readout,
  question: {
    ask: "Canberra holds 99% of the weight, and α is 1. How many branches go on?",
    options: ["1", "2", "4"],
    right: 1,
    state: { percent: 99 },
    answer(curve, state) {
      const { printed, width } = onCurve(curve, state);
      return `N_eff is only ${printed.effective}, but it is rounded up to ${width}. At α = 1 any second meaning,
        however light, costs a second branch. An α of 0.9 would keep one here.`;
    },
  },
});
