// The choices beside the prompt: the method, what is added to the prompt, and four examples.
import { button, fill, h, link } from "../../semie/view/static/dom.js";
import { setDraft } from "../shell/fields.js";
import { form } from "../shell/server.js";
import { view } from "../shell/store.js";

const PAPERS_LOOKAHEAD = 5;
const METHODS = [
  {
    decoder: "semie",
    name: "SEMIE",
    whose: "the paper's",
    help: "The published method. Each step samples the next five tokens.",
  },
  {
    decoder: "semie-plus",
    name: "SEMIE+",
    whose: "our extension",
    help: "Our extension. Each step samples the next sentence, and the answers vote at the end.",
  },
];
/** Each example has a name, a prompt, and the name of the ending that suits it. */
const EXAMPLES = [
  ["a known fact", "Which organ pumps blood around the body?", "Short answer"],
  ["an invention", "Who founded the town of Vellmarsh?", "Short answer"],
  ["two senses", "What is a kiwi?", "Short answer"],
  ["a sum", "Mia has 3 packs of 6 stickers and gives 4 away. How many are left?", "Work it out"],
];

const chosenEnding = () => {
  const name = view.get("prompt ending") ?? "";
  return name in form.endings ? name : Object.keys(form.endings)[0];
};

/**
 * Returns the typed prompt with the chosen ending added, unless the prompt is empty or already ends so.
 * @param {string} typed
 */
export function withEnding(typed) {
  const added = form.endings[chosenEnding()];
  return !typed.trim() || typed.trimEnd().endsWith(added) ? typed : `${typed.trimEnd()} ${added}`;
}

/**
 * Returns the decoder whose side of the method switch these settings match, or null if they match neither, as for a
 * baseline.
 * @param {Settings} settings
 */
function methodOf({ decoder, unit, lookahead, weights, pick }) {
  if (decoder === "semie-plus" && unit === "sentence") return decoder;
  const papers = unit !== "sentence" && lookahead === PAPERS_LOOKAHEAD && weights !== "carried" && pick !== "vote";
  return decoder === "semie" && papers ? decoder : null;
}

/** @param {(decoder: string) => unknown} choose */
export function methodSwitch(choose) {
  /** @type {string | null} */
  let chosen = null;
  const sides = METHODS.map(({ decoder, name, whose, help }) =>
    // Choosing a method resets its settings, so a click on the chosen one does nothing.
    button([h("b", name), " ", h("small", whose)], () => decoder === chosen || choose(decoder), {
      "data-key": decoder,
      title: help,
    }),
  );

  /** @param {Settings} settings */
  function update(settings) {
    chosen = methodOf(settings);
    for (const [side, { decoder }] of METHODS.entries()) sides[side].ariaPressed = String(decoder === chosen);
  }
  return { element: h(".s-switch.s-steps", { role: "group", "aria-label": "Method" }, sides), update };
}

export function endingSwitch() {
  const names = Object.keys(form.endings);
  const sides = names.map((name) => button(name, () => view.set("prompt ending", name)));
  const adds = h("span.s-muted.s-added");

  function update() {
    const added = form.endings[chosenEnding()];
    for (const [side, name] of names.entries()) sides[side].ariaPressed = String(name === chosenEnding());
    fill(adds, added ? `adds “${added}”` : "adds nothing");
  }
  return {
    element: h(".s-bar", h(".s-switch", { role: "group", "aria-label": "Kind of answer" }, sides), adds),
    update,
  };
}

/** @param {() => unknown} run starts a run on the prompt in the box */
export function examples(run) {
  const links = EXAMPLES.map(([name, text, ending]) => {
    const tryIt = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1) return;
      setDraft("prompt", text);
      view.set("prompt ending", ending);
      run();
    };
    return link(name, tryIt, { title: text });
  });
  return h(".s-bar.s-examples", { role: "group", "aria-label": "Examples" }, h("span.s-muted", "Try"), links);
}
