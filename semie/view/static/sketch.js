// Shapes and words in pixels, gathered into few plotly traces, since each trace has its price.
import { plotText } from "./plot.js";

/**
 * @import { Type } from "./wrap.js"
 * @typedef {[x: number, y: number]} Point
 * @typedef {{fill: string, line?: string, width?: number, dash?: string}} Paint
 * @typedef {{x: number, y: number, width: number, height: number}} Rectangle
 */

const QUARTER = [0, 1, 2, 3].map((part) => (part * Math.PI) / 6);
const CURVE = Array.from({ length: 13 }, (_, part) => part / 12);

/** @type {(box: Rectangle, radius: number) => Point[]} */
export function rounded({ x, y, width, height }, radius) {
  const r = Math.min(radius, width / 2, height / 2);
  const centres = [
    [x + width - r, y + height - r],
    [x + r, y + height - r],
    [x + r, y + r],
    [x + width - r, y + r],
  ];
  return centres.flatMap(([cx, cy], corner) =>
    QUARTER.map((part) => {
      const angle = part + (corner * Math.PI) / 2;
      return /** @type {Point} */ ([cx + r * Math.cos(angle), cy + r * Math.sin(angle)]);
    }),
  );
}

/**
 * An S-shaped band between two upright edges, each an x, a top and a thickness.
 * @type {(from: number[], to: number[]) => Point[]}
 */
export function band([x0, y0, thick0], [x1, y1, thick1]) {
  const middles = CURVE.map((t) => {
    const eased = t * t * (3 - 2 * t);
    const thickness = thick0 + eased * (thick1 - thick0);
    const rise = y1 + thick1 / 2 - y0 - thick0 / 2;
    // Across the curve and not upright, or a steep band would look thinner than it is.
    const angle = Math.atan2(6 * t * (1 - t) * rise, x1 - x0);
    const across = (Math.sin(Math.PI * t) * Math.min(thickness, (x1 - x0) / 3)) / 2;
    const [dx, dy] = [across * Math.sin(angle), thickness / 2 - across * (1 - Math.cos(angle))];
    return { x: x0 + t * (x1 - x0), y: y0 + thick0 / 2 + eased * rise, dx, dy };
  });
  const side = (/** @type {number} */ sign) =>
    middles.map(({ x, y, dx, dy }) => /** @type {Point} */ ([x - sign * dx, y + sign * dy]));
  return [...side(-1), ...side(1).reverse()];
}

/** What is drawn in one `group` can be moved as one. A higher `layer` lies on top, and words lie above all. */
export class Sketch {
  /** @type {Map<string, {layer: number, group: string, trace: PlotAttributes}>} */
  #parts = new Map();

  /** @param {number} zoom */
  constructor(zoom) {
    this.zoom = zoom;
  }

  /** @type {(group: string, layer: number, key: string, make: () => PlotAttributes) => PlotAttributes} */
  #trace(group, layer, key, make) {
    const name = `${group} ${layer} ${key}`;
    const part = this.#parts.get(name) ?? { layer, group, trace: { x: [], y: [], hoverinfo: "skip", ...make() } };
    this.#parts.set(name, part);
    return part.trace;
  }

  /** @type {(group: string, layer: number, points: Point[], paint: Paint) => void} */
  shape(group, layer, points, { fill, line = fill, width = 0, dash }) {
    const trace = this.#trace(group, layer, `${fill} ${line} ${width} ${dash}`, () => ({
      mode: "lines",
      fill: "toself",
      fillcolor: fill,
      line: { color: line, width: width * this.zoom, dash, simplify: false },
    }));
    trace.x.push(...points.map(([x]) => x), points[0][0], null);
    trace.y.push(...points.map(([, y]) => y), points[0][1], null);
  }

  /** @type {(group: string, at: Point, text: string, type: Type, colour: string, layer?: number) => void} */
  write(group, [x, y], text, { size, bold }, colour, layer = 10) {
    const trace = this.#trace(group, layer, "words", () => ({
      mode: "text",
      textposition: "middle right",
      text: [],
      textfont: { size: [], color: [], weight: [] },
    }));
    trace.x.push(x);
    trace.y.push(y);
    trace.text.push(plotText(text));
    trace.textfont.size.push(size * this.zoom);
    trace.textfont.color.push(colour);
    trace.textfont.weight.push(bold ? 700 : 400);
  }

  /** Plotly gives each trace's element the class `trace` + its uid, by which `elementsOf` finds a group. */
  traces() {
    const parts = [...this.#parts.values()].sort((a, b) => a.layer - b.layer);
    return parts.map(
      ({ group, trace }, place) => /** @type {PlotAttributes} */ ({ ...trace, uid: `${group}-${place}` }),
    );
  }
}

/** @type {(element: HTMLElement, group: string) => Element[]} */
export const elementsOf = (element, group) => [...element.querySelectorAll(`g[class*=" trace${group}-"]`)];
