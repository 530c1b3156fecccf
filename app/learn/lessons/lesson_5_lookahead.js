import { button, h } from "../../../semie/view/static/dom.js";
import { paint } from "../../../semie/view/static/painting.js";
import { clusterColour } from "../../../semie/view/static/plot.js";
import { Run } from "../../../semie/view/static/run.js";
import { BEATS, beatsOf } from "../../../semie/view/static/story.js";
import { count, percent } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { colourKey, meter, nats, slider, stackedBar, switches } from "../parts.js";

const SEEDS = 50; // a static site holds a precomputed step for each of these seeds
const BEAT_NAMES = ["1 Sample", "2 Merge", "3 Measure", "4 Branch"];
const FIGURE_HEIGHT = 290;

/** @type {(canvas: HTMLElement, frames: AllFrames, state: LessonState) => void} */
function drawStep(canvas, frames, { beat }) {
  const room = { width: canvas.clientWidth, height: FIGURE_HEIGHT };
  paint(canvas, [new Run(frames)], { edge: 0, step: 0, beat, moving: true }, room, [1]);
}

pages.push(
  {
    key: "step",
    lesson: 5,
    short: "One step",
    title: "One step of the search",
    text: [
      `Now the pieces fit together. From each branch, SEMIE draws m samples of L tokens, which the paper calls rollouts.
     It merges those that mean the same, measures the entropy of the meanings, and keeps as many branches as that calls for.`,
      `The kept samples are not thrown away after this look ahead: they become the text. Then the step repeats, until
     the answer ends. That is all of Algorithm 1, and this is the figure that Explore draws for every step.`,
    ],
    prompt: "Click through the four stages of one step, in which the toy model names Australia's capital.",
    start: { beat: BEATS.sample, seed: 11 },
    request: ({ seed }) => ["one_step", { seed }],
    controls: [switches("beat", null, [...BEAT_NAMES.entries()])],
    picture: (_, { seed }, set) =>
      h(
        "div",
        button("Draw new samples", () => set({ seed: (seed + 1) % SEEDS })),
      ),
    figures: [{ title: "One step", height: FIGURE_HEIGHT, draw: drawStep }],
    readout: (/** @type {AllFrames} */ { steps, header }, { beat }) =>
      beatsOf(steps[0], header.settings)[beat].slice(1),
    question: {
      ask: "Several different sentences say Canberra, and their meaning is kept. How many of them go on?",
      options: ["All of them", "Only the likeliest"],
      right: 1,
      state: { beat: BEATS.branch },
      answer: () => `One sentence goes on for each meaning. The others add their weight to it and stop, which leaves
        room for branches with different meanings.`,
    },
  },
  {
    key: "gain",
    lesson: 5,
    title: "What a lookahead buys",
    text: [
      `Why look L tokens ahead, and not just one? Because the first words often leave the meaning open.`,
      `Call the answer's meaning Z, and a sample of L tokens c. The semantic information gain, SIG, is how much the
       entropy of Z falls, on average, once you have seen c.`,
    ],
    formulas: [["SIG = H ( Z ) − 𝔼 [ H ( Z | c ) ]", "equation 5"]],
    prompt: "Drag L. Each row shows one way to begin, its probability, and the cities that can still follow.",
    start: { words: 1 },
    request: (state) => ["gain", state],
    controls: [slider("words", "Lookahead L", { min: 0, max: 4, format: (words) => count(words, "word") })],
    picture: (/** @type {{cities: string[], openings: LessonData[], gain: number, before: number}} */ data) => [
      colourKey(data.cities.map((city, place) => [city, clusterColour(place)])),
      h(
        ".s-openings",
        data.openings.map(({ text, chance, masses }) => [
          h("span", text ? `“${text}”` : "nothing yet", h("span.s-muted", ` ${percent(chance)}`)),
          stackedBar(data.cities.map((city, place) => [city, masses[city] ?? 0, clusterColour(place)])),
        ]),
      ),
      meter(
        data.gain / data.before,
        "#8f7fd6",
        "Information bought",
        `${nats(data.gain)} of ${nats(data.before)} nats`,
      ),
    ],
    readout: (data) => data.printed.readout,
    question: {
      ask: "The toy model's third word always follows from its first two. How much more does L = 3 tell you than L = 2?",
      options: ["Nothing", "A little", "All the rest"],
      right: 0,
      state: { words: 3 },
      answer: (data) => `A word that was certain tells nothing, so the gain stays at ${nats(data.gain)} nats. It rises
        again with the fourth word, the city. A lookahead that stops before that word cannot see that the meanings
        differ.`,
    },
  },
);
