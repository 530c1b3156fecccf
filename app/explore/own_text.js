// Starting from the visitor's own text: a pasted answer, where an answer was decided, and a rewritten sentence.
import { button, fill, h } from "../../semie/view/static/dom.js";
import { question } from "../shell/chat.js";
import { once } from "../shell/errors.js";
import { draft, onEnter } from "../shell/fields.js";
import { progressBar, startJob } from "../shell/jobs.js";
import { adopt, adoptBranch, recordingOf } from "../shell/runs.js";
import { ask, form } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { newId, view, work } from "../shell/store.js";

/** @import { HeldRun } from "../shell/runs.js" */

export const progress = progressBar();

/** @param {string | undefined} run */
export const turnsJob = (run) => work.ofKind("endings").find((job) => job.parent === run && job.index == null);

export const findTurn = once(async (/** @type {string} */ run) => {
  const copy = recordingOf(run) && adopt(await ask("endings.own_copy", { run }), { source: "live", copyOf: run });
  const parent = copy ? copy.id : run;
  view.set("explore", { run: parent });
  startJob({ kind: "endings", id: newId(), title: "Where it was decided", total: 1, parent });
  window.scrollTo(0, 0);
});

const [prompt, answer] = [
  draft("prompt", "textarea.s-line", { rows: 1, "aria-label": "Its question", placeholder: "The question" }),
  draft("answer", "textarea", {
    rows: 5,
    "aria-label": "Your answer",
    placeholder: "An answer, or a chain of thought",
  }),
];
const paste = once(async () => {
  const asked = {
    form: { decoder: form.decoder, ...chosenSettings(), ...question(prompt.value, undefined) },
    answer: answer.value,
  };
  const { id } = adopt(await ask("explore.start", asked), { source: "live" });
  view.set("pasting", false);
  await findTurn(id);
});
export const pasteForm = h(
  ".s-panel.s-stack",
  { hidden: !view.get("pasting") },
  h("h3", "Where was this answer decided?"),
  h("p.s-muted", "The model runs on from before and after each sentence. You see where its final answer turns."),
  prompt,
  answer,
  h(
    ".s-bar",
    button("Find the turn", paste, { class: "s-button s-primary" }),
    button("Close", () => view.set("pasting", false)),
  ),
);
view.watch("pasting", () => {
  pasteForm.hidden = !view.get("pasting");
  (prompt.value ? answer : prompt).focus();
});

const editor = /** @type {HTMLDialogElement} */ (h("dialog.s-panel.s-work", { "aria-label": "Edit and run on" }));

/**
 * Asks for the words that take the place of `text`, which comes after `before` on the way to `node`.
 * @type {(run: HeldRun, node: number | null, before: string, text: string) => void}
 */
export function rewrite(run, node, before, text) {
  const box = /** @type {HTMLTextAreaElement} */ (h("textarea", { rows: 3, "aria-label": "Your words" }, text.trim()));
  const goOn = once(async () => {
    const [, spaceBefore, spaceAfter] = text.match(/^(\s*).*?(\n*)$/s) ?? [];
    const own = box.value.trim() && before + spaceBefore + box.value.trim() + spaceAfter;
    const branch = adoptBranch(
      await ask("explore.rewrite", { run: run.id, node, text: own }).finally(() => editor.close()),
      run.about,
    );
    view.set("explore", { run: branch.id, play: true });
  });
  onEnter(box, goOn);
  fill(
    editor,
    h(
      ".s-stack",
      h("h3", "Edit and run on"),
      before.trim() && h("p.s-muted", before.length > 300 && "…", before.slice(-300).toWellFormed()),
      box,
      h(
        ".s-bar",
        button("Run on from here", goOn, { class: "s-button s-primary" }),
        button("Cancel", () => editor.close()),
        h("span.s-muted", "It becomes a new branch, and the original stays."),
      ),
    ),
  );
  if (!editor.isConnected) document.body.append(h(".semie", editor));
  editor.showModal();
}

/** @type {(run: HeldRun, node: TreeNode) => void} */
export const rewriteCard = (run, node) =>
  rewrite(
    run,
    node.id,
    run
      .path(node.parent)
      .map((each) => each.text)
      .join(""),
    node.text,
  );

/** @type {(run: HeldRun, place: number) => void} */
export function rewriteSentence(run, place) {
  const text = run
    .leadingPath()
    .map((node) => node.text)
    .join("");
  const ends = [0];
  for (const each of run.answer?.turns?.sentences ?? []) ends.push(text.indexOf(each, ends.at(-1)) + each.length);
  rewrite(run, run.answer?.node ?? null, text.slice(0, ends[place]), text.slice(ends[place], ends[place + 1]));
}
