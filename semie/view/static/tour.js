// The tour: five stops that explain the method on the run in view, each highlighting the part of the figure that it
// describes.
import { button, fill, h } from "./dom.js";
import { BEATS, equationsOf, hasBeats, samplesOf, standingsOf, unitOf } from "./story.js";
import { brief, count, nats, percent, symbols, times } from "./text.js";

/**
 * @import { Run } from "./run.js"
 * @import { Viewer } from "./viewer.js"
 * @typedef {object} Stop
 * @property {string} title
 * @property {import("./dom.js").Child} words
 * @property {number} step
 * @property {number} beat
 * @property {TreeNode} [node] a meaning to unfold and light
 * @property {number} light the column to light
 */

const SPACE = 14;

/**
 * Whether the tour has something to point at: a merge, a fork and an ending.
 * @param {Run | null} run
 */
export const suitsTour = (run) => Boolean(run?.answer && mergeIn(run) && forkIn(run) >= 0);

/**
 * Returns the best merge for the tour to show: a kept wording, and the others that merged with it. It prefers one that
 * is on the winning path, has several wordings, and comes early.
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
  const ending = /** @type {Conclusion} */ (run.answer);
  const { reason, groups } = standingsOf(run, ending);
  const final = groups.find((group) => group.won)?.final;
  const weight = percent(merged.clusters[lead.cluster].weight);
  const weights = forked.clusters.map((cluster) => percent(cluster.weight)).join(", ");
  const drops = forked.clusters.some((cluster) => !cluster.kept)
    ? " The less likely ones are dropped, and shown in grey."
    : "";
  const vote = ending.rule === "vote" ? "Branches that end in the same answer vote together." : "";
  const judge = run.header.settings.judge === "nli" ? "A second, small model is the judge. It" : "The judge";
  return [
    {
      title: "The model draws several samples",
      words: `A language model can go on in many ways. At step ${lead.step + 1} it wrote the next ${unitOf(run.header.settings)} ${times(samplesOf(merged))}. Following every wording would soon cost too much.`,
      step: lead.step,
      beat: BEATS.sample,
      light: lead.step,
    },
    {
      title: "Several wordings, one meaning",
      words: `${judge} finds that these ${others.length + 1} wordings say the same, so they merge into one meaning with ${weight} of the weight. One wording goes on, and the others hang under it, after an = sign.`,
      step: lead.step,
      beat: BEATS.merge,
      node: lead,
      light: lead.step,
    },
    {
      title: "Semantic entropy measures the disagreement",
      words: symbols(
        `Step ${fork + 1} has ${count(forked.clusters.length, "meaning")}, with the weights ${weights}. Their entropy is the solid bar: Ĥ_sem = ${nats(forked.entropy ?? 0)}. It is 0 when all samples mean the same, and grows as they disagree. The hollow bar around it is the entropy before merging, when every wording counted as different.`,
      ),
      step: fork,
      beat: BEATS.measure,
      light: fork,
    },
    {
      title: "The entropy sets the number of branches",
      words: symbols(
        `The entropy says how many meanings are really in play, and that many are followed: ${equationsOf(forked, ["N_eff", "B_t"]).join(", so ")}. Each new branch gets a line and a colour of its own.${drops}`,
      ),
      step: fork,
      beat: BEATS.branch,
      light: fork,
    },
    {
      title: final ? `Why ${brief(final, 20)} won` : "Why this answer won",
      words: `${vote} ${reason} A model that makes something up, a hallucination, tends to disagree with itself, and its entropy stays high. Now press Play, or ask your own question.`,
      step: run.last,
      beat: BEATS.branch,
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
  /** The step that was on show before the tour, to which `leave` returns. */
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
    this.viewer.goTo(step, beat, { moving: place + 1 < this.stops.length, node });
    for (const part of [this.light, this.note]) part.scrollIntoView({ block: "nearest" });
  }

  /** Hides the tour, and leaves the viewer where it is. Any move by the visitor calls this. */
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

  /**
   * Moves the highlight and the note to the current stop's part of the figure. The viewer calls it after every drawing,
   * since that part may have moved.
   */
  point() {
    if (!this.open) return;
    const { viewer, note } = this;
    const { light, node } = this.stops[this.place];
    const stage = this.element.getBoundingClientRect();
    const target = viewer.placeOf(light, { node });
    const box = new DOMRect(target.x - stage.x - 5, target.y - stage.y - 5, target.width + 10, target.height + 10);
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
