// @ts-nocheck
import { h } from "../../../semie/view/static/dom.js";
import { plot, theme } from "../../../semie/view/static/plot.js";
import { percent } from "../../../semie/view/static/text.js";
import { decoderName, decoderStyle, drawFrontier } from "../../shell/frontier.js";
import { pages } from "../pages.js";
import { slider, switches } from "../parts.js";

const WHOLE = 5;
const FATES = { answer: "the answer", kept: "kept for a while", dropped: "seen and dropped", unseen: "never seen" };
const RECIPES = {
  semie: "With these settings it is none of the familiar decoders.",
  greedy: "It keeps the likeliest token, and nothing else.",
  beam: "It keeps B_max paths, token by token, whatever they mean.",
  eden: "The entropy of the tokens sets its number of branches.",
  "best-of-n": "It samples whole answers, and keeps the likeliest.",
};

const wordTree = (data) =>
  h(
    ".s-word-tree",
    data.cells.map(({ word, row, rows, column, fate }) =>
      h(
        `span.s-word.s-is-${fate}`,
        { title: FATES[fate], style: { "grid-area": `${row + 1} / ${column + 1} / span ${rows}` } },
        word,
      ),
    ),
    data.probabilities.map((probability, row) =>
      h("span.s-muted", { style: { "grid-area": `${row + 1} / 5` } }, percent(probability)),
    ),
  );

function drawPBest(canvas, panel, { place }) {
  const lines = Object.entries(panel.p_best).map(([decoder, curve]) => ({
    name: decoderStyle(decoder).label,
    x: panel.lambdas,
    y: curve,
    mode: "lines",
    line: { color: decoderStyle(decoder).colour, width: 2.5 },
  }));
  const x = panel.lambdas[place];
  plot(canvas, lines, {
    margin: { l: 50, r: 16, t: 6, b: 36 },
    xaxis: { range: [-0.01, 1.01], title: { text: "λ: at 0 only cost matters, at 1 only accuracy" } },
    yaxis: { range: [-0.04, 1.04], tickformat: ".0%" },
    shapes: [{ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: theme(canvas).text } }],
  });
}

pages.push(
  {
    key: "knobs",
    lesson: 10,
    short: "Decoders",
    title: "One algorithm, four decoders",
    text: [
      `The SEMIE paper's Proposition 4.4 says that familiar decoders are SEMIE with parts taken away.`,
      `Switch the judge off, so that nothing merges. With L = 1 you now have EDEN, as the SEMIE paper states it: a
       decoder that branches where the next token is unsure. (SEMIE measures that over all its branches, and EDEN after
       one.) Make α huge too, so that it always keeps B_max branches, and you have beam search. Or sample whole answers
       with B_max = 1, and you have best-of-n.`,
    ],
    prompt:
      "Turn the knobs to reach EDEN, beam search and best-of-n. The tree holds the toy model's seven sentences.",
    start: { lookahead: 2, merging: true, always_widest: false, max_width: 4 },
    request: (state) => ["turn", state],
    controls: [
      switches("lookahead", "Lookahead L", [
        [1, "1"],
        [2, "2"],
        [WHOLE, "all"],
      ]),
      switches("merging", "Judge", [
        [true, "on"],
        [false, "off"],
      ]),
      switches("always_widest", "Eagerness α", [
        [false, "1"],
        [true, "huge"],
      ]),
      switches("max_width", "Limit B_max", [
        [1, "1"],
        [4, "4"],
      ]),
    ],
    picture: (data) => [
      h("h3", "This is ", decoderName(data.decoder)),
      wordTree(data),
      h(
        ".s-bar",
        Object.entries(FATES).map(([fate, words]) => h(`span.s-word.s-is-${fate}`, words)),
      ),
    ],
    readout: (data) => `${RECIPES[data.decoder]} Its answer: “${data.answer}”.`,
    inTheRace: "A real model answers one word problem with each of these decoders.",
    question: {
      ask: "Sample whole answers and keep one, but leave the judge on. Do you get the same answer as best-of-n?",
      options: ["Always", "Not always"],
      right: 1,
      state: { lookahead: WHOLE, max_width: 1 },
      answer: (data) => `With the judge, the heaviest meaning wins: “${data.answer}”. Without it the likeliest single
      sentence wins, and that says Sydney.`,
      caveat: (data) => `The paper does not say that the judge must be off for this. To match EDEN and beam search,
        SEMIE must also draw every possible next token, so this page draws ${data.rollouts} samples, not 3.`,
    },
  },
  {
    key: "contest",
    lesson: 10,
    title: "Reading a frontier and P(best)",
    text: [
      `Each decoder is a point: its cost across, its accuracy up. The frontier joins the points that no other beats on
     both. Which of those is best depends on λ, the weight that you give to accuracy.`,
      `The score U, below, combines the two. P(best) is the chance that a decoder has the highest U, given that another
       choice of problems would change the results a little. The paper averages it over every λ. These toy problems were
       made to suit SEMIE, so they say nothing of real models.`,
    ],
    formulas: [["U = λ · accuracy + ( 1 − λ ) ( 1 − cost )", "cost scaled to 0…1"]],
    prompt: "Drag λ and watch the favourite change.",
    start: { place: 50, with_silence: false },
    request: ({ with_silence }) => ["rank", { with_silence }],
    controls: [
      slider("place", "Weight on accuracy λ", { min: 0, max: 100, format: (place) => (place / 100).toFixed(2) }),
      switches("with_silence", "Silence", [
        [false, "out"],
        [true, "in"],
      ]),
    ],
    figures: [
      {
        title: "The frontier",
        height: 245,
        draw: (canvas, panel) => drawFrontier(canvas, panel.points, panel.frontier.mean_tokens),
      },
      { title: "P(best)", height: 140, draw: drawPBest },
    ],
    readout: (panel, { place }) =>
      `P(best) at this λ, on ${panel.problems} problems: ` +
      Object.entries(panel.p_best)
        .sort(([, a], [, b]) => b[place] - a[place])
        .map(([decoder, curve]) => `${decoderStyle(decoder).label} ${percent(curve[place])}`)
        .join(", "),
    inTheRace:
      "The Compare tab has this plot for a real model, and shows two decoders side by side on one problem.",
    question: {
      ask: "Add the decoder Silence: it costs no tokens and is always wrong. What is its P(best), averaged over λ?",
      options: ["About 0%", "Over 10%"],
      right: 1,
      state: { with_silence: true, place: 5 },
      answer: (panel) => `It gets ${percent(panel.mean_p_best.Silence)}, because at a low λ the cheapest decoder wins,
      whatever it answers. So read the frontier before you trust the average.`,
    },
  },
);
