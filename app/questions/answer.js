// Draws the answer on show in Questions, and lets the visitor overrule the verdict on a sentence.
import { fill, h, link } from "../../semie/view/static/dom.js";
import { brief } from "../../semie/view/static/text.js";
import { isDoubted, mostDoubted, sentencesPicture } from "../shell/answer_view.js";
import { correct, rulingsOf } from "../shell/edits.js";
import { once } from "../shell/errors.js";
import { openAnswer, openCase } from "../shell/navigation.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { ask } from "../shell/server.js";
import { RECORDED_SETS } from "../shell/sets.js";
import { view } from "../shell/store.js";
import { live } from "../site/live.js";
import { thresholdOf } from "./threshold.js";

/** @import { SetRequest, Shown } from "./tab.js" */

/** @type {Map<string, number>} the answer that each recorded set opened on, kept so that a ruling cannot change it */
const openedOn = new Map();

/**
 * Returns the index of the question whose answer is on show, if any. Until the visitor chooses one, a set of ungraded
 * paragraphs or of one question shows its first answer, or if it is recorded its first flagged one.
 * @param {Shown} set
 */
export function answerOnShow({ id, rows, total, threshold }) {
  if (id in RECORDED_SETS && rows.length && !openedOn.has(id)) {
    const flagged = rows.findIndex((row) => (row.doubt ?? 0) >= threshold);
    openedOn.set(id, Math.max(flagged, 0));
  }
  const opens = total === 1 || (rows[0]?.worst && rows[0].correct == null);
  return view.get("questions answer")?.[id] ?? (opens ? (openedOn.get(id) ?? 0) : undefined);
}

/** @param {Panel<SetRequest, Shown>} parent */
export function answerPanel(parent) {
  const element = h("section.s-stack.s-answer", { hidden: true });
  const panel = new Panel({
    parent,
    wants() {
      const [set, asked] = [parent.reply, parent.args];
      const index = set && answerOnShow(set);
      return set && asked && index != null && index < set.rows.length && { ...asked, index };
    },
    load: (asked) => ask("questions.answer", asked),
    draw,
  });
  whenChanged(() => [parent.reply?.id, view.get("questions sentence"), view.get("questions flag")], draw);

  function draw() {
    const [set, { args, reply }] = [parent.reply, panel];
    const shown = set && reply && args?.key === set.id && answerParts(set, args.index, reply);
    element.hidden = !shown;
    fill(element, shown);
  }
  return { element, panel };
}

/** @type {(set: Shown, index: number, reply: AnswerView) => HTMLElement[]} */
function answerParts(set, index, reply) {
  const [last, threshold] = [view.get("questions sentence"), thresholdOf(set)];
  const isForThis = last?.set === set.id && last.index === index && last.place < reply.sentences.length;
  const chosen = isForThis ? last.place : mostDoubted(reply.sentences);
  const choose = (/** @type {number} */ place) => view.set("questions sentence", { set: set.id, index, place });

  /**
   * Stores the visitor's ruling on the chosen sentence. An undefined `sound` removes it, so that the model's verdict
   * stands again.
   */
  const rule = once((/** @type {boolean | undefined} */ sound) => {
    const { [chosen]: _, ...others } = rulingsOf(set.id)[index] ?? {};
    const own = sound === undefined ? others : { ...others, [chosen]: sound };
    choose(chosen); // keeps this sentence on show, since another may be the most doubted after the ruling
    correct(set.id, { title: set.title, groups: true }, "rulings", index, Object.keys(own).length ? own : undefined);
  });
  const doubted = isDoubted(reply, chosen, threshold);
  const overrule =
    reply.sentences[chosen].ruling == null
      ? link(`Overrule: it is ${doubted ? "sound" : "made up"}`, () => rule(doubted))
      : link("Undo your ruling", () => rule(undefined));
  const actions = h(
    ".s-bar.s-step-actions",
    !reply.by_meaning && live(overrule),
    link("Why these meanings?", () => openCase({ subject: set.id, index })),
    live(link("Where was it decided?", () => openAnswer(reply.prompt, reply.answer))),
  );
  return [
    h("h3", `${index + 1}. `, brief(reply.question, 400)),
    sentencesPicture(reply, chosen, choose, { actions, threshold }),
  ];
}
