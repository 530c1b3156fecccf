// The answer on show in Questions, where the visitor may overrule a sentence.
import { fill, h, link } from "../../semie/view/static/dom.js";
import { brief } from "../../semie/view/static/text.js";
import { correct, rulingsOf } from "../shell/edits.js";
import { openAnswer, openCase } from "../shell/navigation.js";
import { ask } from "../shell/server.js";
import { live } from "../site/live.js";
import { isDoubted, mostDoubted, sentencesPicture } from "./sentences.js";

/** @import { Shown } from "./tab.js" */

export const element = h("section.s-stack.s-answer", { hidden: true });
let [requests, shownFor, chosen] = [0, "", 0];

/** @type {(set: Shown, index: number | undefined, edits: object, threshold: number) => Promise<void>} */
export async function show(set, index, edits, threshold) {
  const mine = ++requests;
  const reply = index != null && index < set.rows.length && (await ask("questions.answer", { ...edits, index }));
  if (mine !== requests) return;
  element.hidden = !reply;
  if (!reply) return;
  if (shownFor !== `${set.id} ${index}`) [shownFor, chosen] = [`${set.id} ${index}`, mostDoubted(reply.sentences)];

  /** @param {boolean} [sound] without it, the model's verdict stands again */
  const rule = (sound) => {
    const { [chosen]: _, ...others } = rulingsOf(set.id)[index] ?? {};
    const own = sound === undefined ? others : { ...others, [chosen]: sound };
    correct(set.id, { title: set.title, groups: true }, "rulings", index, Object.keys(own).length ? own : undefined);
  };
  /** @param {number} place */
  const draw = (place) => {
    chosen = place;
    const { ruling } = reply.sentences[place];
    const doubted = isDoubted(reply, place, threshold);
    const overrule =
      ruling == null
        ? link(`Overrule: it is ${doubted ? "sound" : "made up"}`, () => rule(doubted))
        : link("Undo your ruling", () => rule());
    const actions = h(
      ".s-bar.s-step-actions",
      !reply.by_meaning && live(overrule),
      link("Why these meanings?", () => openCase({ subject: set.id, index })),
      live(link("Where was it decided?", () => openAnswer(reply.prompt, reply.answer))),
    );
    fill(
      element,
      h("h3", `${index + 1}. `, brief(reply.question, 400)),
      sentencesPicture(reply, place, draw, { actions, threshold }),
    );
  };
  draw(chosen);
}
