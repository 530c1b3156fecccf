// The token–accuracy plot, for a race on a set of problems and for benchmarks.
(() => {
  const { plot, plotText, theme } = Semie;

  const AXES = {
    mean_tokens: "generated tokens per problem",
    mean_computed_tokens: "computed tokens per problem",
    mean_seconds: "seconds per problem",
  };
  const SYMBOLS = ["circle", "x", "diamond", "triangle-up", "square", "star"];

  /** A decoder's label, colour and marker. Rows from other harnesses may name decoders of their own. */
  function decoderStyle(name) {
    const place = Object.keys(Semie.decoders).indexOf(name);
    if (place < 0) return { label: name, colour: "#8f7fd6", symbol: "hexagon" };
    return { ...Semie.decoders[name], symbol: SYMBOLS[place] };
  }

  /** Layout for a line of small print and a legend above a plot. Inside the figure, they survive a download. */
  function heading(canvas, text, legendEntries) {
    const lines = [];
    for (const part of text ? text.split(" · ") : []) {
      const joined = `${lines.at(-1)} · ${part}`;
      if (lines.length && joined.length * 6.7 < canvas.clientWidth) lines[lines.length - 1] = joined;
      else lines.push(part);
    }
    const perRow = Math.max(2, Math.floor((canvas.clientWidth - 66) / 150));
    const legendRows = Math.ceil(legendEntries / perRow);
    const font = { size: 12, color: theme(canvas).muted };
    const place = { x: 0, xanchor: "left", y: 1, yanchor: "top", pad: { t: lines.length > 1 ? 15 : 5 } };
    const columns = { entrywidthmode: "fraction", entrywidth: 0.97 / perRow };
    return {
      title: { text: lines.map(plotText).join("<br>"), font, ...place },
      margin: { l: 50, r: 16, t: 14 + 16 * lines.length + 20 * legendRows, b: 40 },
      showlegend: legendEntries > 0,
      // Fixed columns, so that the rows are those that the margin was sized for.
      legend: { orientation: "h", y: 1.01, yanchor: "bottom", font: { size: 12 }, ...columns },
    };
  }

  /**
   * `points` are as `semie report` gives them, and `frontier` lists the indices of those that nothing beats, cheapest
   * first. Each of those shades the region that it dominates. `onPoint` is called with a clicked point.
   */
  function drawFrontier(canvas, points, frontier, { axis = "mean_tokens", title = "", onPoint } = {}) {
    const colours = theme(canvas);
    const right = 1.1 * Math.max(0, ...points.map((point) => point[axis])) || 1;
    const best = frontier.map((index) => points[index]);
    const edge = (place) => best[place + 1]?.[axis] ?? right;
    const budgets = [...new Set(points.map((point) => point.budget))].sort((a, b) => a - b);
    const size = (point) => 11 + (7 * budgets.indexOf(point.budget)) / Math.max(1, budgets.length - 1);
    const traces = [...new Set(points.map((point) => point.decoder))].map((decoder) => {
      const own = points.filter((point) => point.decoder === decoder).sort((a, b) => a.budget - b.budget);
      const { label, colour, symbol } = decoderStyle(decoder);
      const reach = (side) => own.map((point) => 100 * Math.abs(point.interval[side] - point.accuracy));
      const hover = (point) =>
        `${label}, G=${point.budget}: ${point.correct} of ${point.n} right, ${point[axis].toFixed(1)} ${AXES[axis]}`;
      return {
        name: plotText(label),
        x: own.map((point) => point[axis]),
        y: own.map((point) => 100 * point.accuracy),
        customdata: own.map((point) => points.indexOf(point)),
        mode: "lines+markers",
        line: { color: colour, width: 1.5 },
        marker: { color: colour, symbol, opacity: 1, size: own.map(size), line: { color: colours.panel, width: 1 } },
        error_y: {
          array: reach(1),
          arrayminus: reach(0),
          symmetric: false,
          color: `${colour}77`,
          thickness: 1.2,
          width: 3,
        },
        text: own.map((point) => plotText(hover(point))),
        hovertemplate: "%{text}<extra></extra>",
      };
    });
    const line = {
      name: "frontier",
      mode: "lines",
      hoverinfo: "skip",
      line: { color: colours.muted, dash: "dash", width: 1 },
      x: best.flatMap((point, place) => [point[axis], edge(place)]),
      y: best.flatMap((point) => [100 * point.accuracy, 100 * point.accuracy]),
    };
    const sizes = budgets.length > 1 ? `<br>small to large markers: budget G = ${budgets.join(", ")}` : "";
    plot(canvas, [line, ...traces], {
      ...heading(canvas, title, traces.length + 1),
      hovermode: "closest",
      xaxis: { range: [0, right], title: { text: AXES[axis] + sizes } },
      yaxis: { range: [-3, 103], ticksuffix: "%", title: { text: "accuracy, with 95% interval" } },
      shapes: best.map((point, place) => ({
        type: "rect",
        x0: point[axis],
        x1: edge(place),
        y0: 0,
        y1: 100 * point.accuracy,
        layer: "below",
        fillcolor: decoderStyle(point.decoder).colour,
        opacity: 0.1,
        line: { width: 0 },
      })),
    });
    if (onPoint) Semie.onPoint(canvas, (clicked) => onPoint(points[clicked.customdata]));
  }

  const decoderName = (name) =>
    Semie.h("span.s-decoder", { style: { "--colour": decoderStyle(name).colour } }, decoderStyle(name).label);

  /** `link` may wrap each point's name in a button. */
  function pointsTable(points, link = (point, name) => name) {
    const mean = (value, digits = 0) =>
      value?.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "–";
    const head = ["Decoder", "G", "n", "Accuracy", "95% interval", "Generated", "Computed", "Judge pairs", "Seconds"];
    return Semie.table(
      head,
      points.map((p) => [
        link(p, decoderName(p.decoder)),
        p.budget,
        p.n,
        Semie.percent(p.accuracy),
        p.interval.map(Semie.percent).join("–"),
        mean(p.mean_tokens),
        mean(p.mean_computed_tokens),
        mean(p.mean_judge_pairs),
        mean(p.mean_seconds, 1),
      ]),
    );
  }

  Object.assign(Semie, { AXES, decoderStyle, decoderName, heading, drawFrontier, pointsTable });
})();
