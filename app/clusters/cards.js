// The clusters as cards, with the controls that overrule the judge.
import { button, h, link, select } from "../../semie/view/static/dom.js";
import { badge, MARKS } from "../../semie/view/static/inspector.js";
import { clusterColour } from "../../semie/view/static/plot.js";
import { percent } from "../../semie/view/static/text.js";
import { howToRun } from "../site/live.js";
import { site } from "../site/replies.js";
import { marked } from "./evidence.js";

/** @typedef {(relabel: (node: DrawnCandidate) => number) => unknown} Regroup */

/**
 * Returns a card for each cluster of a case, followed by the case's warnings.
 * @param {CaseView} view
 * @param {boolean} searching whether clusters are kept and pruned, as in a run
 * @param {Regroup} regroup
 * @param {(a: number, b: number) => unknown} choosePair
 */
export function cards(view, searching, regroup, choosePair) {
  const warning = (/** @type {StepWarning} */ { title, text, places }) =>
    h(
      "p.s-note",
      h("b.s-warning", `⚠ ${title}: `),
      `${text} `,
      places.length > 1
        ? link(
            places.map((place) => `#${place + 1}`).join(", "),
            () => choosePair(places[0], places[places.length - 1]),
            {
              "data-key": title,
            },
          )
        : places.map((place) => `#${place + 1}`),
    );
  return [
    view.clusters.map((_, rank) => card(view, rank, searching, regroup)),
    h(
      "p.s-muted",
      "Highlights show where a text differs from the one most like it. ",
      site ? ["Overruling the judge needs the installed app. ", howToRun()] : "Move a text to overrule the judge.",
    ),
    view.warnings.map(warning),
  ];
}

/** @type {(view: CaseView, rank: number, searching: boolean, regroup: Regroup) => HTMLElement} */
function card(view, rank, searching, regroup) {
  const { letter, weight, kept } = view.clusters[rank];
  const members = view.nodes.filter((node) => node.cluster === rank).sort((a, b) => b.probability - a.probability);
  const fresh = view.clusters.length;
  const others = view.clusters.map((other, to) => [to, other.letter]).filter(([to]) => to !== rank);
  /** @type {(name: string, prompt: string, options: (string | number)[][], moves: (node: DrawnCandidate) => boolean) => HTMLElement} */
  const mover = (name, prompt, options, moves) =>
    select(name, [["", prompt], ...options], "", (to) => regroup((node) => (moves(node) ? Number(to) : node.cluster)));
  const split = button(
    "Split",
    (event) => event.detail < 2 && regroup((node) => (node.cluster === rank ? fresh + node.place : node.cluster)),
    { "aria-label": `Split meaning ${letter}`, "data-key": `split ${rank}` },
  );
  const row = (/** @type {DrawnCandidate} */ member) =>
    h(
      ".s-member",
      h("span.s-muted", `#${member.place + 1} `, searching && MARKS[member.fate]),
      h(
        "span.s-reading",
        marked(view.pieces[member.place]),
        member.finished && " [end]",
        member.count > 1 && h("b", ` [×${member.count}]`),
      ),
      h("span.s-muted", percent(member.share)),
      !site &&
        view.nodes.length > 1 &&
        mover(
          `Move wording ${member.place + 1}`,
          "Move to…",
          [...others, ...(members.length > 1 ? [[fresh, "its own"]] : [])],
          (node) => node === member,
        ),
    );
  return h(
    `.s-cluster${searching && !kept ? ".s-dropped" : ""}`,
    { style: { "--colour": clusterColour(rank) } },
    h(
      ".s-bar",
      badge(view, rank),
      h("b", percent(weight)),
      searching && h("span.s-muted", kept ? "kept" : "dropped"),
      h(".s-spacer"),
      !site &&
        members.length > 1 && [
          split,
          others.length > 0 && mover(`Merge meaning ${letter}`, "Merge into…", others, (node) => node.cluster === rank),
        ],
    ),
    members.map(row),
  );
}
