// Five stops that explain the method on the run in view, each with a light on the part that it speaks of.
import { button, fill, h } from "./dom.js";
import { BEATS, hasBeats, plainHeadline, triesOf, unitOf, verdictOf } from "./story.js";
import { brief, percent, symbols, times } from "./text.js";

/**
 * @import { Run } from "./run.js"
 * @import { Viewer } from "./viewer.js"
 * @typedef {object} Stop
 * @property {string} title
 * @property {import("./dom.js").Child} words
 * @property {number} step
 * @property {number} beat
 * @property {TreeNode} [node] a card to unfold
 * @property {number | "chart"} light the column to light, if not that card
 */

const SPACE = 14;
const BANDS = 36;

/**
 * Whether the tour has something to point at: a merge, a fork and an ending.
 * @param {Run | null} run
 */
export const suitsTour = (run) => Boolean(run?.answer && mergeIn(run) && forkIn(run) >= 0);

/**
 * Of the first kept cards that hold several wordings, the one with the most, on the winning path if possible.
 * @param {Run} run
 */
function mergeIn(run) {
  const winning = new Set(run.leadingPath());
  const merges = run.steps.filter(hasBeats).flatMap(({ nodes }) =>
    nodes
      .filter((node) => node.fate === "kept")
      .map((lead) => ({ lead, others: nodes.filter((node) => node.cluster === lead.cluster && node !== lead) }))
      .filter(({ others }) => others.length),
  );
  /** @param {(typeof merges)[number]} merge */
  const worth = ({ lead, others }) => Math.min(2, others.length) + 2 * Number(winning.has(lead)) - 0.6 * lead.step;
  return merges.sort((a, b) => worth(b) - worth(a)).at(0);
}

/** @type {(run: Run, from?: number) => number} */
const forkIn = (run, from = 0) => run.steps.findIndex((step, index) => index >= from && step.fork && hasBeats(step));

/** @type {(run: Run) => Stop[]} */
function stopsOf(run) {
  const { lead, others } = /** @type {NonNullable<ReturnType<typeof mergeIn>>} */ (mergeIn(run));
  const fork = Math.max(forkIn(run, lead.step), forkIn(run));
  const [merged, forked] = [run.steps[lead.step], run.steps[fork]];
  const { reason, groups } = verdictOf(run, /** @type {Conclusion} */ (run.answer));
  const final = groups.find((group) => group.won)?.final;
  const weight = percent(merged.clusters[lead.cluster].weight);
  const drops = forked.clusters.some((cluster) => !cluster.kept)
    ? " Dashed boxes were too light, and are dropped."
    : "";
  const vote = run.answer?.rule === "vote" ? "Branches that end in the same answer vote together." : "";
  const judge = run.header.settings.judge === "nli" ? "A second, small model is the judge. It" : "The judge";
  const end = { step: run.last, beat: BEATS.branch };
  return [
    {
      title: "The model draws several samples",
      words: `A language model can go on in many ways. At step ${lead.step + 1} it wrote the next ${unitOf(run.header.settings)} ${times(triesOf(merged))}. Following every wording would soon cost too much.`,
      step: lead.step,
      beat: BEATS.sample,
      light: lead.step,
    },
    {
      title: "Several wordings, one meaning",
      words: `${judge} finds that these ${others.length + 1} wordings say the same, so they merge into one meaning that weighs ${weight}. Only one of them is continued.`,
      step: lead.step,
      beat: BEATS.merge,
      node: lead,
      light: lead.step,
    },
    {
      title: "Branch only where meanings differ",
      words: `Step ${fork + 1} has ${plainHeadline(forked)}. Another meaning may lead to another answer, so it earns a branch, and a rewording does not. The thicker a band, the more weight goes that way.${drops}`,
      step: fork,
      beat: BEATS.branch,
      light: fork,
    },
    {
      title: "Doubt sets the number of branches",
      words: symbols(
        "The solid line, Ĥ_sem, is 0 where all samples mean the same, and rises as they disagree. The higher it is, the more branches are kept: the bars, B_t. A model that is making things up, a hallucination, tends to disagree with itself.",
      ),
      ...end,
      light: "chart",
    },
    {
      title: final ? `Why ${brief(final, 20)} won` : "Why this answer won",
      words: `${vote} ${reason} Now press Play to watch it grow, or click any box.`,
      ...end,
      light: run.last + 1,
    },
  ];
}

