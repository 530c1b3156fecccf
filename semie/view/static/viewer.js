// The tree, the chart, the inspector and the text of one run, kept in step with each other.
import { drawChart, shadedText, stepAt } from "./chart.js";
import { fill, h } from "./dom.js";
import { endingPanel } from "./ending.js";
import { nodePanel, stepPanel } from "./inspector.js";
import { listenForKeys } from "./keys.js";
import { keepDrawn } from "./plot.js";
import { number } from "./text.js";
import { KEY, NORMAL_PAUSE, toolbar } from "./toolbar.js";
import { drawOutline, drawWindow } from "./tree.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Run } from "./run.js"
 * @typedef {{node: TreeNode, left: number, right: number, top: number, bottom: number}} Box
 * @typedef {object} Options
 * @property {() => Promise<unknown>} [more] adds a step to an unfinished run
 * @property {() => unknown} [togglePlay] takes over the space bar
 * @property {() => unknown} [stepForward] takes over → at the end of the run
 * @property {() => unknown} [onChange] hears of every move
 * @property {() => string} [emptyText]
 * @property {(step: number) => Child} [stepActions]
 * @property {(node: TreeNode) => Child} [nodeActions]
 * @property {Child} [saveActions]
 */

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Viewer {
  /** @type {Run | null} */
  run = null;
  /** The last step drawn. The chosen `step` may be an earlier one. */
  edge = -1;
  step = -1;
  /** @type {number | null} */
  node = null;
  outline = false;
  /** @type {{stoppedAt?: number, replaying?: boolean} | null} */
  playing = null;
  pause = NORMAL_PAUSE;
  /** @type {Box[]} */
  boxes = [];
  tree = h(".s-tree", { role: "img", "aria-label": "Search tree. The up and down keys choose a rollout." });
  empty = h(".s-empty");
  treeFrame = h(".s-tree-frame", this.tree, this.empty);
  inspector = h("aside.s-panel.s-inspector", { "aria-label": "Inspector" });
  chart = h(".s-chart", { role: "slider", tabindex: 0, "aria-label": "Step", "aria-valuemin": 1 });
  text = h(".s-text", { tabindex: 0 });
  textBar = h(".s-bar");

  /**
   * @param {HTMLElement} element
   * @param {Options} options
   */
  constructor(element, options = {}) {
    this.element = element;
    this.options = options;
    /** @type {{element: HTMLElement, update: () => void}} */
    this.toolbar = toolbar(this);
    const key = KEY.map(([mark, words]) => h("span", h("b", mark), ` ${words}`));
    fill(
      element,
      h(
        ".s-viewer",
        h(".s-panel.s-tree-panel", this.toolbar.element, this.treeFrame, h(".s-legend", key)),
        this.inspector,
        h(".s-panel.s-chart-panel", this.chart),
        h(".s-panel.s-text-panel", this.textBar, this.text),
      ),
    );
    this.listen();
    keepDrawn(this.treeFrame, () => this.draw());
  }

  listen() {
    this.tree.addEventListener("click", (event) => {
      const node = this.nodeAt(event);
      if (node) this.outline ? this.reveal(node) : this.select(node);
    });
    this.tree.addEventListener("pointermove", (event) => {
      const node = this.nodeAt(event);
      this.tree.style.cursor = node ? "pointer" : "";
      this.tree.title = node?.text ?? "";
    });
    const scrub = (/** @type {PointerEvent} */ event) => {
      if (!event.buttons || !this.run?.steps.length) return;
      if (event.type === "pointerdown") this.chart.setPointerCapture(event.pointerId);
      const index = stepAt(this.chart, this.run, event);
      if (index !== this.step) this.jump(index);
    };
    this.chart.addEventListener("pointerdown", scrub);
    this.chart.addEventListener("pointermove", scrub);
    listenForKeys(this.element, {
      ArrowLeft: () => this.jump(this.step - 1),
      ArrowRight: () => (this.step < this.last ? this.jump(this.step + 1) : this.options.stepForward?.()),
      ArrowUp: () => this.moveSelection(-1),
      ArrowDown: () => this.moveSelection(1),
      Home: () => this.jump(0),
      End: () => this.jump(this.last),
      " ": this.options.togglePlay ?? (() => this.togglePlay()),
      f: () => this.nextFork(),
      o: () => this.toggleOutline(),
    });
  }

  get last() {
    return this.run?.last ?? -1;
  }

  get canGrow() {
    return Boolean(this.options.more && this.run && !this.run.answer);
  }

  /**
   * In the outline any click finds the nearest node. Among labels, it must hit one.
   * @param {MouseEvent} event
   */
  nodeAt(event) {
    const frame = this.tree.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    const distance = (/** @type {Box} */ box) =>
      Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
    if (!this.boxes.length) return null;
    const nearest = this.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
    return this.outline || distance(nearest) < 4 ? nearest.node : null;
  }

  /** @param {Run | null} run */
  show(run, step = run?.last ?? -1) {
    this.playing = null;
    this.run = run;
    this.outline = false;
    this.goTo(step);
  }

  /** @param {number} index */
  goTo(index) {
    this.step = Math.min(Math.max(0, index), this.last);
    this.edge = this.step;
    const leader = this.run?.leadingPath(this.step).at(-1);
    const kept = this.run?.steps[this.step]?.nodes.find((node) => node.fate === "kept");
    this.node = (leader?.step === this.step ? leader : kept)?.id ?? null;
    this.draw();
  }

  /**
   * A move by the user, which ends playing.
   * @param {number} index
   */
  jump(index) {
    this.stop();
    this.goTo(index);
  }

  /** @param {TreeNode} node */
  select(node) {
    this.stop();
    this.step = node.step;
    this.node = node.id;
    this.draw();
  }

  /** @param {TreeNode} node */
  reveal(node) {
    this.edge = node.step;
    this.outline = false;
    this.select(node);
  }

  /** @param {number} by */
  moveSelection(by) {
    const nodes = this.run?.steps[this.step]?.nodes ?? [];
    const next = nodes.at((nodes.findIndex((node) => node.id === this.node) + by) % nodes.length);
    if (next) this.select(next);
  }

  nextFork() {
    const forks = this.run?.steps.flatMap((step, index) => (step.fork ? [index] : [])) ?? [];
    if (forks.length) this.jump(forks.find((index) => index > this.step) ?? forks[0]);
  }

  toggleOutline() {
    this.outline = !this.outline;
    this.draw();
  }

  togglePlay() {
    return this.playing ? this.stop() : this.play();
  }

  /** One step on, from the record or else from the model. */
  async forward() {
    const run = this.run;
    if (this.edge === this.last && this.canGrow) await this.options.more?.();
    if (run === this.run) this.goTo(this.edge + 1);
  }

  async play() {
    if (!this.run || this.playing) return;
    const run = this.run;
    /** @type {NonNullable<Viewer["playing"]>} */
    const turn = {};
    this.playing = turn;
    let coming = null;
    try {
      this.goTo(this.edge === run.last && !this.canGrow ? 0 : this.edge);
      let shownAt = this.edge > 0 || this.canGrow ? -Infinity : performance.now();
      while (true) {
        if (this.edge === run.last && this.canGrow) await (coming ?? this.options.more?.());
        await sleep(shownAt + this.pause - performance.now());
        if (this.playing !== turn || this.edge === run.last) break;
        // Asked for before drawing, so that the model works meanwhile.
        coming = this.edge + 1 === run.last && this.canGrow ? this.options.more?.() : null;
        this.goTo(this.edge + 1);
        shownAt = performance.now();
      }
    } finally {
      if (this.playing === turn) this.stop();
      // A step that was on its way when Stop came is shown, unless the user has moved since.
      if (run === this.run && !this.playing)
        turn.stoppedAt === this.step && !turn.replaying ? this.goTo(run.last) : this.draw();
    }
  }

  stop() {
    if (!this.playing) return;
    Object.assign(this.playing, { stoppedAt: this.step, replaying: this.edge < this.last });
    this.playing = null;
    this.toolbar.update();
    this.options.onChange?.();
  }

  draw() {
    this.toolbar.update();
    this.options.onChange?.();
    if (!this.element.clientWidth) return;
    const { run } = this;
    const step = run?.steps[this.step];
    this.element.classList.toggle("s-is-empty", !step);
    if (!run || !step) {
      this.boxes = [];
      fill(this.empty, this.options.emptyText?.() ?? "This run has no steps yet.");
      for (const part of [this.inspector, this.text, this.textBar]) fill(part);
      return;
    }
    /** @type {(element: HTMLElement, run: Run, view: PlotAttributes) => Box[]} */
    const drawTree = /** @type {never} */ (this.outline ? drawOutline : drawWindow);
    const height = this.treeFrame.clientHeight;
    this.boxes = drawTree(this.tree, run, { edge: this.edge, step: this.step, node: this.node, height });
    drawChart(this.chart, run, this.step);
    this.chart.setAttribute("aria-valuemax", String(run.steps.length));
    this.chart.setAttribute("aria-valuenow", String(this.step + 1));
    const node = run.nodes.get(this.node);
    fill(
      this.inspector,
      run.answer && this.step === run.last && endingPanel(run, run.answer, this.reveal.bind(this)),
      stepPanel(step, this.step, this.select.bind(this), this.options.stepActions?.(this.step)),
      node && nodePanel(run, node, this.options.nodeActions?.(node)),
    );
    this.drawText(run);
  }

  /** @param {Run} run */
  drawText(run) {
    const { budget, max_tokens: length, cap } = run.header.settings;
    const spent = run.steps[this.edge].spent.generated_tokens;
    const answer = this.edge === run.last && run.answer;
    fill(
      this.textBar,
      h("strong", answer ? (answer.cut ? "Answer, cut at T" : "Answer") : "Leading text"),
      h("span.s-muted", "shaded where the meaning was in doubt"),
      h(".s-spacer"),
      h("span.s-spent", `${number(spent)} of ${number(budget * length)} tokens (G·T${cap ? "" : ", not enforced"})`),
      h("meter", { value: spent, max: budget * length, "aria-label": "Tokens spent" }),
    );
    fill(this.text, shadedText(run, run.leadingPath(this.edge), this.step, this.reveal.bind(this)));
    const current = /** @type {HTMLElement} */ (this.text.querySelector(".s-current") ?? this.text.lastChild);
    this.text.scrollTop = current.offsetTop - 22;
  }
}
