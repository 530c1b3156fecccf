// The form in which the visitor enters questions for the model to answer, or samples that were made elsewhere.
import { button, choice, field, h } from "../../semie/view/static/dom.js";
import { brief } from "../../semie/view/static/text.js";
import { once, Refusal } from "../shell/errors.js";
import { asPasted, draft, setDraft, tableButton } from "../shell/fields.js";
import { form } from "../shell/server.js";
import { answerWeights, startSet } from "../shell/sets.js";
import { allSettings, settingsParts } from "../shell/settings.js";
import { view } from "../shell/store.js";

/** @param {(id: string) => unknown} onStart */
export function ownQuestionsForm(onStart) {
  const pasted = draft("questions", "textarea", {
    rows: 4,
    "aria-label": "Your questions, one a line",
    placeholder: "What is the capital of Norway? | Oslo\nWho first climbed Mount Vellmarsh?",
  });
  const samples = draft("questions samples", "input.s-number", { type: "number", min: 0 }, 10);
  const instruction = draft("questions instruction", "input.s-grow", {}, "Answer in one brief sentence.");
  const length = draft("questions length", "input.s-number", { type: "number", min: 1 }, 40);
  /** @type {(label: string, rows: number, hint?: string) => HTMLInputElement} */
  const box = (label, rows, hint = "") =>
    draft(`check ${label}`, "textarea", { rows, "aria-label": label, placeholder: label + hint });
  const one = {
    question: box("The question", 1, " (optional)"),
    answer: box("The answer", 3),
    source: box("Its source text", 3, ": the document or passages that the answer should keep to"),
  };
  /** @type {HTMLInputElement[]} the boxes for other samples, of which one is always empty */
  const others = [];
  const otherBoxes = h(".s-stack", { oninput: () => addBoxes() });
  const addBoxes = () => {
    while (others.every((each) => each.value))
      others.push(otherBoxes.appendChild(box(`Another sample, ${others.length + 1}`, 1)));
  };
  addBoxes();
  const judges = Object.entries(form.judge_labels);
  const hostsOwn = form.fields
    .flatMap((spec) => (spec.name === "judge" ? spec.choices : []))
    .filter((name) => name.includes(":"));
  const judge = () => String(view.get("draft questions judge") ?? judges[0][0]);

  const start = once(async (/** @type {Upload} */ file, /** @type {string} */ title, /** @type {boolean} */ toAsk) => {
    const { model, seed, system, think } = allSettings();
    const asked = toAsk
      ? {
          model,
          seed,
          system,
          think,
          samples: samples.valueAsNumber,
          length: length.valueAsNumber,
          instruction: instruction.value,
        }
      : null;
    await onStart(await startSet({ file, asked, judge: judge() }, title, false));
  });
  const askPasted = once(async () =>
    start(await asPasted("Your questions", pasted.value), brief(pasted.value.trim(), 80), true),
  );

  const checkOne = once(async () => {
    if (!one.answer.value.trim()) throw new Refusal("Paste the answer to check.");
    const texts = [one.answer, ...others].map((box) => box.value).filter((text) => text.trim());
    if (texts.length < 2 && !one.source.value.trim())
      throw new Refusal("Give a source text or another sample, to check the answer against.");
    const [question, context] = [one.question.value, one.source.value];
    const rows = texts.map((text, place) =>
      JSON.stringify({ question, text, is_answer: !place, context: place ? "" : context }),
    );
    await start(await asPasted("Your answer", rows.join("\n")), brief(question.trim() || texts[0].trim(), 80), false);
  });

  const settings = settingsParts({
    details: ({ seed }) => [`seed ${seed ?? "?"}`],
    weights: answerWeights,
    heeds: (name) => name === "seed",
  });
  return h(
    ".s-panel.s-stack",
    h(
      ".s-columns",
      h(
        ".s-stack",
        h("h3", "Check one answer"),
        one.question,
        one.answer,
        h("p.s-muted", "Check it against a source,"),
        one.source,
        h("p.s-muted", "or against other answers to the same question, one in each box."),
        otherBoxes,
        h("div", button("Check", checkOne, { class: "s-button s-primary" })),
      ),
      h(
        ".s-stack",
        h("h3", "Or let the model answer"),
        h("p.s-muted", "One question a line. Add “| answer” to have it marked right or wrong."),
        pasted,
        field("Put before each", instruction),
        h(
          ".s-bar",
          button("Ask", askPasted, { class: "s-button s-primary" }),
          tableButton("Upload questions", (file) => start(file, file.name, true)),
          field("Samples", samples),
          field("Tokens each", length),
        ),
      ),
      h(
        ".s-stack",
        h("h3", "Or bring samples made elsewhere"),
        h(
          "p.s-muted",
          "CSV, Excel, Parquet, JSON or JSON Lines, with a question and its answers in each row or one answer a row. ",
          "A column named context holds the source text. With a column named correct (true or false) or gold (the right answer), you also see how well the flags find wrong answers. Files from semie ask, lm-eval, Inspect, promptfoo, Ragas, uqlm and chat APIs open as they are.",
        ),
        tableButton("Upload answered questions", (file) => start(file, file.name, false)),
        h(".s-spacer"),
        choice("Judge", [...judges, ...hostsOwn], judge(), (name) => setDraft("questions judge", name)),
      ),
    ),
    h(".s-bar", h("span.s-muted", "Uses ", settings.summary), settings.toggle),
    settings.place,
  );
}
