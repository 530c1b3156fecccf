// Collects shapes and words, in pixels, and turns them into plotly traces or an SVG file. Shapes of one colour share a
// trace, since plotly is slow with many traces.
import { plotText } from "./plot.js";
import { oneLine } from "./text.js";
import { FIGURE_FONT } from "./wrap.js";

/**
 * @import { Type } from "./wrap.js"
 * @typedef {[x: number, y: number]} Point
 * @typedef {{x: number, y: number, width: number, height: number}} Rectangle
 * @typedef {{x: number, y: number, text: string, type: Type, colour: string}} Words
 * @typedef {{group: string, layer: number, fill: string, shapes: Point[][], words: Words[]}} Part
 */

export const LAYERS = { backdrop: 0, lines: 1, marks: 2, words: 3 };
const CURVE = Array.from({ length: 11 }, (_, part) => part / 10);
const CIRCLE = Array.from({ length: 12 }, (_, part) => (part * Math.PI) / 6);

/** @param {string} colour as #rrggbb */
const channels = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

/**
 * Returns the solid colour that `colour` appears as when it is drawn at this opacity on `ground`.
 * @type {(colour: string, opacity: number, ground: string) => string}
 */
export const mix = (colour, opacity, ground) =>
  `#${channels(ground)
    .map((value, at) => Math.round(value + opacity * (channels(colour)[at] - value)))
    .map((value) => value.toString(16).padStart(2, "0"))
    .join("")}`;

/** @type {(box: Rectangle) => Point[]} */
export const rectangle = ({ x, y, width, height }) => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

/** @type {(box: Rectangle, thickness: number) => Point[][]} the four sides of its outline */
export const outline = ({ x, y, width, height }, thickness) =>
  [
    { x, y, width, height: thickness },
    { x, y: y + height - thickness, width, height: thickness },
    { x, y, width: thickness, height },
    { x: x + width - thickness, y, width: thickness, height },
  ].map(rectangle);

/** @type {(centre: Point, radius: number) => Point[]} */
export const dot = ([x, y], radius) =>
  CIRCLE.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);

/**
 * Returns the outline of an S-shaped line of this thickness between two points. It is horizontal at both ends.
 * @type {(from: Point, to: Point, thickness: number) => Point[]}
 */
export function bend([x0, y0], [x1, y1], thickness) {
  if (y0 === y1) return rectangle({ x: x0, y: y0 - thickness / 2, width: x1 - x0, height: thickness });
  /** @type {(sign: number) => Point[]} */
  const side = (sign) =>
    CURVE.map((t) => {
      // A cubic curve whose handles are level and meet half-way across.
      const [along, across] = [t * (1.5 - 1.5 * t + t * t), t * t * (3 - 2 * t)];
      const angle = Math.atan2(6 * t * (1 - t) * (y1 - y0), (1.5 - 3 * t + 3 * t * t) * (x1 - x0));
      const reach = (sign * thickness) / 2;
      return [x0 + along * (x1 - x0) - reach * Math.sin(angle), y0 + across * (y1 - y0) + reach * Math.cos(angle)];
    });
  return [...side(-1), ...side(1).reverse()];
}

/** @param {string} text */
const xmlText = (text) =>
  oneLine(text)
    .toWellFormed()
    .replace(/[\ufffe\uffff]/g, " ")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * A drawing made of shapes and words. Those in one `group` can be animated together, and a higher layer lies on top.
 */
export class Sketch {
  /** @type {Map<string, Part>} */
  #parts = new Map();
  width = 0;
  height = 0;

  /** @param {string} ground the colour of the paper */
  constructor(ground) {
    this.ground = ground;
  }

