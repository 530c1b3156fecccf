import { h } from "../../../semie/view/static/dom.js";
import { clusterColour } from "../../../semie/view/static/plot.js";
import { count, shortModel, symbols } from "../../../semie/view/static/text.js";
import { mostDoubted, sentencesPicture } from "../../shell/answer_view.js";
import { pages } from "../pages.js";
import { meter, nats, switches } from "../parts.js";

const MOST_MEANINGS = 4;
const MOST_WORDINGS = 3;
/** @type {Record<string, [label: string, moral: string]>} */
const QUESTIONS = {
  known: ["A known fact", "The words vary and the meaning does not. The model knows this."],
  invented: ["An invented opera", "There is no such opera. Each try makes up another answer: a hallucination."],
  unsure: ["Half known", "Smetana is right, and the commonest answer. Doubt is a warning, not proof of a mistake."],
  mistaken: [
    "A river",
    "The model says the Rioni, but it is the Kura. A mistake that the model makes every time raises no doubt.",
  ],
};

/** @type {(meaning: LessonData, rank: number) => HTMLElement} */
function meaningBar({ mass, texts, count: samples }, rank) {
  const more = texts.length - MOST_WORDINGS;
  const wordings = texts.slice(0, MOST_WORDINGS).map((/** @type {string} */ text) => h("div", text));
  const label = [wordings, more > 0 && h(".s-muted", `and ${count(more, "other wording")}`)];
  return meter(mass, clusterColour(rank), label, `×${samples}`);
}

/** @type {NonNullable<LessonPage["picture"]>} */
function picture(data, { question }) {
  const { text, samples, meanings, lexical, semantic } = data.questions[question];
  const [ceiling, more] = [Math.log(samples), meanings.length - MOST_MEANINGS];
  return [
    h("p", h("b", text), h("span.s-muted", ` ${samples} answers of ${shortModel(data.model)}, by meaning:`)),
    h(".s-masses", meanings.slice(0, MOST_MEANINGS).map(meaningBar)),
    more > 0 && h("p.s-muted", `and ${count(more, "other meaning")}`),
    h("p.s-muted", "Entropy, in nats"),
    h(
      ".s-masses",
      meter(lexical / ceiling, "#8a8f98", "Of the wordings", nats(lexical)),
      meter(semantic / ceiling, "#e69f00", h("b", symbols("Of the meanings, Ĥ_sem")), nats(semantic)),
    ),
  ];
}

pages.push({
  key: "hallucination",
  lesson: 6,
  short: "Hallucination",
  title: "Telling a made-up answer",
  text: [
    `A hallucination is a fluent answer that the model has made up. Read alone, it looks just like one that it knows.`,
    `So ask several times. A model that knows says the same thing, in whatever words. A model that invents says
     something else each time. The wordings vary in both cases, and only the entropy of the meanings tells them apart.`,
  ],
  prompt:
    "Compare the known fact with the invented opera. The answers are a real model's. We chose the four questions to make the point.",
  start: { question: "known" },
  request: () => ["answers", {}],
  controls: [
    switches(
      "question",
      null,
      Object.entries(QUESTIONS).map(([name, [label]]) => [name, label]),
    ),
  ],
  picture,
  readout: (_, { question }) => QUESTIONS[question][1],
  question: {
    ask: "On some question, every answer means the same, so Ĥ_sem is 0. Is that answer right?",
    options: ["Always", "Usually", "Seldom"],
    right: 1,
    state: { question: "known" },
    answer: (data) => `Of the ${data.asked} recorded questions, ${data.unanimous} got a single meaning, and
      ${data.unanimous_and_right} of those were right. Ĥ_sem is high when the model guesses. It stays low when the model
      makes the same mistake every time, as in the example “A river”.`,
    caveat: () => "The Questions tab shows all of them, and which wrong answers would be flagged.",
  },
});

pages.push({
  key: "sentences",
  lesson: 6,
  title: "Which sentence is made up?",
  text: [
    `A real answer is a paragraph, and often only one of its sentences is false. One number for the whole hides that.`,
    `So look for each sentence in the other samples, or in the source text that the answer should keep to. They agree,
     contradict it or say nothing. A sentence that nothing backs is in doubt.`,
  ],
  prompt:
    "Click a sentence for its evidence. The answers are a real model's. We chose the three questions to make the point.",
  inQuestions: "Twelve recorded answers are checked in this way, five of them against a source.",
  start: { answer: "source" },
  request: () => ["paragraphs", {}],
  controls: [
    switches("answer", null, [
      ["source", "From a source"],
      ["known", "A known fact"],
      ["unknown", "An invented painter"],
    ]),
  ],
  picture(data, state, set) {
    const shown = data[state.answer];
    const chosen = state[state.answer] ?? mostDoubted(shown.sentences);
    return [h("p", h("b", shown.question)), sentencesPicture(shown, chosen, (place) => set({ [state.answer]: place }))];
  },
  readout: (data) => `Written by ${shortModel(data.model)}, beside five other samples.`,
  question: {
    ask: "No other sample contradicts a sentence, and none repeats it. Should it be trusted?",
    options: ["Yes", "No"],
    right: 1,
    state: { answer: "unknown" },
    answer: () =>
      "An invention is seldom contradicted, since each sample invents something else. So a claim that no other sample makes is in doubt too.",
    caveat: () => "A true detail that the others happen to leave out is doubted as well.",
  },
});
