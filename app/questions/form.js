// Bringing one's own questions for the model to answer, or samples that were made elsewhere.
import { button, choice, field, h } from "../../semie/view/static/dom.js";
import { brief } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { asPasted, draft, setDraft, tableButton } from "../shell/fields.js";
import { form } from "../shell/server.js";
import { answerWeights, startSet } from "../shell/sets.js";
import { allSettings, settingsParts } from "../shell/settings.js";
import { view } from "../shell/store.js";

const JUDGES = [
  ["nli", "entailment (the default)"],
  ["answer", "final answers match"],
  ["llm", "a language model says so"],
  ["exact", "equal text"],
];

/** @param {(id: string) => unknown} onStart */
export function ownQuestionsForm(onStart) {
  const pasted = draft("questions", "textarea", {
    rows: 4,
    "aria-label": "Your questions, one a line",
    placeholder: "What is the capital of Norway? | Oslo\nWho first climbed Mount Vellmarsh?",
  });
  const samples = draft("questions samples", "input.s-number", { type: "number", min: 1 }, 10);
  const length = draft("questions length", "input.s-number", { type: "number", min: 1 }, 40);
  const hostsOwn = form.fields
    .flatMap((spec) => (spec.name === "judge" ? spec.choices : []))
    .filter((name) => name.includes(":"));
  const judge = () => String(view.get("draft questions judge") ?? JUDGES[0][0]);

  const start = once(async (/** @type {Upload} */ file, /** @type {string} */ title, /** @type {boolean} */ toAsk) => {
    const { model, seed, system, think } = allSettings();
    const asked = toAsk
      ? { model, seed, system, think, samples: samples.valueAsNumber, length: length.valueAsNumber }
      : null;
    await onStart(await startSet({ file, asked, judge: judge() }, title, false));
  });
  const askPasted = once(async () =>
    start(await asPasted("Your questions", pasted.value), brief(pasted.value.trim(), 80), true),
  );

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
        h("h3", "Let the model answer"),
        h("p.s-muted", "One question a line. Add “| answer” to have it marked right or wrong."),
        pasted,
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
          "A column named correct or gold gives the curves. Files from semie ask, lm-eval, Inspect, promptfoo, Ragas, uqlm and chat APIs open as they are.",
        ),
        tableButton("Upload answered questions", (file) => start(file, file.name, false)),
        h(".s-spacer"),
        choice("Judge for both", [...JUDGES, ...hostsOwn], judge(), (name) => setDraft("questions judge", name)),
      ),
    ),
    h(".s-bar", h("span.s-muted", "Uses ", settings.summary), settings.toggle),
    settings.place,
  );
}
