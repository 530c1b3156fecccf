// The picture, the story of a step, the chart, the inspector and the text of one run, kept in step with each other.
import { chartKey, stepChart } from "./chart.js";
import { chatSoFar } from "./chat.js";
import { button, fill, h } from "./dom.js";
import { answersSideBySide, nothingMerged } from "./ending.js";
import { listen } from "./input.js";
import { budgetPanel, nodePanel, stepPanel } from "./inspector.js";
import { leadingText } from "./leading.js";
import { drawOutline } from "./outline.js";
import { Player } from "./player.js";
import { keepDrawn } from "./plot.js";
import { BEATS, hasBeats, stepStory, verdictOf } from "./story.js";
import { madeBy, percent } from "./text.js";
import { keyOf, toolbar } from "./toolbar.js";
import { suitsTour, Tour } from "./tour.js";
import { drawTree } from "./tree.js";
import { turnsPicture } from "./turns.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Run } from "./run.js"
 * @import { Box } from "./tree.js"
 * @typedef {object} Options
 * @property {() => Promise<unknown>} [more] adds a step to an unfinished run
 * @property {() => unknown} [togglePlay] takes over Play and the space bar
 * @property {() => unknown} [stepForward] takes over → at the end of the run
 * @property {() => unknown} [startTour] takes over the tour's button, to bring a run that suits it
 * @property {() => unknown} [onChange] hears of every move
 * @property {() => string} [emptyText]
 * @property {Child} [tag] before the words on what made the run
 * @property {Child} [note] after them
 * @property {Child} [controls] beside the prompt
 * @property {(step: number, node: TreeNode | undefined) => Child} [stepActions]
 * @property {(answer: Conclusion) => Child} [answerActions]
 * @property {(place: number) => Child} [sentenceAction] beside each sentence of an answer whose turn was looked for
 * @property {Child} [saveActions]
 */

const ZOOM = { presenting: 1.35, lowFrame: 0.93 };
const LOW_FRAME = 400;

export class Viewer {
  /** @type {Run | null} */
  run = null;
  /** The last step drawn, and how far it has come. The chosen `step` may be an earlier one. */
  edge = -1;
  beat = BEATS.branch;
  step = -1;
  /** @type {number | null} */
  node = null;
  /** Whether the visitor chose the node, so that its card shows all its wordings. */
  unfolded = false;
  outline = false;
  detailed = false;
  presenting = false;
  /** Counts the moves, so that beats which are under way can tell that they were overtaken. */
  moves = 0;
  /** @type {Box[]} */
  boxes = [];
  chat = h("div");
  prompt = h("p.s-prompt", { tabindex: 0 });
  madeBy = h("span.s-muted");
  tree = h(".s-tree", { role: "img", "aria-label": "Search tree. The up and down keys choose a wording." });
  empty = h(".s-empty");
  treeFrame = h(".s-tree-frame", this.tree, this.empty);
  legend = h(".s-legend");
  spoken = h("p.s-unseen", { "aria-live": "polite" });
  story = stepStory((beat) => this.jump(this.step, beat));
  storyPlace = h(".s-story");
  inspector = h("aside.s-panel.s-inspector", { "aria-label": "Inspector", tabindex: 0 });
  chart = stepChart();
  chartKey = h(".s-legend");
  chartPanel = h(".s-chart-panel", this.chartKey, this.chart.element);
  text = leadingText((node) => this.reveal(node));
  textBar = h(".s-bar");
  answers = h("section.s-panel.s-ending");
  turns = h("div");
  turnsPanel = h("section.s-panel.s-turns-panel", h("h3", "Where was this answer decided?"), this.turns);
  /** @type {Conclusion | null | undefined} */
  drawnAnswer;
  /** @type {Player} */
  player = new Player(this);
  /** @type {Tour} */
  tour = new Tour(this);

  /**
   * @param {HTMLElement} element
   * @param {Options} options
   */
  constructor(element, options = {}) {
    this.element = element;
    this.options = options;
    /** @type {{element: HTMLElement, update: () => void}} */
    this.toolbar = toolbar(this);
    const startTour = options.startTour ?? (() => this.tour.start());
    this.tourButton = button("Take the tour", startTour, {
      class: "s-button s-invite",
      title: "Five stops, one minute",
    });
    const about = h(
      ".s-about",
      this.chat,
      this.prompt,
      h("p.s-made-by", options.tag, " ", this.madeBy, " ", options.note),
    );
    const stage = h(
      ".s-panel.s-stage",
      h(".s-head", about, h(".s-bar", options.controls, this.tourButton)),
      this.treeFrame,
      this.legend,
      this.toolbar.element,
      h(".s-foot", this.storyPlace, this.chartPanel),
      this.spoken,
      this.tour.element,
    );
    this.frame = h(".s-viewer", stage, this.inspector, h(".s-panel.s-text-panel", this.textBar, this.text.element));
    fill(element, this.turnsPanel, this.frame, this.answers);
    listen(this);
    keepDrawn(this.treeFrame, () => this.draw());
    // Presenting hides the rest of the page, where a link may lead.
    new ResizeObserver(() => this.presenting && !element.clientWidth && this.togglePresenting()).observe(element);
  }

