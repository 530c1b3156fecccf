// Brings a user's own samples into the debugger.
(() => {
  const { h, button, ask, attempt } = Semie;

  const lines = h("textarea", {
    rows: 4,
    "aria-label": "Samples, one a line",
    placeholder: "Paris\nIt is Paris.\nLyon",
  });
  const question = h("input.s-grow", {
    type: "text",
    "aria-label": "Question to sample answers to",
    placeholder: "A question",
  });
  const count = h("input.s-number", { type: "number", value: 8, min: 1, max: 32, "aria-label": "Answers" });
  const length = h("input.s-number", { type: "number", value: 60, min: 1, "aria-label": "Tokens each" });
  const progress = h("span.s-muted", { role: "status" });
  const stop = button("Stop", () => pump.stop(), { hidden: true });
  const pump = new Semie.Pump(() => (stop.hidden = !pump.running));
  let file = null;

  async function showFile(upload, group) {
    const description = await ask("own_samples.from_file", { file: upload, group });
    file = upload;
    await Semie.clusters.show(description);
    window.scrollTo(0, 0);
  }

  const panel = (requestSettings) =>
    h(
      "details.s-panel.s-tool",
      h("summary", "Your own samples"),
      h(
        ".s-columns",
        h(
          ".s-stack",
          h("p", "Paste one sample a line, or upload text, CSV, TSV, JSON or JSON Lines with a text column."),
          lines,
          h(
            ".s-bar",
            button(
              "Cluster these lines",
              attempt(async () => showFile(await Semie.asUpload("Your lines.txt", new Blob([lines.value])))),
            ),
            Semie.fileButton("Upload samples", showFile),
          ),
        ),
        h(
          ".s-stack",
          h("p", "Or let the language model answer several times. Many meanings suggest that it is guessing."),
          h(".s-bar", question),
          h(
            ".s-bar",
            h("label.s-field", "Answers", count),
            h("label.s-field", "Tokens each", length),
            button("Sample answers", requestSettings),
            stop,
            progress,
          ),
        ),
      ),
    );

  const sample = attempt(async (settings) => {
    const form = {
      ...settings,
      prompt: question.value,
      decoder: "best-of-n",
      budget: count.valueAsNumber,
      max_tokens: length.valueAsNumber,
    };
    const whole = await ask("explore.start", { form });
    const run = new Semie.Run(whole);
    await pump.run(async () => {
      run.add(await ask("explore.step", { run: whole.id, have: run.steps.length }));
      progress.textContent = Semie.count(run.steps.at(-1).spent.generated_tokens, "token");
      return !run.answer;
    });
    if (!run.answer) return;
    await Semie.clusters.show(await ask("own_samples.from_run", { run: whole.id }));
    window.scrollTo(0, 0);
  });

  Semie.ownSamples = { panel, sample, showGroup: attempt((group) => showFile(file, group)) };
})();
