// @ts-nocheck
import { h, table } from "../../../semie/view/static/dom.js";
import { plot } from "../../../semie/view/static/plot.js";
import { count, number } from "../../../semie/view/static/text.js";
import { pages } from "../pages.js";
import { formula, slider } from "../parts.js";

const BILLS = {
  greedy: ["Greedy", "D · L", { color: "#8a8f98" }],
  token_level: ["Beam search or EDEN", "B_token · D · L", { color: "#009e73" }],
  claimed: ["SEMIE, by Table 1", "m · L + B_sem · D · L", { color: "#56b4e9", dash: "dash" }],
  measured: ["SEMIE, really run", null, { color: "#0072b2", width: 3.5 }],
};

function drawBills(canvas, data, { depth }) {
  const lines = Object.entries(BILLS).map(([bill, [name, , line]]) => ({
    name,
    x0: 1,
    y: data.tokens[bill].slice(0, depth),
    mode: "lines+markers",
    line,
    marker: { size: 6 },
  }));
  plot(canvas, lines, {
    xaxis: { range: [0.8, depth + 0.3], dtick: depth > 10 ? 2 : 1, title: { text: "steps D" } },
    yaxis: { rangemode: "tozero", title: { text: "tokens" } },
  });
}

const billRow =
  (data, depth) =>
  ([bill, [name, notation, line]]) => [
    h("span.s-decoder", { style: { "--colour": line.color } }, name),
    notation ? formula(notation) : "m samples per branch and step",
    h("b", number(data.tokens[bill][depth - 1])),
  ];

pages.push({
  key: "cost",
  lesson: 9,
  short: "Cost",
  title: "What it costs",
  text: [
    `Cost is counted in generated tokens: branches × steps D × tokens per step L. Beam search keeps a fixed number of
     branches, and EDEN sets it from the entropy of tokens, so both pay for paraphrases.`,
    `SEMIE keeps fewer branches, B_sem of them, but must draw m samples to find them. The paper's Table 1 counts those m
     samples only once for the whole run. On that count SEMIE is cheaper once it has saved m branches, added up over all steps.`,
  ],
  formulas: [["( B_token − B_sem ) · D ≥ m", "equation 8"]],
  prompt: "Drag the length of the answer, then SEMIE's branches.",
  start: { depth: 2, semantic_width: 2 },
  request: ({ semantic_width }) => ["bills", { semantic_width }],
  controls: [
    slider("depth", "Steps D", { min: 1, max: 20 }),
    slider("semantic_width", "SEMIE's branches B_sem", { min: 1, max: 5 }),
  ],
  picture: (data, { depth }) =>
    table(["Decoder", "Bill", "Tokens"], Object.entries(BILLS).map(billRow(data, depth))),
  figures: [{ title: "Tokens generated", height: 190, draw: drawBills }],
  readout: (data) => [
    `Here m = ${data.rollouts}, L = ${data.lookahead}, and beam search and EDEN keep ${data.token_width} branches.`,
    data.break_even ? `By the paper's count, SEMIE is cheaper from step ${data.break_even} on.` : "Even by the paper's count, SEMIE is never cheaper.",
  ],
  question: {
    ask: "SEMIE keeps 2 branches with m = 3, and EDEN keeps 5. After 20 steps, which is really cheaper?",
    options: ["SEMIE", "EDEN"],
    right: 1,
    state: { depth: 20 },
    answer: ({ tokens }) => `EDEN needs ${tokens.token_level.at(-1)} tokens and SEMIE ${tokens.measured.at(-1)},
      not the ${tokens.claimed.at(-1)} of Table 1. Algorithm 1 draws m samples from every branch at every step, so
      it saves only while m · B_sem is less than the other decoder's number of branches.`,
    caveat: ({ toy_entropies: { token, semantic } }) => `The judge's time is extra. And SEMIE can keep more branches
      than EDEN, although the paper's Corollary 4.2 says otherwise. In the toy model the entropy of the first token is
      ${token.toFixed(2)} nats, and the entropy of the meanings is ${semantic.toFixed(2)}.`,
  },
});
