// Compare, on a set of problems: the plot fills in as runs finish.
(() => {
  const { h, fill, button, ask, attempt } = Semie;

  let parts, figure;
  let standing = null;
  let stops = 0;
  const pump = new Semie.Pump(() => drawProgress());

  function mount(element) {
    parts = { progress: h(".s-bar.s-progress"), points: h(".s-panel"), problems: h(".s-panel") };
    figure = Semie.figure("Accuracy against tokens: up and left is better", "semie-race", 420, (canvas) =>
      Semie.drawFrontier(canvas, standing?.points ?? [], standing?.frontier ?? []),
    );
    parts.results = h(".s-stack", { hidden: true }, h(".s-columns", figure.element, parts.points), parts.problems);
    fill(element, h(".s-stack", parts.progress, parts.results));
    drawProgress();
    const before = Semie.memory.get("problem set");
    if (before) ask("problem_set.standing", { race: before }).then(show, () => {});
  }

  function drawProgress() {
    if (!standing)
      return fill(
        parts.progress,
        h(
          "p.s-muted",
          "Press Race. Every decoder solves every problem under the G·T cap, and each gets a point for each budget.",
        ),
      );
    const { done, total, secondsLeft, model, seed } = standing;
    const left =
      secondsLeft == null
        ? "measuring the time left"
        : `about ${secondsLeft < 90 ? `${Math.ceil(secondsLeft)} s` : `${Math.round(secondsLeft / 60)} min`} left`;
    fill(
      parts.progress,
      h("progress", { value: done, max: total }),
      h("span", `${done} of ${total} runs, ${done === total ? "finished" : pump.running ? left : "stopped"}`),
      h("span.s-muted", `${model.split("/").pop()} · seed ${seed}`),
      done < total && !pump.running && button("Go on", attempt(run)),
    );
  }

  function show(news) {
    const changed = news.done !== standing?.done || news.id !== standing.id;
    standing = news;
    drawProgress();
    if (!changed) return;
    parts.results.hidden = !news.points.length;
    figure.redraw();
    fill(
      parts.points,
      Semie.pointsTable(news.points),
      h("p.s-muted", "Means per problem. Short runs finish first, so points move until every n is full."),
    );
    const mark = (right) => (right == null ? "" : h(right ? "span.s-right" : "span.s-warning", right ? "✓" : "✗"));
    const open = (problem) =>
      attempt(async () =>
        Semie.race.open(await ask("problem_set.open_problem", { race: news.id, problem: problem.id })),
      );
    fill(
      parts.problems,
      Semie.table(
        ["Problem", ...news.points.map((point) => [Semie.decoderName(point.decoder), ` ${point.budget}`])],
        news.problems.map((problem) => [
          button(problem.prompt, open(problem), { class: "s-link" }),
          ...news.points.map((point) => mark(problem.correct[`${point.decoder} ${point.budget}`])),
        ]),
      ),
    );
  }

  function run() {
    const { id } = standing;
    return pump.run(async () => {
      const news = await ask("problem_set.advance", { race: id });
      if (standing.id === id) show(news);
      return news.done < news.total;
    });
  }

  Semie.problemSet = {
    mount,
    start: attempt(async ({ decoders, budgets, count, pasted, ...form }) => {
      const before = stops;
      pump.stop();
      show(await ask("problem_set.start", { form, decoders, budgets, count, pasted: pasted ?? "" }));
      Semie.memory.set("problem set", standing.id);
      if (stops === before) await run();
    }),
    stop() {
      stops++;
      pump.stop();
    },
  };
})();
