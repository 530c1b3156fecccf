import { button, h } from "../../../semie/view/static/dom.js";
import { percent, symbols } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { meter } from "../parts.js";

const APART = [0, 1, 2, 3, 4, 5, 6];

/** @type {(group: LessonData, state: LessonState, set: SetLessonState) => HTMLElement} */
function groupButton(group, { labels, picked }, set) {
  const own = labels[group.label];
  const onclick = () =>
    set(
      picked == null || picked === own
        ? { picked: picked == null ? own : null }
        : {
            picked: null,
            labels: labels.map((/** @type {number} */ label) => (label === picked ? own : label)),
          },
    );
  const style = { "--colour": group.mixed ? "#d55e00" : "#0072b2", "--mass": `${100 * group.mass}%` };
  return h(
    "button.s-mass.s-group",
    { onclick, style, "aria-pressed": String(picked === own), "data-key": `group ${own}` },
    h("span.s-meter-label", group.texts.join("  +  ")),
    group.mixed && h("span.s-warning", "⚠ mixed"),
    h("b", percent(group.mass)),
  );
}

/** @type {LessonPage["readout"]} */
function readout(data, { picked }) {
  if (picked != null) return "Now click the one to merge it with.";
  if (data.groups.some((/** @type {LessonData} */ group) => group.mixed)) {
    return "One meaning now holds different cities. The entropy fell anyway, but it now hides real doubt.";
  }
  if (data.grouped - data.meanings < 1e-9) {
    return `Done: one meaning for each city. ${data.printed.wording} nats of the entropy came from wording alone.`;
  }
  return `${data.groups.length} groups. Some of them still mean the same.`;
}

pages.push({
  key: "merging",
  lesson: 1,
  short: "Words",
  title: "Words against meanings",
  text: [
    `Entropy measures how unsure a model is, in units called nats. It is 0 when one answer is certain, and grows as
     the probability spreads out.`,
    `But a model can be unsure of the words while it is sure of the point. Add up the sentences that mean the same,
     and the entropy that is left is doubt about meaning: the semantic entropy.`,
  ],
  formulas: [["H ( meanings ) ≤ H ( sentences )", "Lemma 3.1"]],
  prompt: "Click two sentences that name the same city, to merge them.",
  start: { labels: APART, picked: null },
  // Each group is numbered by its first sentence, so that equal groupings make equal requests.
  request: ({ labels }) => ["merge", { labels: APART.map((place) => labels.indexOf(labels[place])) }],
  picture: (data, state, set) => [
    h(
      ".s-bar",
      h("span.s-muted.s-grow", `A toy model's seven answers to “${data.question}”`),
      button("Start again", () => set({ labels: APART, picked: null })),
    ),
    h(
      ".s-masses",
      data.groups.map((/** @type {LessonData} */ group) => groupButton(group, state, set)),
    ),
    h("p.s-muted", "Entropy, in nats"),
    h(
      ".s-masses",
      meter(1, "#8a8f98", "Every sentence apart", data.printed.words),
      meter(data.grouped / data.words, "#e69f00", h("b", "Your groups"), data.printed.grouped),
      meter(data.meanings / data.words, "#009e73", symbols("True meanings, H_sem"), data.printed.meanings),
    ),
  ],
  readout,
  question: {
    ask: "Can a merge ever make the entropy rise?",
    options: ["Yes, if the meanings differ", "Yes, if both are unlikely", "No, never"],
    right: 2,
    state: { labels: [0, 0, 2, 3, 4, 5, 6] },
    answer: (data) => `Every merge lowers it, even a wrong one: joining Sydney to a Canberra takes it from
      ${data.printed.words} to ${data.printed.grouped}. So a low entropy is only as good as the grouping.`,
  },
});
