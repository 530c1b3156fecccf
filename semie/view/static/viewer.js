// The figure of one run, its verdict, the beats of a step, the inspector and the text, kept in step with each other.
import { beatsStrip } from "./beats.js";
import { chatSoFar } from "./chat.js";
import { button, fill, h } from "./dom.js";
import { answersSideBySide } from "./ending.js";
import { listen } from "./input.js";
import { budgetPanel, nodePanel, stepPanel } from "./inspector.js";
import { NARROW } from "./layout.js";
import { leadingText } from "./leading.js";
import { keyEntries, paint } from "./painting.js";
import { Player } from "./player.js";
import { keepDrawn } from "./plot.js";
import { BEATS, hasBeats, standingsOf } from "./story.js";
import { madeBy, percent } from "./text.js";
import { toolbar } from "./toolbar.js";
import { suitsTour, Tour } from "./tour.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Run } from "./run.js"
 * @import { Painted } from "./painting.js"
 * @typedef {object} Options
 * @property {() => Promise<unknown>} [more] adds a step to an unfinished run
 * @property {() => Promise<Draft[]>} [drafts] fetches the samples of that step while it is under way
 * @property {() => unknown} [togglePlay] takes over Play and the space bar
 * @property {() => unknown} [stepForward] takes over → at the end of the run
 * @property {() => unknown} [startTour] takes over the tour's button, to bring a run that suits it
 * @property {() => unknown} [onChange] is called after every move
 * @property {() => string} [emptyText]
 * @property {string[]} [addedLines] what the page may have added to a prompt, which is set apart from it
 * @property {Child} [tag] is shown before the line that says what made the run
 * @property {Child} [note] is shown after that line
 * @property {Child} [controls] beside the prompt
 * @property {(step: number, node: TreeNode | undefined) => Child} [stepActions]
 * @property {(answer: Conclusion) => Child} [answerActions]
 * @property {(place: number) => Child} [sentenceAction] is shown beside each sentence in "Where was this answer decided?"
 * @property {Child} [saveActions]
 */

/** The zooms to try, in order. The first at which the whole run fits is used. */
const ZOOMS = { page: [1.25, 1.1, 1], presenting: [1.6, 1.35, 1.2] };
const FEW_STEPS = 6;
/** The height that the figure aims at on a phone, where the frame has no fixed height and takes the figure's. */
const NARROW_HEIGHT = 460;

