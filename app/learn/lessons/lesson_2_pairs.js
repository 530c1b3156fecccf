// @ts-nocheck
import { h, table } from "../../../semie/view/static/dom.js";
import { percent } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { colourKey, stackedBar, switches } from "../parts.js";

const LABELS = [
  ["entailment", "follows", "#009e73"],
  ["neutral", "unclear", "#8a8f98"],
  ["contradiction", "clashes", "#d55e00"],
];
const RULES = {
  strict: "each follows from the other",
  loose: "one follows from the other, and they do not clash",
  consistent: "neither clashes",
};
const PAIRS = {
  paraphrase: ["Paraphrase", "Each follows from the other, so every rule merges them."],
  years: ["Two years", "They clash, so every rule keeps them apart."],
  "one-way": ["One says more", "“The smallest” implies “small”, but not the reverse. Only the strict rule keeps them apart."],
  rewording: ["Reworded", "They say the same, but the judge finds that in one direction only. So the strict rule wrongly splits them."],
  digit: ["One digit", "The judge overlooks the digit, and no rule can repair a wrong score."],
};

const direction = (question, scores) =>
  h("div", h("p", question), stackedBar(LABELS.map(([label, word, colour]) => [word, scores[label], colour])));

const outcome = (merges, same) =>
  h(
    merges === same ? "b.s-right" : "b.s-warning",
    `${merges === same ? "✓" : "✗ wrongly"} ${merges ? "merged" : "kept apart"}`,
  );

pages.push({
  key: "pairs",
  lesson: 2,
  short: "Same meaning",
  title: "When two texts mean the same",
  text: [
    `Nobody merges by hand during a run. A second, small model does it: the judge. It reads one text and scores
     whether another follows from it. This is called entailment.`,
    `One direction is not enough: “a poodle” entails “a dog”, but not the reverse. So the judge is asked both ways, and
     a rule turns the two replies into a verdict. That is the paper's way. This app's default judge is a model of this
     kind that we trained to answer directly whether two texts mean the same.`,
  ],
  formulas: [["A ≡ B ⇔ ( A ⇒ B ) ∧ ( B ⇒ A )", "the strict rule"]],
  prompt: "Pick a pair. The texts and the judge's scores are from recorded runs, so some stop in mid-sentence.",
  start: { pair: "paraphrase" },
  request: (state) => ["judge_pair", state],
  controls: [
    switches(
      "pair",
      null,
      Object.entries(PAIRS).map(([name, [label]]) => [name, label]),
    ),
  ],
  picture: (data) => [
    data.texts.map((text, place) => h("p.s-quote", h("b", `${"AB"[place]}: `), text)),
    direction("If A is true, then B…", data.directions[0]),
    direction("If B is true, then A…", data.directions[1]),
    colourKey(LABELS.map(([label, word, colour]) => [`${word} (${label})`, colour])),
    table(
      ["Rule", "Merges if", "Verdict"],
      Object.entries(RULES).map(([rule, words]) => [rule, words, outcome(data.merges[rule], data.same)]),
    ),
  ],
  readout: (data, { pair }) => PAIRS[pair][1],
  question: {
    ask: "Two sentences give Mercury's diameter, as 4,878 km and as 4,879 kilometers. What does the judge say?",
    options: ["They clash", "It is unclear", "They mean the same"],
    right: 2,
    state: { pair: "digit" },
    answer: ({ directions: [forward, backward] }) => `It finds that each follows from the other, at
      ${percent(forward.entailment)} and ${percent(backward.entailment)}. So many words are the same that it misses the digit.
      That is why this app, unlike the paper, trains its judge on such near misses.`,
  },
});
