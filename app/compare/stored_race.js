// Draws a race on a set that an earlier release stored with its figures but no rows. Its problems are shown as text, so
// that they can be raced again.
import { h, table } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { shortModel } from "../../semie/view/static/text.js";
import { decoderName, drawFrontier, pointsTable } from "../shell/frontier.js";
import { gradeMark } from "../shell/grades.js";

/** @param {WorkKinds["problems"]} race */
export function storedRace({ title, pasted, standing }) {
  const { model, seed, length, done, total, points, frontier, problems } = standing;
  const about = `${shortModel(model)} on ${title} · seed ${seed} · T = ${length} · ${done} of ${total} runs`;
  const plot = figure("Accuracy against tokens: up and left is better", "semie-race", 420, (canvas) =>
    drawFrontier(canvas, points, frontier, { title: about }),
  );
  const rows = problems.map(({ prompt, correct }) => [
    prompt,
    ...points.map(
      ({ decoder, budget }) => `${decoder} ${budget}` in correct && gradeMark(correct[`${decoder} ${budget}`]),
    ),
  ]);
  const head = ["Problem", ...points.map((point) => [decoderName(point.decoder), ` ${point.budget}`])];
  return h(".s-panel.s-stack", plot.element, pointsTable(points), table(head, rows, true), h("pre", pasted));
}