  get last() {
    return this.run?.last ?? -1;
  }

  get canGrow() {
    return Boolean(this.options.more && this.run && !this.run.answer);
  }

  /**
   * Scrolls a column into the frame, or one node of it, and says where on the screen that part then is.
   * @type {(column: number, node?: TreeNode) => DOMRect}
   */
  reach(column, node) {
    const { treeFrame: frame } = this;
    const boxes = this.boxes.filter((box) => box.column === column && (!node || box.node === node));
    if (!boxes.length) return frame.getBoundingClientRect();
    const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
    const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
    frame.scrollLeft = Math.min(left - 8, Math.max(frame.scrollLeft, right + 8 - frame.clientWidth));
    frame.scrollTop = Math.min(top - 8, Math.max(frame.scrollTop, bottom + 4 - frame.clientHeight));
    const { x, y } = this.tree.getBoundingClientRect();
    return new DOMRect(x + left, y + top, right - left, Math.min(bottom - top, frame.clientHeight));
  }

  /** @param {Run | null} run */
  show(run, step = run?.last ?? -1) {
    this.player.playing = null;
    this.tour.close();
    this.run = run;
    this.outline = false;
    fill(this.chat, run && chatSoFar(run.header));
    fill(this.prompt, run?.header.prompt);
    fill(this.madeBy, run && madeBy(run.header));
    this.treeFrame.scrollTo(0, 0);
    this.goTo(step);
    // A short run that a phone shows whole is read from its start.
    if (step >= this.last && this.boxes[0]?.column === 0) this.treeFrame.scrollTo(0, 0);
  }

  /**
   * @param {number} index
   * @param {number} [beat]
   * @param {{moving?: boolean, node?: TreeNode}} [how] whether the beat is seen to happen, and a card to unfold
   */
  goTo(index, beat = BEATS.branch, { moving = false, node } = {}) {
    this.moves++;
    this.step = Math.min(Math.max(0, index), this.last);
    this.edge = this.step;
    const step = this.run?.steps[this.step];
    this.beat = hasBeats(step) ? beat : BEATS.branch;
    const leader = this.run?.leadingPath(this.step).at(-1);
    const kept = step?.nodes.find((each) => each.fate === "kept");
    this.node = (node ?? (leader?.step === this.step ? leader : kept))?.id ?? null;
    this.unfolded = Boolean(node);
    this.draw(moving);
    this.scrollToChosen();
  }

  scrollToChosen() {
    const { treeFrame: frame, run } = this;
    if (this.tour.open || !run || (frame.scrollWidth <= frame.clientWidth && frame.scrollHeight <= frame.clientHeight))
      return;
    const winner = !this.unfolded && this.step === run.last && this.beat === BEATS.branch && run.answer;
    if (winner) this.reach(run.last + 1, run.nodes.get(winner.node));
    else this.reach(this.step, run.nodes.get(this.node));
  }

  /**
   * A move by the user, which ends playing.
   * @param {number} index
   * @param {number} [beat]
   */
  jump(index, beat) {
    this.player.stop();
    this.tour.close();
    this.goTo(index, beat, { moving: beat !== undefined });
  }

  /** Back to the step before. A presenter goes a beat at a time. */
  earlier() {
    if (this.presenting && this.beat > BEATS.sample && hasBeats(this.run?.steps[this.step]))
      this.jump(this.step, this.beat - 1);
    else if (this.step > 0 || !this.presenting) this.jump(this.step - 1);
  }

  /**
   * On to the next step. A presenter goes a beat at a time.
   * @param {() => unknown} [atTheEnd]
   */
  later(atTheEnd) {
    if (this.beat < BEATS.branch && !this.player.playing && this.step === this.edge)
      this.jump(this.step, this.beat + 1);
    else if (this.step < this.last) this.jump(this.step + 1, this.presenting ? BEATS.sample : undefined);
    else atTheEnd?.();
  }

  /** @param {TreeNode} node */
  select(node, unfolded = true) {
    this.player.stop();
    this.tour.close();
    this.moves++;
    [this.step, this.node, this.unfolded, this.beat] = [node.step, node.id, unfolded, BEATS.branch];
    this.draw();
    this.scrollToChosen();
    const { letter, weight } = /** @type {Run} */ (this.run).steps[node.step].clusters[node.cluster];
    fill(this.spoken, `Step ${node.step + 1}, meaning ${letter}, ${percent(weight)}, ${node.fate}: ${node.text}`);
  }