export class Tour {
  /** @type {Stop[]} */
  stops = [];
  place = 0;
  light = h(".s-tour-light");
  words = h(".s-tour-words", { "aria-live": "polite" });
  back = button("Back", () => this.goTo(this.place - 1));
  next = button("Next", () => this.goTo(this.place + 1), { class: "s-button s-primary" });
  skip = button("Skip the tour", () => this.leave(), { class: "s-link" });
  note = h(
    "dialog.s-panel.s-tour-note",
    { open: true, "aria-label": "Tour", onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event) },
    this.words,
    h(".s-bar", this.skip, h(".s-spacer"), this.back, this.next),
  );
  element = h(".s-tour", { hidden: true }, h(".s-tour-shade", this.light), this.note);
  /** @type {Element | null} */
  opener = null;
  /** The step that was on show before. */
  home = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  get open() {
    return !this.element.hidden;
  }

  start() {
    const { viewer } = this;
    if (!viewer.run || !suitsTour(viewer.run)) return;
    viewer.player.stop();
    viewer.outline = false;
    [this.stops, this.opener, this.home] = [stopsOf(viewer.run), document.activeElement, viewer.step];
    this.element.hidden = false;
    this.goTo(0);
    this.next.focus({ preventScroll: true });
  }

  /** @param {number} place */
  goTo(place) {
    if (place < 0) return;
    if (place === this.stops.length) return this.leave(this.viewer.step);
    this.place = place;
    const { title, words, step, beat, node } = this.stops[place];
    fill(this.words, h("small.s-muted", `${place + 1} of ${this.stops.length}`), h("h3", title), h("p", words));
    fill(this.next, place + 1 < this.stops.length ? "Next" : "Done");
    if (!place) this.next.focus({ preventScroll: true });
    this.back.disabled = !place;
    this.viewer.goTo(step, beat, { moving: place < 3, node });
    for (const part of [this.light, this.note]) part.scrollIntoView({ block: "nearest" });
  }

  /** Ends the tour where it stands, as any move of the visitor's own does. */
  close() {
    if (this.note.contains(document.activeElement)) /** @type {HTMLElement} */ (document.activeElement).blur();
    this.element.hidden = true;
  }

  leave(step = this.home) {
    this.close();
    this.viewer.goTo(step);
    /** @type {HTMLElement | null} */ (this.opener)?.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const by = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
    if (!by && event.key !== "Escape") return;
    event.preventDefault();
    by ? this.goTo(this.place + by) : this.leave();
  }

  /** After every drawing, since the picture may have moved. */
  point() {
    if (!this.open) return;
    const { viewer, note } = this;
    const { light, node } = this.stops[this.place];
    const stage = this.element.getBoundingClientRect();
    const target = light === "chart" ? viewer.chartPanel.getBoundingClientRect() : viewer.reach(light, node);
    // A column is lit with the bands that lead to it.
    const before = light === "chart" || node ? 5 : Math.min(light ? BANDS : Infinity, target.x - stage.x - 4);
    const box = new DOMRect(
      target.x - stage.x - before,
      target.y - stage.y - 5,
      target.width + before + 5,
      target.height + 10,
    );
    const pixels = (/** @type {Record<string, number>} */ values) =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, `${value}px`]));
    Object.assign(this.light.style, pixels({ left: box.x, top: box.y, width: box.width, height: box.height }));

    const [width, height] = [note.offsetWidth, note.offsetHeight];
    const beside = [box.right + SPACE, box.left - SPACE - width].find((x) => x >= 0 && x + width <= stage.width);
    const under = box.bottom + SPACE + height <= stage.height || box.top < height + SPACE;
    const left = beside ?? Math.max(0, Math.min(box.left, stage.width - width));
    const level = Math.max(0, Math.min(box.top, stage.height - height - SPACE));
    const top = beside === undefined ? (under ? box.bottom + SPACE : box.top - SPACE - height) : level;
    Object.assign(note.style, pixels({ left, top }));
  }
}
