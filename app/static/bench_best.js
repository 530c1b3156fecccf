// Benchmarks: P(best | λ) for the plot on show and over all plots, beside the paper's Table 3.
(() => {
  const { h, fill, choice, plot, plotText } = Semie;

  const DASHES = { semie: "solid", eden: "dashdot", beam: "dash" };

  let figure, scope, means, shown;
  let overAll = false;

  function mount() {
    figure = Semie.figure("Which decoder is best?", "semie-p-best", 290, drawCurves);
    [scope, means] = [h(".s-bar"), h(".s-stack")];
    figure.canvas.before(scope);
    figure.element.append(means);
    return figure.element;
  }

  function draw(panel, plots, overall, { reported, lambdas }) {
    const several = plots.length > 1 && overall.panels > 0;
    const all = `Mean of ${Semie.count(overall.panels, "plot")}`;
    shown = { panel, overall, lambdas, several, all };
    const choose = (value) => ((overAll = value === "all"), figure.redraw());
    const scopes = [
      ["one", "This plot"],
      ["all", all],
    ];
    fill(scope, several && choice("Curves for", scopes, overAll ? "all" : "one", choose));
    const ranked = Object.keys(panel.p_best).length > 1;
    figure.canvas.hidden = !ranked && !several;
    figure.redraw();
    const columns = [
      ranked && [`This plot, ${Semie.benchmarks.sizeOf(panel.points).replaceAll(" ", "\u00a0")}`, panel.mean_p_best],
      several && [all, overall.mean_p_best],
    ].filter(Boolean);
    fill(
      means,
      meansTable(columns, reported),
      h(
        "p.s-muted",
        ranked
          ? "The chance that a decoder, at its best budget, wins when accuracy counts λ and generated tokens count " +
              "1 − λ. The table averages it over λ. Where two of the paper's four methods ran, only those are ranked."
          : "This plot has too few of the compared decoders to rank them.",
        several && " In the mean, each plot that has them all counts the same, whatever its n.",
      ),
    );
  }

  /** `columns` are [title, shares by decoder]. The paper's come last. */
  function meansTable(columns, reported) {
    const all = [...columns, ["Paper's Table 3, as reported", reported.table_3.mean_p_best]];
    const methods = [...new Set(all.flatMap(([, shares]) => Object.keys(shares)))];
    methods.sort((a, b) => (all[0][1][b] ?? -1) - (all[0][1][a] ?? -1));
    const cell = (share) => (share == null ? "–" : Semie.percent(share));
    return Semie.table(
      ["Mean P(best)", ...all.map(([title]) => title)],
      methods.map((method) => [Semie.decoderName(method), ...all.map(([, shares]) => cell(shares[method]))]),
    );
  }

  function drawCurves(canvas) {
    if (!shown) return;
    const { panel, overall, lambdas, several, all } = shown;
    const together = several && overAll;
    const traces = Object.entries((together ? overall : panel).p_best).map(([method, curve]) => {
      const { label, colour } = Semie.decoderStyle(method);
      return {
        name: plotText(label),
        x: lambdas,
        y: curve.map((share) => 100 * share),
        mode: "lines",
        line: { color: colour, width: method === "semie" ? 3 : 2, dash: DASHES[method] ?? "dot" },
        hovertemplate: "%{y:.0f}%",
      };
    });
    plot(canvas, traces, {
      ...Semie.heading(canvas, together ? all : Semie.benchmarks.describe(panel, panel.points), traces.length),
      hovermode: "x",
      xaxis: { range: [0, 1], title: { text: "λ: 0 values only tokens, 1 only accuracy" } },
      yaxis: { range: [-3, 103], ticksuffix: "%", title: { text: "P(best | λ)" } },
    });
  }

  Semie.benchBest = { mount, draw, meansTable };
})();
