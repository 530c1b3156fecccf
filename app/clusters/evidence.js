// The debugger's evidence: the pair matrix, one pair's scores, and the embedding map.
// @ts-nocheck
import { button, h, table } from "../../semie/view/static/dom.js";
import { badge } from "../../semie/view/static/inspector.js";
import { clusterColour, plot, plotText } from "../../semie/view/static/plot.js";
import { oneLine, percent } from "../../semie/view/static/text.js";
import { live, liveUnlessHeld } from "../site/live.js";

const marked = (pieces) =>
  pieces.map(([text, differs]) => (differs ? h("mark", oneLine(text)) : oneLine(text)));

function pairMatrix(step, chosen, onPair, onJudgeAll, what_if) {
  if (!step.cells) return h("p.s-muted", "There are too many wordings for a matrix of pairs.");
  const nodes = [...step.nodes].sort((a, b) => a.cluster - b.cluster || b.probability - a.probability);
  const verdicts = new Map(
    step.cells.flatMap(([a, b, same]) => [
      [`${a} ${b}`, same],
      [`${b} ${a}`, same],
    ]),
  );
  const odds = new Map(step.cells.flatMap(([a, b, , shown]) => [`${a} ${b}`, `${b} ${a}`].map((key) => [key, shown])));
  const verdictOf = (a, b) => verdicts.get(`${a.place} ${b.place}`);
  const label = (node) =>
    h("th", { style: { "--colour": clusterColour(node.cluster) }, title: node.text }, node.place + 1);
  const cell = (a, b) => {
    const together = a.cluster === b.cluster && {
      class: "s-together",
      style: { "--colour": clusterColour(a.cluster) },
    };
    if (a === b) return h("td", together || {});
    const [mark, words] = { true: ["=", "same"], false: ["≠", "different"], undefined: ["?", "not judged yet"] }[
      verdictOf(a, b)
    ];
    const name = `Pair ${a.place + 1} and ${b.place + 1}`;
    const isChosen = chosen?.a === a.place && chosen.b === b.place;
    const shown = odds.get(`${a.place} ${b.place}`);
    const opener = button(shown ?? mark, () => onPair(a.place, b.place), {
      class: `s-cell s-${words.split(" ")[0]}${shown ? " s-odds" : ""}`,
      "aria-label": `${name}: ${words}`,
      "data-key": name,
      "aria-pressed": String(isChosen),
    });
    return h("td", together || {}, liveUnlessHeld(opener, "clusters.pair", { what_if, a: a.place, b: b.place }));
  };
  const skipped = nodes.some((a) => nodes.some((b) => a !== b && verdictOf(a, b) === undefined));
  return [
    h(
      ".s-bar",
      h("h3", "Every pair"),
      h("span.s-muted",
        [...odds.values()].some(Boolean) && "A number is how sure the judge is, in percent, that two mean the same; bold if they merge. ",
        "= same, ≠ different, ? skipped by the search. Click one to see why.",
      ),
      h(".s-spacer"),
      skipped &&
        live(button("Judge all pairs", onJudgeAll, { title: "Runs the judge on the pairs that the search skipped. That can show A = B and B = C, but A ≠ C." })),
    ),
    h(
      ".s-scroll",
      h(
        "table.s-matrix",
        h("tr", h("th"), nodes.map(label)),
        nodes.map((a) =>
          h(
            "tr",
            h(
              "th.s-row-label",
              badge(step, a.cluster),
              ` #${a.place + 1} `,
              h("span.s-muted", oneLine(a.text).trim()),
            ),
            nodes.map((b) => cell(a, b)),
          ),
        ),
      ),
    ),
  ];
}

function pairDetails(pair) {
  const [first, second] = [`#${pair.a + 1}`, `#${pair.b + 1}`];
  const scores = (name, values) =>
    values && [
      name,
      ...["entailment", "neutral", "contradiction"].map((label) =>
        h("span.s-score", { style: { "--mass": `${100 * values[label]}%` } }, percent(values[label])),
      ),
    ];
  const rows = [
    scores(`${first} → ${second}`, pair.forward),
    scores(`${second} → ${first}`, pair.backward),
    scores("parents →", pair.history?.forward),
    scores("parents ←", pair.history?.backward),
  ].filter(Boolean);
  const trained = [scores("These two", pair.trained), scores("Earlier sentences", pair.history?.trained)].filter(Boolean);
  return h(
    ".s-stack.s-verdict",
    [first, second].map((name, side) => h("p.s-quote", h("span.s-muted", `${name} `), marked(pair.pieces[side]))),
    pair.history &&
      h(
        "p.s-muted",
        "Earlier in their branches: ",
        h("q", pair.history.texts[0]),
        " and ",
        h("q", pair.history.texts[1]),
      ),
    h("p", h("b", pair.explanation)),
    trained.length > 0 && table(["The trained model", "Same", "Different", "In conflict"], trained),
    pair.contributions && pushBars(pair.contributions),
    rows.length > 0 && table(["A plain NLI model", "Entailment", "Neutral", "Contradiction"], rows),
  );
}

function pushBars(pushes) {
  const most = Math.max(...pushes.map(([, push]) => Math.abs(push)));
  const bar = (push) =>
    push > 0 && h("span.s-score", { style: { "--mass": `${(100 * push) / most}%` } }, push.toFixed(1));
  // A low score pushes too, the other way.
  const named = (name, push) =>
    (push > 0 ? /^contradiction/ : /^entailment|^shared|^trained/).test(name) ? `${name}: low` : name;
  const telling = pushes.filter(([, push]) => Math.abs(push) >= 0.05).sort((a, b) => b[1] - a[1]);
  return table(
    ["Evidence for the verdict, in log odds", "To same", "To different"],
    telling.map(([name, push]) => [named(name, push), bar(push), bar(-push)]),
  );
}

function drawMap(canvas, positions, step) {
  const spread = Math.max(0.05, ...positions.flat().map(Math.abs));
  // Candidates on nearly the same spot share one label, so that no two overlap.
  const groups = [];
  for (const node of step.nodes) {
    const [x, y] = positions[node.place];
    const near = groups.find(
      (group) => Math.abs(group.x - x) < 0.3 * spread && Math.abs(group.y - y) < 0.25 * spread,
    );
    near ? near.places.push(node.place + 1) : groups.push({ x, y, places: [node.place + 1] });
  }
  const axis = { range: [-1.4 * spread, 1.4 * spread], visible: false };
  plot(
    canvas,
    [
      {
        x: positions.map((p) => p[0]),
        y: positions.map((p) => p[1]),
        mode: "markers",
        hovertemplate: "%{text}<extra></extra>",
        text: step.nodes.map((node) =>
          plotText(`#${node.place + 1} ${step.clusters[node.cluster].letter} ${node.text.slice(0, 60)}`),
        ),
        marker: {
          color: step.nodes.map((node) => clusterColour(node.cluster)),
          size: step.nodes.map((node) => 11 + 14 * Math.sqrt(node.share)),
          opacity: 0.8,
        },
      },
      {
        x: groups.map((g) => g.x),
        y: groups.map((g) => g.y + 0.22 * spread),
        text: groups.map((g) => `#${g.places.slice(0, 4).join(",")}${g.places.length > 4 ? "…" : ""}`),
        mode: "text",
        hoverinfo: "skip",
      },
    ],
    { xaxis: axis, yaxis: axis, margin: { l: 4, r: 4, t: 4, b: 4 } },
  );
}

export { marked, pairMatrix, pairDetails, drawMap };
