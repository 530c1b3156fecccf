// What a taught judge can be used for: the run or set on show, new work, and a file.
import { button, download, h } from "../../semie/view/static/dom.js";
import { count } from "../../semie/view/static/text.js";
import { byHandOf, changesNow, commit } from "../shell/edits.js";
import { afterEdits } from "../shell/panel.js";
import { applyToSet } from "../shell/sets.js";
import { work } from "../shell/store.js";
import { noteWeights, startUsing, stopUsing, weightsInUse } from "../shell/taught.js";
import { live } from "../site/live.js";
import { learned, teachNext } from "./judges.js";

/**
 * @import { Child } from "../../semie/view/static/dom.js"
 * @import { OpenCase } from "./case.js"
 * @import { Judge } from "./judges.js"
 */

/** @type {(open: OpenCase, judge: Judge, judge_weights: string) => Promise<void>} */
const apply = afterEdits(async ({ subject, index, opened }, judge, judge_weights) => {
  const own = { ...opened.settings, ...changesNow() };
  const fitted = (own.judge !== "nli" || own.rule !== "fitted") && { judge: "nli", rule: "fitted" };
  const changes = { ...changesNow(), ...fitted, ...(own.checks === "off" && { checks: "all" }), judge_weights };
  if (work.find(judge.id)) noteWeights(judge.id, judge_weights);
  if (opened.groups && opened.count > 1) await applyToSet(subject, opened, changes);
  else commit(subject, index, opened, changes, byHandOf(subject)[index]);
});

/** @type {(use: import("../shell/taught.js").Use, judge: Judge, weights: string) => Child} */
function useButtons(use, judge, weights) {
  const inUse = weightsInUse(use, judge.id);
  const start = () => {
    // A judge that starts from taught weights is not in Your work until it gets a label of its own.
    if (!work.find(judge.id)) work.put(judge);
    startUsing(use, judge.id, weights);
  };
  /** @type {(label: string, act: () => void, key: string) => HTMLElement} */
  const control = (label, act, key) =>
    live(button(label, (event) => event.detail < 2 && act(), { "data-key": `${key} ${use} ${judge.id}` }));
  return [
    inUse && inUse !== weights && control(`Use the latest labels for new ${use}`, start, "renew"),
    inUse
      ? control(`Stop using for new ${use}`, () => stopUsing(use), "use")
      : control(`Use for new ${use}`, start, "use"),
  ];
}

/**
 * Returns the buttons that apply a taught judge to the open case, use it for new work, and save it.
 * @type {(open: OpenCase, judge: Judge, file: Weights) => Child}
 */
export function uses(open, judge, file) {
  const [weights, whole] = [JSON.stringify(file), open.opened.groups ? "these samples" : "this run"];
  const attributes = { class: "s-button s-primary", disabled: changesNow().judge_weights === weights };
  return [
    live(button(`Apply to ${whole}`, () => apply(open, judge, weights), attributes)),
    file.kind === "answers" && useButtons("questions", judge, weights),
    useButtons("runs", judge, weights),
    button("Save", () => download("judge.json", weights, "application/json")),
  ];
}

/**
 * Lists the judges of Your work apart from the one that is being taught here.
 * @type {(open: OpenCase, current: Judge, about: Teachable) => Child}
 */
export function otherJudges(open, current, about) {
  const others = work.ofKind("judge").filter(({ id }) => id !== current.id);
  return others.map((judge) => {
    const { file } = learned(judge, about);
    const votes =
      file.kind === "answers" && " In a run, it merges each step's samples and groups the answers for the vote.";
    return (
      file.labels > 0 &&
      h(
        ".s-stack.s-other-judge",
        h(
          "p",
          h("b", judge.title ?? "Your other judge"),
          `: taught on ${file.kind}, with ${count(file.labels, "label")}.`,
          votes,
        ),
        h(
          ".s-bar",
          uses(open, judge, file),
          file.kind === current.start.kind && button("Teach this one", (event) => event.detail < 2 && teachNext(judge)),
        ),
      )
    );
  });
}
