// The inspector's panels: how a step gets from cluster weights to B_t, one sample's weight and fate, and the budget.
import { placeBranches } from "./branches.js";
import { h } from "./dom.js";
import { clusterColour } from "./plot.js";
import { number, oneLine, percent, symbols } from "./text.js";

/**
 * @import { Run } from "./run.js"
 */

export const MARKS = { kept: "●", merged: "○", pruned: "×" };
const CLUSTERS_SHOWN = 5;

/** @type {(step: Pick<DescribedStep, "clusters">, rank: number, colour?: string) => HTMLElement} */
export const badge = (step, rank, colour = clusterColour(rank)) =>
  h("span.s-badge", { style: { "--colour": colour } }, step.clusters[rank].letter);

/**
 * Returns a bar for each cluster, labelled with its kept or else its likeliest member. Many dropped ones are summed up
 * in one line.
 * @template {DrawnCandidate} Node
 * @param {Pick<DescribedStep, "clusters">} step
 * @param {Node[]} nodes
 * @param {((node: Node) => unknown) | null} [onNode]
 * @param {(rank: number) => string} [colourOf]
 */
export function massBars(step, nodes, onNode, colourOf = clusterColour) {
  const limit = Math.max(CLUSTERS_SHOWN, step.clusters.findLastIndex((cluster) => cluster.kept) + 1);
  const rest = step.clusters.length > limit + 1 ? step.clusters.slice(limit) : [];
  const bars = step.clusters.slice(0, step.clusters.length - rest.length).map((cluster, rank) => {
    const members = nodes.filter((node) => node.cluster === rank).sort((a, b) => b.probability - a.probability);
    const leader = members.find((node) => node.fate === "kept") ?? members[0];
    const style = { "--colour": colourOf(rank), "--mass": `${100 * cluster.weight}%` };
    return h(
      `${onNode ? "button" : "div"}.s-mass${cluster.kept ? "" : ".s-cut"}`,
      { style, "data-key": `cluster ${rank}`, onclick: () => onNode?.(leader) },
      badge(step, rank, colourOf(rank)),
      h("span.s-mass-text", oneLine(leader.text).trim() || (leader.finished ? "[end]" : "␣")),
      members.length > 1 && h("span.s-muted", `+${members.length - 1} alike`),
      h("b", percent(cluster.weight)),
      h("span.s-mass-fate", cluster.kept ? "kept" : "dropped"),
    );
  });
  const restWeight = percent(rest.reduce((sum, cluster) => sum + cluster.weight, 0));
  return h(".s-masses", bars, rest.length > 0 && h(".s-muted", `${rest.length} more dropped, ${restWeight} together`));
}

/** @param {Pick<DescribedStep, "derivation">} step */
export const derivationOf = (step) =>
  h(
    "dl.s-derivation",
    step.derivation.map(([words, arithmetic]) => [h("dt", words), h("dd", symbols(arithmetic))]),
  );

/**
 * Returns a function that gives the colour that each meaning of a step has in the figure. A dropped one is grey.
 * @type {(run: Run, step: Frame) => (rank: number) => string}
 */
function coloursInFigure(run, step) {
  const places = placeBranches(run);
  return (rank) => places.get(step.cards[rank].lead)?.colour ?? "#8a8f98";
}

/** @type {(run: Run, index: number, onNode: (node: TreeNode) => unknown) => HTMLElement} */
export function stepPanel(run, index, onNode) {
  const step = run.steps[index];
  return h(
    "section",
    h("h3", h("span.s-muted", `Step ${index + 1}: `), step.headline),
    step.edit && !step.written && h("p.s-note", `Edited: ${step.edit}`),
    step.narrowed && h("p.s-note", "This step drew fewer samples than planned, to stay within the budget."),
    massBars(step, step.nodes, onNode, coloursInFigure(run, step)),
    derivationOf(step),
    step.warnings.map(({ title, text }) => h("p.s-muted", h("span.s-warning", `⚠ ${title}. `), text)),
  );
}

/** @type {(run: Run, node: TreeNode) => HTMLElement} */
export function nodePanel(run, node) {
  const step = run.steps[node.step];
  const earlier = run.path(node.parent).slice(-12);
  const before = earlier.map((each) => each.text).join("");
  const { scored, caveat } = run.header;
  const entropy = `${caveat ? "at least " : ""}${step.tokenEntropy.toFixed(2)} nats`;
  const facts = [
    scored && `probability ${node.probability.toPrecision(2)}`,
    node.count > 1 && `sampled ${node.count} times`,
    `${percent(node.share)} of the weight`,
  ];
  return h(
    "section.s-node",
    h(
      "h3",
      badge(step, node.cluster, coloursInFigure(run, step)(node.cluster)),
      ` ${MARKS[node.fate]} This sample was ${node.fate.replace("pruned", "dropped")}`,
    ),
    h(
      "p.s-quote",
      h("span.s-muted", oneLine(before.length > 36 ? `…${before.slice(-36)}` : before)),
      h("b", oneLine(node.text)),
      node.finished && " [end]",
    ),
    h("p", symbols(node.why)),
    h("p.s-muted", facts.filter(Boolean).join(" · ")),
    node.scorer &&
      h(
        "p",
        `Your scorer gave ${node.scorer[0].toPrecision(3)}. Scoring changed this sample's weight from ${percent(node.scorer[1])} to ${percent(node.share)}.`,
      ),
    node.reading != null && h("p.s-muted", "The judge read: ", h("q", oneLine(node.reading))),
    scored && h("p.s-muted", `Next-token entropy before this step: ${entropy}`),
  );
}

/** @type {(run: Run, index: number) => HTMLElement} */
export function budgetPanel(run, index) {
  const { budget, max_tokens: length, cap } = run.header.settings;
  const spent = run.steps[index].spent.generated_tokens;
  return h(
    "section",
    h(
      ".s-bar",
      h(
        "span.s-spent",
        `${number(spent)} tokens generated so far. The budget is ${number(budget * length)} tokens (G × T), ${cap ? "and the run keeps to it" : "but this run is allowed to go over it"}.`,
      ),
      h("meter", { value: spent, max: budget * length, "aria-label": "Tokens spent" }),
    ),
    run.header.caveat ? h("p.s-muted.s-caveat", run.header.caveat) : null,
  );
}
