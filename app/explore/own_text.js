// Starting from the visitor's own text: a pasted answer, where an answer was decided, and a rewritten sentence.
import { button, fill, h } from "../../semie/view/static/dom.js";
import { shortModel } from "../../semie/view/static/text.js";
import { question } from "../shell/chat.js";
import { keeperOfEndings } from "../shell/copies.js";
import { agreeToDownload } from "../shell/downloads.js";
import { once, Refusal } from "../shell/errors.js";
import { draft, onEnter } from "../shell/fields.js";
import { progressBar, runJob, startJob, stateOf } from "../shell/jobs.js";
import { isSame } from "../shell/panel.js";
import { adopt, adoptBranch } from "../shell/runs.js";
import { ask, form } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { newId, view, work } from "../shell/store.js";

/** @import { HeldRun } from "../shell/runs.js" */

export const progress = progressBar();

/**
 * Returns the job that finds where this run's answer was decided, if there is one.
 * @param {string | undefined} run
 */
export const turnsJob = (run) => work.ofKind("endings").find((job) => job.parent === run && job.index == null);

/** Opens a run, and starts or resumes the job that finds where its answer was decided. */
export const findTurn = once(async (/** @type {string} */ run) => {
  const parent = await keeperOfEndings(run);
  const begun = turnsJob(parent);
  view.set("explore", { run: parent });
  if (!begun) startJob({ kind: "endings", id: newId(), title: "Where it was decided", total: 1, parent });
  else if (begun.done < begun.total && stateOf(begun.id) === "idle") runJob(begun.id);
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
  h(
    "p.s-muted",
    "The model finishes the text several times from the end of each sentence. You see which sentence changes its final answer.",
  ),
  prompt,
  answer,
  h(
    ".s-bar",
    button("Find the deciding sentence", paste, { class: "s-button s-primary" }),
    button("Close", () => view.set("pasting", false)),
  ),
);
view.watch("pasting", () => {
  pasteForm.hidden = !view.get("pasting");
  (prompt.value ? answer : prompt).focus();
});

/**
 * Opens a dialog in which the visitor rewrites `text`, and makes a branch that runs on from their words. `before` is
 * the text that precedes it on the path to `node`. What they type is kept until the branch is made, or until they press
 * Cancel.
 * @type {(run: HeldRun, node: number | null, before: string, text: string) => void}
 */
export function rewrite(run, node, before, text) {
  const editor = /** @type {HTMLDialogElement} */ (h("dialog.s-panel.s-work", { "aria-label": "Edit and continue" }));
  const [place, typed] = [[run.id, node, before.length], view.get("rewriting")];
  const words = typed && isSame(typed.place, place) ? typed.words : text.trim();
  const box = /** @type {HTMLTextAreaElement} */ (h("textarea", { rows: 3, "aria-label": "Your words" }, words));
  box.oninput = () => view.set("rewriting", { place, words: box.value });
  // Errors are shown inside the dialog, because the dialog covers the error bar.
  const outcome = h("div", { role: "status" });

  function finish() {
    view.set("rewriting", null);
    editor.close();
  }

  async function makeBranch() {
    const [, spaceBefore, spaceAfter] = text.match(/^(\s*).*?(\n*)$/s) ?? [];
    const own = box.value.trim() && before + spaceBefore + box.value.trim() + spaceAfter;
    await agreeToDownload(run.id);
    if (!editor.open) return;
    const whole = await ask("explore.rewrite", { run: run.id, node, text: own });
    if (!editor.open) return ask("shell.forget", { keys: [whole.id] });
    finish();
    view.set("explore", { run: adoptBranch(whole, run.about).id, play: true });
  }

  const goOn = once(async () => {
    fill(outcome, h("p.s-muted", "Working…"));
    try {
      await makeBranch().finally(() => fill(outcome));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(outcome, h("p.s-note", error.message));
    }
  });
  onEnter(box, goOn);
  fill(
    editor,
    h(
      ".s-stack",
      h("h3", "Edit and continue"),
      before.trim() && h("p.s-muted", before.length > 300 && "…", before.slice(-300).toWellFormed()),
      box,
      outcome,
      h(
        ".s-bar",
        button("Continue from this text", goOn, { class: "s-button s-primary" }),
        button("Cancel", finish),
        h("span.s-muted", `${shortModel(run.header.model)} goes on in a new branch, and the original stays.`),
      ),
    ),
  );
  const frame = document.body.appendChild(h(".semie", editor));
  editor.onclose = () => frame.remove();
  editor.showModal();
}

/**
 * Opens the "Edit and continue" dialog for a wording in the figure.
 * @type {(run: HeldRun, node: TreeNode) => void}
 */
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

/**
 * Opens the "Edit and continue" dialog for a sentence of the run's answer.
 * @type {(run: HeldRun, place: number) => void}
 */
export function rewriteSentence(run, place) {
  const text = run
    .leadingPath()
    .map((node) => node.text)
    .join("");
  const ends = [0];
  for (const each of run.answer?.turns?.sentences ?? []) ends.push(text.indexOf(each, ends.at(-1)) + each.length);
  rewrite(run, run.answer?.node ?? null, text.slice(0, ends[place]), text.slice(ends[place], ends[place + 1]));
}
