// One step from cluster masses to B_t, and one node's text, weight and fate.
// @ts-nocheck
import { h } from "./dom.js";
import { clusterColour } from "./plot.js";
import { oneLine, percent, symbols } from "./text.js";

const MARKS = { kept: "●", merged: "○", pruned: "×" };
const CLUSTERS_SHOWN = 5;

const badge = (step, rank) =>
  h("span.s-badge", { style: { "--colour": clusterColour(rank) } }, step.clusters[rank].letter);

/** A bar for each cluster, labelled with its heaviest member. */
function massBars(step, nodes, onNode) {
  const limit = Math.max(CLUSTERS_SHOWN, step.clusters.findLastIndex((cluster) => cluster.kept) + 1);
  const rest = step.clusters.length > limit + 1 ? step.clusters.slice(limit) : [];
  const bars = step.clusters.slice(0, step.clusters.length - rest.length).map((cluster, rank) => {
    const members = nodes.filter((node) => node.cluster === rank).sort((a, b) => b.probability - a.probability);
    const leader = members.find((node) => node.fate === "kept") ?? members[0];
    const style = { "--colour": clusterColour(rank), "--mass": `${100 * cluster.mass}%` };
    return h(
      `${onNode ? "button" : "div"}.s-mass${cluster.kept ? "" : ".s-cut"}`,
      { style, "data-key": `cluster ${rank}`, onclick: () => onNode?.(leader) },
      badge(step, rank),
      h("span.s-mass-text", oneLine(leader.text).trim() || (leader.finished ? "[end]" : "␣")),
      members.length > 1 && h("span.s-muted", `+${members.length - 1} alike`),
      h("b", percent(cluster.mass)),
      h("span.s-mass-fate", cluster.kept ? "kept" : "pruned"),
    );
  });
  const restMass = percent(rest.reduce((sum, cluster) => sum + cluster.mass, 0));
  return h(".s-masses", bars, rest.length > 0 && h(".s-muted", `${rest.length} more pruned, ${restMass} together`));
}

const derivationOf = (step) =>
  h(
    "dl.s-derivation",
    step.derivation.map(([words, arithmetic]) => [h("dt", words), h("dd", symbols(arithmetic))]),
  );

function stepPanel(step, index, onNode, actions) {
  return h(
    "section.s-step",
    h("h3", h("span.s-muted", `Step ${index + 1}: `), step.headline),
    step.edit && h("p.s-note", `Edited: ${step.edit}`),
    step.narrowed && h("p.s-note", "Narrowed: the G·T cap left room for fewer rollouts than planned."),
    massBars(step, step.nodes, onNode),
    derivationOf(step),
    h(
      ".s-bar",
      actions,
      step.warnings.length > 0 &&
        h(
          "span.s-warning",
          { title: step.warnings.map((w) => w.text).join("\n") },
          `⚠ ${[...new Set(step.warnings.map((w) => w.title))].join(", ")}`,
        ),
    ),
  );
}

function nodePanel(run, node, actions) {
  const step = run.steps[node.step];
  const before = run
    .path(node.parent)
    .slice(-12)
    .map((earlier) => earlier.text)
    .join("");
  const facts = [
    `probability ${node.probability.toPrecision(2)}`,
    node.count > 1 && `sampled ${node.count} times`,
    `${percent(node.share)} of this step's weight`,
  ];
  return h(
    "section.s-node",
    h("h3", badge(step, node.cluster), ` ${MARKS[node.fate]} This rollout was ${node.fate}`),
    h(
      "p.s-quote",
      h("span.s-muted", oneLine(before.length > 36 ? `…${before.slice(-36)}` : before)),
      h("b", oneLine(node.text)),
      node.finished && " [end]",
    ),
    h("p", symbols(node.why)),
    h("p.s-muted", facts.filter(Boolean).join(" · ")),
    h(".s-bar", actions),
    node.reading != null && h("p.s-muted", "The judge read: ", h("q", oneLine(node.reading))),
    h("p.s-muted", `Next-token entropy before this step: ${step.tokenEntropy.toFixed(2)} nats`),
  );
}

export { MARKS, badge, massBars, derivationOf, stepPanel, nodePanel };
