import { button, h } from "../../../semie/view/static/dom.js";
import { derivationOf, MARKS } from "../../../semie/view/static/inspector.js";
import { clusterColour } from "../../../semie/view/static/plot.js";
import { count, percent } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { colourKey, meter, nats, slider, stackedBar, switches } from "../parts.js";

const SEEDS = 50; // a site holds the step of each
const PHASES = ["1 Sample", "2 Group", "3 Count", "4 Keep"];
const [SAMPLE, GROUP, COUNT, KEEP] = PHASES.keys();

/** @type {(node: Candidate, phase: number) => HTMLElement} */
const rollout = (node, phase) =>
  h(
    `.s-rollout${phase === KEEP && node.fate !== "kept" ? ".s-muted" : ""}`,
    h("span.s-grow", node.text, node.count > 1 && h("b", ` ×${node.count}`)),
    h("span.s-muted", `p = ${node.probability.toFixed(2)}`),
    phase === KEEP && h(node.fate === "kept" ? "b.s-right" : "span", `${MARKS[node.fate]} ${node.fate}`),
  );

/** @type {(step: DescribedStep & {cities: string[]}, rank: number, phase: number) => HTMLElement} */
function clusterCard(step, rank, phase) {
  const members = step.nodes.filter((node) => node.cluster === rank);
  const { city } = /** @type {LessonData} */ (members[0]);
  const { weight: mass, kept } = step.clusters[rank];
  const colour = clusterColour(step.cities.indexOf(city));
  const value = phase === GROUP ? "" : `mass ${percent(mass)} · ${kept ? "kept" : "pruned"}`;
  return h(
    ".s-meaning",
    { style: { "--colour": colour } },
    meter(phase === GROUP ? 0 : mass, colour, h("b", city), value),
    members.map((node) => rollout(node, phase)),
  );
}

pages.push(
  {
    key: "step",
    lesson: 5,
    short: "One step",
    title: "One step of the search",
    text: [
      `Now the pieces fit together. From each branch, SEMIE samples m short continuations of L tokens, called rollouts.
     It groups them by meaning, counts how many branches that deserves, and keeps the heaviest groups.`,
      `The kept rollouts are not thrown away after this look ahead: they become the text. Then the step repeats, until
     the answer ends. That is all of Algorithm 1.`,
    ],
    prompt: "Click through the four phases of one step on the toy model.",
    start: { phase: SAMPLE, seed: 11 },
    request: ({ seed }) => ["one_step", { seed }],
    controls: [switches("phase", null, [...PHASES.entries()])],
    picture: (/** @type {Parameters<typeof clusterCard>[0]} */ step, { phase, seed }, set) => [
      phase === SAMPLE
        ? step.nodes.map((node) => rollout(node, phase))
        : step.clusters.map((_, rank) => clusterCard(step, rank, phase)),
      phase === COUNT && derivationOf(step),
      h(
        "div",
        button("Draw new samples", () => set({ seed: (seed + 1) % SEEDS })),
      ),
    ],
    readout: (step, { phase }) =>
      [
        `${step.rollouts} rollouts gave ${count(step.nodes.length, "different sentence")}, each with its probability p.`,
        `The judge finds ${count(step.clusters.length, "meaning")} among them.`,
        `A group's mass is its share of all p, repeats included. These masses call for ${count(step.width, "branch")}.`,
        "The likeliest rollout of each kept group goes on. The rest merge into it, or are pruned with their group.",
      ][phase],
    question: {
      ask: "Several different sentences say Canberra, and their group is kept. How many of them go on?",
      options: ["All of them", "Only the likeliest"],
      right: 1,
      state: { phase: KEEP },
      answer: () => `One branch for each meaning. The others only lend it their mass, and the places that they would
      have taken go to different ideas.`,
    },
  },
  {
    key: "gain",
    lesson: 5,
    title: "What a lookahead buys",
    text: [
      `Why look L tokens ahead, and not just one? Because the first words often leave the meaning open.`,
      `The semantic information gain, SIG, is the doubt about the meaning Z before the look, less the doubt that is
     left, on average, after seeing the rollout c.`,
    ],
    formulas: [["SIG = H ( Z ) − 𝔼 [ H ( Z | c ) ]", "equation 5"]],
    prompt: "Drag L. Each row is an opening, its chance, and the cities still possible after it.",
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
      ask: "The toy model's third word always follows from its first two. What does L = 3 buy over L = 2?",
      options: ["Nothing", "A little", "All the rest"],
      right: 0,
      state: { words: 3 },
      answer: (data) => `A word that was certain tells nothing, so the gain stays at ${nats(data.gain)} nats. The rest
      arrives with the fourth. A lookahead that stops before the telling word misses the fork.`,
    },
  },
);
