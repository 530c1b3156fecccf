// What every plotly figure shares: theme, palette, safe text and downloads.
import { h, link } from "./dom.js";
import { oneLine, symbols } from "./text.js";

// The Okabe–Ito colours, then two from Tol's muted scheme. Both are colour-blind safe, and a cluster also has a letter.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8f7fd6", "#999933"];
const CAPTION = { size: 13, lineHeight: 17, characterWidth: 7 };
const FONT = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif";

/** @param {number} rank */
export const clusterColour = (rank) => PALETTE[rank % PALETTE.length];

/**
 * Returns the page's colours at this element, by name, from its CSS variables.
 * @param {Element} element
 */
export function theme(element) {
  const style = getComputedStyle(element);
  const names = ["text", "muted", "line", "panel", "accent", "warn"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--s-${name}`).trim()]));
}

/** Makes the page follow the system's light or dark theme. Only a page without Gradio needs this. */
export function followSystemTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => document.body.classList.toggle("dark", dark.matches);
  dark.addEventListener("change", follow);
  follow();
}

/**
 * Returns the text on one line, escaped for plotly, which would otherwise interpret tags, entities, $…$ and %{…}.
 * @param {string} text
 */
export const plotText = (text) => oneLine(text).replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Draws a plotly figure in the theme's colours and font. Whatever `layout` sets overrides them.
 * @param {HTMLElement} element
 * @param {PlotAttributes[]} traces
 * @param {PlotAttributes} layout
 * @param {PlotAttributes} config
 */
export function plot(element, traces, layout, config = {}) {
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

/**
 * Calls `redraw` when the element's size or the page's theme changes, while the element is visible.
 * @type {(element: HTMLElement, redraw: () => unknown) => void}
 */
export function keepDrawn(element, redraw) {
  let drawnFor = "";
  const check = () => {
    const now = `${element.clientWidth} ${element.clientHeight} ${document.body.classList.contains("dark")}`;
    if (element.clientWidth && now !== drawnFor) redraw();
    drawnFor = now;
  };
  // The check waits a frame, because redrawing inside the callback could resize the element again.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
  new MutationObserver(check).observe(document.body, { attributeFilter: ["class"] });
}

/**
 * Downloads a plot as a file, with `caption` written underneath. The caption stands in for the prompt and key that
 * surround the plot on the page.
 * @type {(element: HTMLElement, filename: string, format: string, caption?: string[]) => Promise<unknown>}
 */
function saveFigure(element, filename, format, caption = []) {
  const { data, layout } = /** @type {Plotted} */ (element);
  const { width, margin } = layout;
  const room = Math.floor((width - 20) / CAPTION.characterWidth);
  const lines = caption.flatMap((text) => text.match(new RegExp(`.{1,${room}}(?=\\s|$)|.{1,${room}}`, "gu")) ?? []);
  const added = lines.length && 12 + CAPTION.lineHeight * lines.length;
  const note = {
    text: lines.map((line) => plotText(line.trim())).join("<br>"),
    font: { size: CAPTION.size },
    showarrow: false,
    align: "left",
    ...{ xref: "paper", x: 0, xanchor: "left", xshift: 8 - margin.l },
    ...{ yref: "paper", y: 0, yanchor: "top", yshift: -margin.b - 6 },
  };
  const height = layout.height + added;
  const annotations = [...(layout.annotations ?? []), ...(added ? [note] : [])];
  const captioned = { ...layout, height, annotations, margin: { ...margin, b: margin.b + added } };
  const scale = format === "png" ? 2 : 1;
  return Plotly.downloadImage({ data, layout: captioned }, { filename, format, width, height, scale });
}

/**
 * Returns a titled figure with its download buttons. `draw(canvas)` runs on `redraw()`, and whenever the figure's size
 * or the page's theme changes.
 * @param {string} title
 * @param {string} filename
 * @param {number} height
 * @param {(canvas: HTMLElement) => unknown} draw
 * @param {() => string[]} [caption] what a downloaded copy must say of its source, if the plot does not
 */
export function figure(title, filename, height, draw, caption) {
  const canvas = h(".s-canvas", { style: { height: `${height}px` }, role: "img", "aria-label": title });
  const save = (/** @type {string} */ format) =>
    link(
      format.toUpperCase(),
      () => "layout" in canvas && saveFigure(canvas, filename, format, caption && [title, ...caption()]),
      { title: `Download ${title}` },
    );
  const element = h(
    "figure.s-panel",
    h("figcaption.s-bar", h("strong", symbols(title)), h(".s-spacer"), save("svg"), save("png")),
    canvas,
  );
  const redraw = () => {
    if (canvas.clientWidth) draw(canvas);
  };
  keepDrawn(canvas, redraw);
  return { element, canvas, redraw };
}

/**
 * Sets the one handler for a click on a point.
 * @type {(canvas: HTMLElement, handler: (point: PlotPoint) => unknown) => void}
 */
export function onPoint(canvas, handler) {
  const plotted = /** @type {Plotted} */ (canvas);
  plotted.removeAllListeners("plotly_click");
  plotted.on("plotly_click", (event) => handler(event.points[0]));
}