  /** @type {(group: string, layer: number, fill: string) => Part} */
  #part(group, layer, fill) {
    const name = `${group} ${layer} ${fill}`;
    const part = this.#parts.get(name) ?? { group, layer, fill, shapes: [], words: [] };
    this.#parts.set(name, part);
    return part;
  }

  /** @type {(points: Point[], fill: string, layer?: number, group?: string) => void} */
  shape(points, fill, layer = LAYERS.marks, group = "still") {
    const { shapes } = this.#part(group, layer, fill);
    const [last, [x, y]] = [shapes.at(-1), points[points.length - 1]];
    const corner = points.length === 4 && last?.at(-2);
    // A rectangle that stands right beside the last one joins its outline. A fold has hundreds, and plotly is slow to
    // draw each alone.
    if (last && corner && corner[1] === y && Math.abs(corner[0] - x) < 0.01) last.splice(-2, 1, ...points.slice(0, 3));
    else shapes.push(points);
  }

  /**
   * Writes one line, which starts at x and has its middle at y.
   * @type {(at: Point, text: string, type: Type, colour: string, group?: string) => void}
   */
  write([x, y], text, type, colour, group = "still") {
    if (text) this.#part(group, LAYERS.words, "").words.push({ x, y, text, type, colour });
  }

  get #inOrder() {
    return [...this.#parts.values()].sort((a, b) => a.layer - b.layer);
  }

  /**
   * Returns the figure as plotly's `data` and `layout`. Each trace's element gets the class `trace` + its uid, by which
   * `elementsOf` finds a group.
   * @param {number} zoom
   */
  plotted(zoom) {
    const data = this.#inOrder.map(({ group, fill, shapes, words }, place) => {
      const common = { uid: `${group}-${place}`, hoverinfo: "skip" };
      if (fill) {
        const along = (/** @type {number} */ axis) =>
          shapes.flatMap((points) => [...points.map((point) => point[axis]), null]);
        const line = { simplify: false };
        return { ...common, x: along(0), y: along(1), mode: "none", line, fill: "toself", fillcolor: fill };
      }
      return {
        ...common,
        x: words.map(({ x }) => x),
        y: words.map(({ y }) => y),
        text: words.map(({ text }) => plotText(text)),
        mode: "text",
        textposition: "middle right",
        textfont: {
          family: FIGURE_FONT,
          size: words.map(({ type }) => type.size * zoom),
          color: words.map(({ colour }) => colour),
          weight: words.map(({ type }) => (type.bold ? 700 : 400)),
        },
      };
    });
    const layout = {
      width: Math.floor(this.width * zoom),
      height: Math.floor(this.height * zoom),
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: this.ground,
      plot_bgcolor: this.ground,
      showlegend: false,
      xaxis: { range: [0, this.width], visible: false },
      yaxis: { range: [this.height, 0], visible: false },
    };
    return { data, layout };
  }

  /** Returns the figure as the text of an SVG file. Its groups have the classes that plotly would give them. */
  svg(zoom = 1) {
    const number = (/** @type {number} */ value) => String(Math.round(10 * value) / 10);
    /** @type {(part: Part) => string} */
    const contentOf = ({ fill, shapes, words }) => {
      const path = shapes.map((points) => `M${points.map((point) => point.map(number).join(" ")).join("L")}Z`);
      if (fill) return `<path fill="${fill}" d="${path.join("")}"/>`;
      const lines = words.map(({ x, y, text, type, colour }) => {
        const style = `font-size="${type.size}" fill="${colour}"${type.bold ? ' font-weight="700"' : ""}`;
        return `<text x="${number(x)}" y="${number(y + 0.35 * type.size)}" ${style}>${xmlText(text)}</text>`;
      });
      return lines.join("\n");
    };
    const elements = this.#inOrder.map((part) => `<g class="part trace${part.group}-">${contentOf(part)}</g>`);
    const [width, height] = [Math.ceil(this.width), Math.ceil(this.height)];
    const size = `width="${Math.floor(width * zoom)}" height="${Math.floor(height * zoom)}"`;
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" font-family="${FIGURE_FONT}">`,
      `<rect width="${width}" height="${height}" fill="${this.ground}"/>`,
      ...elements,
      "</svg>\n",
    ].join("\n");
  }
}

/** @type {(element: HTMLElement, group: string) => Element[]} */
export const elementsOf = (element, group) => [...element.querySelectorAll(`g[class*=" trace${group}-"]`)];
