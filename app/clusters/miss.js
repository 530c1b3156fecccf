// Why SEMIE missed another run's answer.
import { h, link } from "../../semie/view/static/dom.js";
import { brief, symbols } from "../../semie/view/static/text.js";
import { openRun } from "../shell/navigation.js";
import { load } from "../shell/runs.js";
import { ask } from "../shell/server.js";

/** @param {RunWork} run */
export function rivalName({ header, outcome, title }) {
  const { settings, label, origin } = header;
  const ending = outcome ? `…${brief(outcome.text.trim().slice(-40), 40)}` : "not finished";
  return `${title ?? label}, G=${settings.budget}, seed ${settings.seed}${origin ? `, from ${origin.description}` : ""}: ${ending}`;
}

/**
 * Returns the step at which the answer of `other` left the tree of `run`, and a function that draws a note on why.
 * @param {string} run
 * @param {string} other
 */
export async function findMiss(run, other) {
  const rival = await load(other);
  if (!rival) return null;
  const { cause, step, node, explanation } = await ask("clusters.miss", { run, other });

  /** @param {DescribedStep} at */
  function describe(at) {
    const place = at.nodes.find((each) => each.id === node)?.place;
    return h(
      ".s-panel.s-miss",
      h("p.s-muted", `The other run: ${rival && rivalName(rival.about)}`),
      h("b", cause === "found" ? "Not missed. " : `SEMIE stopped following the other run's answer here: ${cause}. `),
      symbols(explanation),
      place != null && ` It is #${place + 1} below.`,
      " ",
      link("Show it in the tree", () => openRun({ run, step, node })),
    );
  }
  return { step, describe };
}
