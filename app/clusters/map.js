// The map of the open case's wordings.
import { fill, h } from "../../semie/view/static/dom.js";
import { figure } from "../../semie/view/static/plot.js";
import { brief } from "../../semie/view/static/text.js";
import { fold } from "../shell/fields.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { ask } from "../shell/server.js";
import { view } from "../shell/store.js";
import { caseOnShow, casePanel } from "./case.js";
import { drawMap } from "./evidence.js";

/**
 * @param {() => import("./debugger.js").Shown | null} judged the open case, with the meanings that colour the map
 */
export function mapOfWordings(judged) {
  const note = h("p.s-muted");
  const map = figure("Map of the wordings, by embedding", "semie-map", 260, drawPoints, caption);
  map.element.append(note);

  const positions = new Panel({
    parent: casePanel,
    quiet: true,
    wants() {
      const shown = caseOnShow();
      // The positions are asked for only once the map is unfolded, since computing them may load a model.
      return shown && !shown.opened.map && view.get("open map") && { subject: shown.subject, index: shown.index };
    },
    load: (place) => ask("clusters.positions", place),
  });

  function points() {
    const shown = judged();
    const isForThis = shown?.subject === positions.args?.subject && shown?.index === positions.args?.index;
    return shown?.opened.map ?? (isForThis ? positions.reply : null);
  }

  /** @param {HTMLElement} canvas */
  function drawPoints(canvas) {
    const [placed, shown] = [points(), judged()];
    if (placed && shown) drawMap(canvas, placed, shown.view);
  }

  function caption() {
    const shown = judged();
    if (!shown) return [];
    const { opened, index, view: step } = shown;
    return [
      `“${brief(opened.groups?.[index] || opened.title, 400)}”${opened.groups ? "" : `, step ${index + 1}`}`,
      ...step.nodes.map((node) => `#${node.place + 1} (${step.clusters[node.cluster].letter}) ${brief(node.text, 80)}`),
    ];
  }

  whenChanged(
    () => [points(), judged()?.view, positions.refusal],
    () => {
      map.canvas.hidden = !points();
      const waiting = positions.refusal || "Placing the wordings with all-MiniLM-L6-v2…";
      fill(note, points() ? "Near means alike in wording. The NLI judge does not use this map." : waiting);
      map.redraw();
    },
  );
  return fold("map", "A map of the wordings", h(".s-flat", map.element));
}