  /** @param {TreeNode} node */
  reveal(node) {
    this.edge = node.step;
    this.outline = false;
    this.select(node);
  }

  nextFork() {
    const forks = this.run?.steps.flatMap((step, index) => (step.fork ? [index] : [])) ?? [];
    if (forks.length) this.jump(forks.find((index) => index > this.step) ?? forks[0]);
  }

  toggleOutline() {
    this.tour.close();
    this.outline = !this.outline;
    this.draw();
  }

  toggleDetails() {
    this.detailed = !this.detailed;
    this.draw();
  }

  togglePresenting() {
    this.presenting = !this.presenting;
    this.frame.classList.toggle("s-presenting", this.presenting);
    this.draw();
  }

  togglePlay() {
    if (this.options.togglePlay) return this.options.togglePlay();
    return this.player.playing ? this.player.stop() : this.player.play();
  }

  /** @param {boolean} [moving] whether the beat has only just come */
  draw(moving = false) {
    this.toolbar.update();
    this.options.onChange?.();
    if (!this.element.clientWidth) return;
    const { run, edge, beat, unfolded, treeFrame } = this;
    const step = run?.steps[this.step];
    this.frame.classList.toggle("s-is-empty", !step);
    this.frame.classList.toggle("s-has-choice", unfolded);
    this.drawEnding();
    this.inspector.hidden = !this.detailed || !step;
    this.tourButton.hidden = !this.options.startTour && !suitsTour(run);
    if (!run || !step) {
      this.boxes = [];
      fill(this.empty, this.options.emptyText?.() ?? "This run has no steps yet.");
      for (const part of [this.inspector, this.storyPlace, this.chartKey, this.textBar]) fill(part);
      this.text.update(null, -1, -1);
      return;
    }
    const node = run.nodes.get(this.node);
    if (!this.storyPlace.firstChild) fill(this.storyPlace, this.story.element);
    const actions = this.options.stepActions?.(this.step, node);
    this.story.update(run, this.step, this.step === edge ? beat : BEATS.branch, node, actions);
    const key = keyOf(this).map(([mark, words]) => h("span", mark && h(`span.s-mark.s-mark-${mark}`), words));
    fill(this.legend, key);
    fill(this.chartKey, chartKey(run, step));
    if (this.detailed) this.drawInspector(run, node);
    this.drawText(run);

    // The plots come last, into the room that the words have left.
    const zoom = this.presenting ? ZOOM.presenting : treeFrame.clientHeight < LOW_FRAME ? ZOOM.lowFrame : 1;
    const place = { step: this.step, width: treeFrame.clientWidth, height: treeFrame.clientHeight };
    const view = {
      ...place,
      edge,
      beat,
      moving,
      node: this.node,
      unfolded,
      ringed: unfolded && !this.tour.open,
      warnings: this.detailed,
      zoom,
    };
    this.boxes = this.outline ? drawOutline(this.tree, run, place) : drawTree(this.tree, run, view);
    this.chart.update(run, this.step, zoom);
    this.tour.point();
  }

  /** @type {(run: Run, node: TreeNode | undefined) => void} */
  drawInspector(run, node) {
    fill(
      this.inspector,
      stepPanel(run.steps[this.step], this.step, (chosen) => this.select(chosen)),
      node && nodePanel(run, node),
      budgetPanel(run, this.edge),
    );
  }

  drawEnding() {
    const { run, options } = this;
    const turns = run?.answer?.turns;
    this.turnsPanel.hidden = !turns;
    this.answers.hidden = !run?.answer || Boolean(turns);
    if (run?.answer === this.drawnAnswer) return;
    this.drawnAnswer = run?.answer;
    fill(this.answers, run?.answer && answersSideBySide(run, run.answer));

    fill(this.turns, turns && turnsPicture(turns, run.header.settings.temperature, options.sentenceAction));
  }

  /** @param {Run} run */
  drawText(run) {
    const written = this.beat === BEATS.branch ? this.edge : this.edge - 1;
    const answer = written === run.last && run.answer;
    const unmerged = Boolean(answer) && nothingMerged(run);
    this.text.element.classList.toggle("s-unshaded", unmerged);
    fill(
      this.textBar,
      h("strong", answer ? (answer.cut ? "Answer, cut at the length limit" : "Answer") : "Leading text"),
      answer && h("span.s-reason", verdictOf(run, answer).reason),
      h(".s-spacer"),
      h(
        "small.s-muted",
        unmerged ? "Nothing merged: no two wordings meant the same" : "shaded where the meaning was in doubt",
      ),
      answer && this.options.answerActions?.(answer),
    );
    this.text.update(run, written, this.step);
  }
}
