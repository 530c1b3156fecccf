// What every plotly figure shares: theme, palette, safe text and downloads.
(() => {
  const { h, button } = Semie;

  // Okabe–Ito, then Tol's muted scheme. Both are colour-blind safe, and a letter always says it too.
  const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8f7fd6", "#999933"];
  const clusterColour = (rank) => PALETTE[rank % PALETTE.length];
  const FONT = "system-ui, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif";

  function theme(element) {
    const style = getComputedStyle(element);
    const names = ["text", "muted", "line", "panel", "accent", "warn"];
    return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--s-${name}`).trim()]));
  }

  /** Plotly reads tags, entities, $…$ and %{…} in its text. */
  const plotText = (text) => Semie.oneLine(text).replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`);

  /** Draws, with the theme's colours under whatever `layout` sets. */
  function plot(element, traces, layout, config = {}) {
    const colours = theme(element);
    const axis = {
      gridcolor: colours.line,
      linecolor: colours.line,
      zeroline: false,
      fixedrange: true,
      automargin: true,
    };
    const axes = new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis/.test(key))]);
    const themed = {
      width: element.clientWidth || undefined,
      height: element.clientHeight || 300,
      paper_bgcolor: colours.panel,
      plot_bgcolor: colours.panel,
      font: { family: FONT, size: 13, color: colours.text },
      margin: { l: 50, r: 16, t: 16, b: 40 },
      showlegend: false,
      ...layout,
      ...Object.fromEntries(
        [...axes].map((name) => [
          name,
          { ...axis, ...layout[name], title: { font: { size: 13 }, standoff: 6, ...layout[name]?.title } },
        ]),
      ),
    };
    return Plotly.react(element, traces, themed, { displayModeBar: false, showSendToCloud: false, ...config });
  }

  /** Calls `redraw` when the element's size or the page's theme changes, while the element is visible. */
  function keepDrawn(element, redraw) {
    let drawnFor = "";
    const check = () => {
      const now = `${element.clientWidth} ${element.clientHeight} ${document.body.classList.contains("dark")}`;
      if (element.clientWidth && now !== drawnFor) redraw();
      drawnFor = now;
    };
    // A frame later, because redrawing inside the callback could resize again.
    new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
    new MutationObserver(check).observe(document.body, { attributeFilter: ["class"] });
  }

  function saveFigure(element, filename, format) {
    const { width, height } = element.layout;
    return Plotly.downloadImage(element, { filename, format, width, height, scale: format === "png" ? 2 : 1 });
  }

  /** A titled figure with its download buttons. `draw(canvas)` runs on `redraw()` and whenever it is needed. */
  function figure(title, filename, height, draw) {
    const canvas = h(".s-canvas", { style: { height: `${height}px` }, role: "img", "aria-label": title });
    const save = (format) =>
      button(format.toUpperCase(), () => saveFigure(canvas, filename, format), {
        class: "s-link",
        title: `Download ${title}`,
      });
    const element = h(
      "figure.s-panel",
      h("figcaption.s-bar", h("strong", Semie.symbols(title)), h(".s-spacer"), save("svg"), save("png")),
      canvas,
    );
    const redraw = () => canvas.clientWidth && draw(canvas);
    keepDrawn(canvas, redraw);
    return { element, canvas, redraw };
  }

  /** Sets the one handler for a click on a point. */
  function onPoint(canvas, handler) {
    canvas.removeAllListeners("plotly_click");
    canvas.on("plotly_click", (event) => handler(event.points[0]));
  }

  Object.assign(Semie, { FONT, clusterColour, theme, plotText, plot, keepDrawn, saveFigure, figure, onPoint });
})();
