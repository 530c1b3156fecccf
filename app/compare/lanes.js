// Draws a race's lanes, each with its grade, its cost and its answer, and the table of their costs.
import { markedText } from "../../semie/view/static/chat.js";
import { fill, h, link, table } from "../../semie/view/static/dom.js";
import { number } from "../../semie/view/static/text.js";
import { gradeMark } from "../shell/grades.js";
import { openCase, openRun } from "../shell/navigation.js";
import { IN_SHORT } from "./decoders.js";

/**
 * @import { Race } from "./race.js"
 * @typedef {Race["lanes"][number]} Lane
 */

/**
 * Returns the race's SEMIE run, or else the last of its runs that has a judge.
 * @param {Race} race
 */
export function semieOf(race) {
  const judged = race.lanes.map(({ run }) => run).filter((run) => run.header.judged);
  return judged.findLast((run) => run.header.settings.decoder === "semie") ?? judged.at(-1);
}

/**
 * Returns a sentence on the race's result, or "" until every lane has ended.
 * @param {Race} race
 */
export function finding({ lanes, about }) {
  if (lanes.length < 2 || lanes.some(({ run }) => !run.answer)) return "";
  const graded = lanes.every(({ place }) => about.correct[place] != null || about.why[place]);
  const counted = graded ? lanes.filter(({ place }) => about.correct[place]) : lanes;
  if (!counted.length) return "No decoder got it right.";
  const spent = counted.map(({ run }) => run.spent.generated_tokens);
  const [least, most] = [Math.min(...spent), Math.max(...spent)];
  const cost = `${least < most ? `${number(least)} to ` : ""}${number(most)} tokens`;
  return graded ? `${counted.length} of ${lanes.length} got it right, with ${cost}.` : `The answers took ${cost}.`;
}

/** @param {Lane} lane */
const nameOf = ({ run, name }) => h("b.s-decoder", { style: { "--colour": run.header.colour } }, name);

/**
 * Returns a lane's element, and the function that updates it. Its buttons are made only once, since `draw` runs several
 * times a second.
 * @param {Lane} own
 * @param {Race} race
 */
export function lane(own, race) {
  const { run, place } = own;
  const ours = semieOf(race);
  const open = () => openRun({ run: run.id });
  const whyNot = link(
    `Why did ${ours?.header.label} miss this text?`,
    () => ours && openCase({ subject: ours.id, rival: run.id }),
  );
  const [verdict, graded, text] = [h("span"), h("span.s-muted.s-graded"), h(".s-lane-text", { tabindex: 0 })];
  const spent = h(".s-mass", { style: { "--colour": run.header.colour } });
  const { decoder } = run.header.settings;
  const element = h(
    ".s-lane",
    { "data-decoder": decoder },
    h(".s-lane-head", h("div", nameOf(own), h(".s-muted", IN_SHORT[decoder])), verdict, spent),
    h(".s-lane-answer", text, h(".s-bar", link("Open in Explore", open), whyNot, graded)),
  );

  function draw() {
    const correct = race.about.correct[place];
    const dearest = Math.max(1, ...race.lanes.map((each) => each.run.spent.generated_tokens));
    const why = race.about.why[place] ?? "";
    const row = race.about.rows[place];
    const differs =
      row &&
      run.answer &&
      (row.generated_tokens !== run.spent.generated_tokens || (why && row.correct !== Boolean(correct)));
    fill(
      verdict,
      (correct != null || why) && gradeMark(correct),
      differs && h(".s-muted", "differs from the saved result"),
    );
    fill(graded, why);
    graded.title = why;
    fill(spent, `${number(run.spent.generated_tokens)} tokens`);
    spent.style.setProperty("--mass", `${(100 * run.spent.generated_tokens) / dearest}%`);
    fill(text, run.leadingPath().map(markedText), run.answer?.cut && " [cut at the length limit]");
    whyNot.hidden = correct === false || !(run.answer && ours?.answer && run.answer.text !== ours.answer.text);
    text.scrollTop = text.scrollHeight;
  }
  return { element, draw };
}

/**
 * Returns the table of what each lane spent, in tokens, judged pairs and seconds.
 * @param {Race} race
 */
export function bill(race) {
  const rows = race.lanes.map((each) => {
    const { generated_tokens, computed_tokens, judge_pairs, seconds } = each.run.spent;
    return [nameOf(each), ...[generated_tokens, computed_tokens, judge_pairs].map(number), seconds.toFixed(1)];
  });
  return [
    table(["Decoder", "Generated tokens", "Computed tokens", "Judge pairs", "Seconds"], rows, true),
    h(
      "p.s-muted",
      "In computed tokens, a beginning that several samples share counts once. The decoders run in one batch, and each is charged for its part of the batch's time.",
    ),
  ];
}