export class Viewer {
  /** @type {Run | null} */
  run = null;
  /**
   * `edge` is the last step drawn, and `beat` the beat that it has reached. The chosen `step` may be an earlier one.
   */
  edge = -1;
  beat = BEATS.branch;
  step = -1;
  /** @type {number | null} */
  node = null;
  /** Whether the visitor chose the node, so that its meaning shows all its wordings. */
  unfolded = false;
  /** Whether the visitor chose the step in the figure, and did not just arrive at it. */
  picked = false;
  detailed = false;
  presenting = false;
  /** Counts the moves, so that beats which are under way can tell that they were overtaken. */
  moves = 0;
  /** @type {Painted | null} */
  painted = null;
  chat = h("div");
  prompt = h("p.s-prompt", { tabindex: 0 });
  madeBy = h("span.s-muted");
  verdict = h("p.s-run-verdict", { role: "status" });
  tree = h(".s-tree", { role: "img", "aria-label": "Search tree. The up and down keys choose a wording." });
  sentenceLinks = h(".s-sentence-links");
  empty = h(".s-empty");
  treeFrame = h(".s-tree-frame", this.tree, this.sentenceLinks, this.empty);
  legend = h(".s-legend");
  spoken = h("p.s-unseen", { "aria-live": "polite" });
  story = beatsStrip((beat) => this.jump(this.step, beat));
  storyPlace = h(".s-story");
  inspector = h("aside.s-panel.s-inspector", { "aria-label": "Inspector", tabindex: 0 });
  text = leadingText((node) => this.reveal(node));
  textBar = h(".s-bar");
  answers = h("section.s-panel.s-ending");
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
      title: "A guided tour in five steps, about one minute",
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
      this.verdict,
      this.treeFrame,
      this.legend,
      this.toolbar.element,
      this.storyPlace,
      this.spoken,
      this.tour.element,
    );
    this.frame = h(".s-viewer", stage, this.inspector, h(".s-panel.s-text-panel", this.textBar, this.text.element));
    fill(element, this.frame, this.answers);
    listen(this);
    keepDrawn(this.treeFrame, () => this.draw());
    // Presenting hides the rest of the page, so it ends when a link leads to another tab.
    new ResizeObserver(() => this.presenting && !element.clientWidth && this.togglePresenting()).observe(element);
  }

  get last() {
    return this.run?.last ?? -1;
  }

  get canGrow() {
    return Boolean(this.options.more && this.run && !this.run.answer);
  }

  /**
   * Returns the rectangle on the screen of a step's column, or with `node` of one meaning in it. The index after the
   * last step gives the answers' column.
   * @type {(index: number, part?: {node?: TreeNode}) => DOMRect}
   */
  placeOf(index, { node } = {}) {
    const figure = this.tree.getBoundingClientRect();
    if (!this.painted) return figure;
    const { drawing, zoom } = this.painted;
    const column = drawing.columns[Math.min(index, drawing.columns.length - 1)];
    const rows = drawing.boxes.filter((box) => box.column === index && (!node || box.node.cluster === node.cluster));
    const isListed = this.beat === BEATS.sample && index === this.edge;
    const left = index || node ? column.x : 0;
    const right = isListed ? drawing.sketch.width : column.x + column.width;
    const top = node && rows.length ? Math.min(...rows.map((row) => row.y)) : drawing.top;
    const bottom = rows.length ? Math.max(...rows.map((row) => row.y + row.height)) + 16 : drawing.bottom;
    return new DOMRect(figure.x + left * zoom, figure.y + top * zoom, (right - left) * zoom, (bottom - top) * zoom);
  }

  /** @param {Run | null} run */
  show(run, step = run?.last ?? -1) {
    this.player.playing = null;
    this.tour.close();
    this.run = run;
    fill(this.chat, run && chatSoFar(run.header));
    const prompt = run?.header.prompt ?? "";
    const added = this.options.addedLines?.find((line) => prompt.endsWith(line)) ?? "";
    fill(this.prompt, prompt.slice(0, prompt.length - added.length), h("span.s-muted", added));
    fill(this.madeBy, run && madeBy(run.header));
    this.treeFrame.scrollTo(0, 0);
    this.goTo(step);
  }

  /**
   * @param {number} index
   * @param {number} [beat]
   * @param {{moving?: boolean, node?: TreeNode}} [how] whether the beat is seen to happen, and a meaning to unfold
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
    this.picked = this.unfolded || this.tour.open;
    this.draw(moving);
    this.scrollToChosen();
  }

  /**
   * Scrolls the chosen wording into view. That is needed only when a meaning has so many wordings that the figure is
   * higher than its frame.
   */
  scrollToChosen() {
    const { treeFrame: frame, painted } = this;
    const row = this.unfolded && painted?.drawing.boxes.find((box) => box.node.id === this.node);
    if (!row || !painted) return;
    const [top, bottom] = [row.y * painted.zoom, (row.y + 2 * row.height) * painted.zoom];
    frame.scrollTop = Math.min(top - 8, Math.max(frame.scrollTop, bottom - frame.clientHeight));
  }

  /**
   * Goes to a step at the user's request, and stops the playing and the tour.
   * @param {number} index
   * @param {number} [beat]
   */
  jump(index, beat) {
    this.player.stop();
    this.tour.close();
    this.goTo(index, beat, { moving: beat !== undefined });
  }

  /** Goes back one step, or one beat while presenting. */
  earlier() {
    if (this.presenting && this.beat > BEATS.sample && hasBeats(this.run?.steps[this.step]))
      this.jump(this.step, this.beat - 1);
    else if (this.step > 0 || !this.presenting) this.jump(this.step - 1);
  }

  /**
   * Goes on to the next beat of a step that is partly shown, or else to the next step. While presenting, that step
   * starts at its first beat. After the last step it calls `atTheEnd`.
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
    this.picked = true;
    [this.step, this.node, this.unfolded, this.beat] = [node.step, node.id, unfolded, BEATS.branch];
    this.draw();
    this.scrollToChosen();
    const { letter, weight } = /** @type {Run} */ (this.run).steps[node.step].clusters[node.cluster];
    fill(this.spoken, `Step ${node.step + 1}, meaning ${letter}, ${percent(weight)}, ${node.fate}: ${node.text}`);
  }

  /**
   * Chooses a step, which opens it if it is folded, and leaves the later ones in view.
   * @param {number} index
   */
  selectStep(index) {
    const run = /** @type {Run} */ (this.run);
    const leading = run.leadingPath(this.edge).find((node) => node.step === index);
    this.select(leading ?? /** @type {TreeNode} */ (run.nodes.get(run.steps[index].cards[0].lead)), false);
  }

  /**
   * Selects a wording, and draws the run up to its step if that is not drawn yet.
   * @param {TreeNode} node
   */
  reveal(node) {
    this.edge = Math.max(this.edge, node.step);
    this.select(node);
  }

  nextFork() {
    const forks = this.run?.steps.flatMap((step, index) => (step.fork ? [index] : [])) ?? [];
    if (forks.length) this.jump(forks.find((index) => index > this.step) ?? forks[0]);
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

  /** @param {boolean} [moving] whether the beat has just begun, and is animated */
  draw(moving = false) {
    this.toolbar.update();
    this.options.onChange?.();
    if (!this.element.clientWidth) return;
    const { run, edge, beat, unfolded } = this;
    const step = run?.steps[this.step];
    const drafts = run && this.player.awaited === run && edge === run.last ? run.drafts : [];
    this.frame.classList.toggle("s-is-empty", !step && !drafts.length);
    this.frame.classList.toggle("s-has-choice", unfolded);
    this.drawEnding();
    this.drawVerdict();
    this.inspector.hidden = !this.detailed || !step;
    this.tourButton.hidden = !this.options.startTour && !suitsTour(run);
    if (run && step) {
      const node = run.nodes.get(this.node);
      if (!this.storyPlace.firstChild) fill(this.storyPlace, this.story.element);
      const actions = this.options.stepActions?.(this.step, node);
      this.story.update(run, this.step, this.step === edge ? beat : BEATS.branch, node, actions);
      fill(this.legend, keyEntries([run]));
      if (this.detailed) this.drawInspector(run, node);
      this.drawText(run);
    } else {
      fill(this.empty, this.options.emptyText?.() ?? "This run has no steps yet.");
      for (const part of [this.inspector, this.storyPlace, this.legend, this.textBar, this.sentenceLinks]) fill(part);
      this.text.update(null, -1, -1);
    }
    // The figure comes last, into the room that the words have left.
    this.painted = null;
    if (run && (step || drafts.length)) this.drawFigure(run, moving, drafts);
    this.tour.point();
  }

  /** @type {(run: Run, moving: boolean, drafts: Draft[]) => void} */
  drawFigure(run, moving, drafts) {
    const { edge, beat, step, node, unfolded, detailed, treeFrame } = this;
    const opened = unfolded ? run.nodes.get(node) : undefined;
    const view = {
      edge,
      beat,
      step,
      node,
      opened,
      picked: this.picked,
      moving,
      drafts,
      warnings: detailed,
      letters: detailed,
    };
    const width = treeFrame.clientWidth;
    const room = { width, height: width < NARROW ? NARROW_HEIGHT : treeFrame.clientHeight };
    const zooms = width < NARROW ? [1] : ZOOMS[this.presenting ? "presenting" : "page"];
    const tried = run.last < FEW_STEPS && (run.answer || run.last < 0) ? zooms : zooms.slice(-1);
    this.painted = paint(this.tree, [run], { ...view, ringed: unfolded && !this.tour.open }, room, tried);

    const { drawing, zoom } = this.painted;
    const links = drawing.sentences.map(([x, y], place) =>
      h("span", { style: { left: `${x * zoom}px`, top: `${y * zoom}px` } }, this.options.sentenceAction?.(place)),
    );
    fill(this.sentenceLinks, links);
  }

  /** Shows the verdict if the run has been played to its end, and otherwise clears it. */
  drawVerdict() {
    const answer = this.edge === this.last && this.beat === BEATS.branch && this.run?.answer;
    const { sentence = "", caution = "" } =
      (answer && (answer.turns ? { sentence: answer.turns.finding } : answer.verdict)) || {};
    if (this.verdict.textContent !== `${sentence} ${caution}`) fill(this.verdict, h("b", sentence), " ", caution);
  }

  /** @type {(run: Run, node: TreeNode | undefined) => void} */
  drawInspector(run, node) {
    fill(
      this.inspector,
      stepPanel(run, this.step, (chosen) => this.select(chosen)),
      node && nodePanel(run, node),
      budgetPanel(run, this.edge),
    );
  }

  drawEnding() {
    const { run } = this;
    this.answers.hidden = (run?.answer?.answers.length ?? 0) < 2;
    if (run?.answer === this.drawnAnswer) return;
    this.drawnAnswer = run?.answer;
    fill(this.answers, run?.answer && answersSideBySide(run, run.answer));
  }

  /** @param {Run} run */
  drawText(run) {
    const written = this.beat === BEATS.branch ? this.edge : this.edge - 1;
    const answer = written === run.last && run.answer;
    const isShaded = run.steps.some((step) => step.meanings && step.entropy !== null);
    fill(
      this.textBar,
      h("strong", answer ? (answer.cut ? "Answer, cut at the length limit" : "Answer") : "Leading text"),
      answer && h("span.s-reason", standingsOf(run, answer).reason),
      h(".s-spacer"),
      isShaded && h("small.s-muted", "The darker the shade, the fewer samples agree"),
      answer && this.options.answerActions?.(answer),
    );
    this.text.update(run, written, this.step);
  }
}
