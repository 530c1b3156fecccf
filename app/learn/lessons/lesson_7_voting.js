import { plot, theme } from "../../../semie/view/static/plot.js";
import { percent } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { colourKey, LEGEND, slider, stackedBar, switches } from "../parts.js";

const RIGHT = "#009e73";
const WRONG = "#d55e00";

/** @type {(data: LessonData, state: LessonState) => number[]} */
const curveOf = (data, { chance, wrong }) => data.right[chance][wrong];

/** @type {(canvas: HTMLElement, data: LessonData, state: LessonState) => void} */
function drawCurve(canvas, data, state) {
  const colours = theme(canvas);
  const x = data.sizes;
  const alone = { x, y: x.map(() => state.chance / 100), line: { color: colours.muted, dash: "dash" } };
  const vote = { x, y: curveOf(data, state), line: { color: colours.accent }, hovertemplate: "%{y:.0%}" };
  plot(
    canvas,
    [
      { name: "one sample", mode: "lines", hoverinfo: "skip", ...alone },
      { name: "the vote", mode: "lines+markers", ...vote },
    ],
    {
      ...LEGEND,
      xaxis: { title: { text: "samples that vote" }, tickvals: x },
      yaxis: { title: { text: "right" }, tickformat: ".0%", range: [-0.03, 1.03] },
    },
  );
}

/** @type {LessonPage["readout"]} */
function readout(data, state) {
  const [last, rival] = [data.sizes.length - 1, (100 - state.chance) / state.wrong];
  const morals = {
    1: "The right answer is the commonest, so more samples help.",
    0: "A wrong answer is just as common, so more samples change nothing.",
    "-1": "A wrong answer is commoner, so more samples only make it surer to win.",
  };
  return [
    `A vote of ${data.sizes[last]} is right ${percent(curveOf(data, state)[last])} of the time.`,
    morals[/** @type {0 | 1} */ (Math.sign(state.chance - rival))],
  ];
}

pages.push({
  key: "voting",
  lesson: 7,
  short: "Voting",
  title: "Why voting helps",
  text: [
    `An arithmetic problem has one right answer and many ways to go wrong. So mistakes give many different numbers,
     while sound reasoning keeps giving the same one. Sample several answers, and the commonest is right more often than
     any one of them.`,
    `The vote must go by meaning, since no two samples use the same words. The paper's SEMIE gives its likeliest
     answer instead. SEMIE+, our extension, lets its finished answers vote with the weight of their branches.`,
  ],
  prompt: "Drag the share of right samples down. Then make the wrong ones agree.",
  start: { chance: 60, wrong: 4 },
  request: () => ["votes", {}],
  controls: [
    slider("chance", "Chance that one sample is right", { min: 10, max: 90, step: 10, format: (value) => `${value}%` }),
    switches("wrong", "The wrong ones", [
      [4, "scatter over 4"],
      [1, "all agree"],
    ]),
  ],
  picture: (_, { chance, wrong }) => [
    stackedBar([["right", chance / 100, RIGHT], ...Array(wrong).fill(["wrong", (100 - chance) / 100 / wrong, WRONG])]),
    colourKey([
      ["the right answer", RIGHT],
      ["a wrong answer", WRONG],
    ]),
  ],
  figures: [{ title: "How often the vote is right", height: 240, draw: drawCurve }],
  readout,
  question: {
    ask: "One sample is right only 40% of the time. Is a vote of 15 right more often than that?",
    options: ["Always", "Only if the mistakes scatter", "Never"],
    right: 1,
    state: { chance: 40, wrong: 1 },
    answer: (data) => `If the mistakes spread over four answers, the vote is right ${percent(data.right[40][4].at(-1))}
      of the time. If they all give one answer, it falls to ${percent(data.right[40][1].at(-1))}. A vote removes random
      mistakes, and makes a repeated mistake surer to win.`,
    caveat: () => `These curves take independent samples and a judge that never errs. Branches of one tree share their
      early mistakes, and every sample costs tokens. The plot in Compare has the measured gains.`,
  },
});
