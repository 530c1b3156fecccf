// A race's lanes, each with a small tree and its answer, and the bill beneath them.
import { fill, h, link, table } from "../../semie/view/static/dom.js";
import { drawOutline } from "../../semie/view/static/outline.js";
import { number } from "../../semie/view/static/text.js";
import { openCase, openRun } from "../shell/navigation.js";

/**
 * @import { Race } from "./race.js"
 * @typedef {Race["lanes"][number]} Lane
 */

/** @param {Frame | undefined} step */
export const position = (step) => Math.max(0, ...(step?.nodes ?? []).map((node) => node.position));

/** @param {Race} race */
export const semieOf = (race) => race.lanes.findLast(({ run }) => run.header.judged)?.run;

/** @param {Lane} lane */
const nameOf = ({ run, name }) => h("b.s-decoder", { style: { "--colour": run.header.colour } }, name);

/**
 * Its buttons are made once, since `draw` runs several times a second.
 * @param {Lane} own
 * @param {Race} race
 */
export function lane(own, race) {
  const { run, place } = own;
  const ours = semieOf(race);
  const open = () => openRun({ run: run.id });
  const whyNot = link("Why did SEMIE miss this text?", () => ours && openCase({ subject: ours.id, rival: run.id }));
  const [standing, text] = [h("span.s-bar"), h(".s-lane-text", { tabindex: 0 })];
  const tree = h(".s-lane-tree", { onclick: open, title: "Open in Explore" });
  const element = h(
    ".s-panel.s-lane",
    { "data-decoder": run.header.settings.decoder },
    h(".s-lane-head", nameOf(own), standing, link("Open in Explore", open)),
    tree,
    h(".s-lane-answer", text, whyNot),
  );

  function draw() {
    const correct = race.about.correct[place];
    fill(
      standing,
      correct != null && h(correct ? "b.s-right" : "b.s-warning", correct ? "✓ right" : "✗ wrong"),
      h("span.s-muted", `${number(run.spent.generated_tokens)} tokens`),
    );
    const pieces = run.leadingPath().map((node) => node.text);
    fill(text, pieces.join(""), run.answer?.cut && " [cut at T]");
    whyNot.hidden = !(run.answer && ours?.answer && run.answer.text !== ours.answer.text);
    text.scrollTop = text.scrollHeight;
    const tokens = Math.max(20, ...race.lanes.map((each) => position(each.run.steps.at(-1))));
    drawOutline(tree, run, { step: -1, height: tree.clientHeight, tokens, colour: run.header.colour });
  }
  return { element, draw };
}

/** @param {Race} race */
export function bill(race) {
  const rows = race.lanes.map((each) => {
    const { generated_tokens, computed_tokens, judge_pairs, seconds } = each.run.spent;
    return [nameOf(each), ...[generated_tokens, computed_tokens, judge_pairs].map(number), seconds.toFixed(1)];
  });
  return [
    h("strong", "The full bill"),
    table(["Decoder", "Generated tokens", "Computed tokens", "Judge pairs", "Seconds"], rows, true),
    h(
      "p.s-muted",
      "Computed tokens count equal prefixes once. The decoders share each forward pass, and split its seconds by their rows.",
    ),
  ];
}
