// The next run's steps: sentences, which are our extension, or the paper's five tokens.
import { button, h } from "../../semie/view/static/dom.js";

const PAPERS_LOOKAHEAD = 5;
const KINDS = [
  { decoder: "semie-plus", name: "Sentences", whose: "SEMIE+, our extension" },
  { decoder: "semie", name: "5 tokens", whose: "as in the paper" },
];

/**
 * The side of the switch that these settings are on, as its decoder. A baseline is on neither.
 * @param {Settings} settings
 */
function kindOfSteps({ decoder, unit, lookahead, weights, pick }) {
  if (decoder === "semie-plus" && unit === "sentence") return decoder;
  const papers = unit !== "sentence" && lookahead === PAPERS_LOOKAHEAD && weights !== "carried" && pick !== "vote";
  return decoder === "semie" && papers ? decoder : null;
}

/** @param {(decoder: string) => unknown} choose */
export function stepsSwitch(choose) {
  const sides = KINDS.map(({ decoder, name, whose }) =>
    button([h("b", name), " ", h("small", whose)], () => choose(decoder), { "data-key": decoder }),
  );
  const element = h(
    ".s-steps",
    h("span.s-muted", "Your next run steps by"),
    h(".s-switch", { role: "group", "aria-label": "Steps" }, sides),
  );

  /** @param {Settings} settings */
  function update(settings) {
    for (const [side, { decoder }] of KINDS.entries())
      sides[side].setAttribute("aria-pressed", String(decoder === kindOfSteps(settings)));
  }
  return { element, update };
}
