// The tree, the chart, the inspector and the text of one run, kept in step with each other.
(() => {
  const { h, fill, button, number } = Semie;

  const SPEEDS = [
    [1600, "slow"],
    [700, "normal"],
    [0, "fast"],
  ];
  const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  class Viewer {
    /**
     * `options.more()` promises to add a step to an unfinished run, `stepActions` and `nodeActions` add buttons to
     * the inspector, `togglePlay` and `stepForward` take over those keys, and `onChange` hears of every move.
     */
    constructor(element, options = {}) {
      Object.assign(this, { element, options, run: null, edge: -1, step: -1, node: null, outline: false });
      Object.assign(this, { playing: null, pause: SPEEDS[1][0], boxes: [] });
      this.tree = h(".s-tree", { role: "img", "aria-label": "Search tree. The up and down keys choose a rollout." });
      this.empty = h(".s-empty");
      this.treeFrame = h(".s-tree-frame", this.tree, this.empty);
      this.toolbar = h(".s-bar.s-toolbar");
      this.inspector = h("aside.s-panel.s-inspector", { "aria-label": "Inspector" });
      this.chart = h(".s-chart", { role: "slider", tabindex: 0, "aria-label": "Step", "aria-valuemin": 1 });
      this.text = h(".s-text", { tabindex: 0 });
      this.textBar = h(".s-bar");
      const key = (mark, words) => h("span", h("b", mark), ` ${words}`);
      const legend = h(
        ".s-legend",
        key("●", "kept"),
        key("○", "merged: same meaning as a kept one"),
        key("×", "pruned: meaning too unlikely"),
        h("span", "letter = meaning, size = weight, [×2] = sampled twice"),
      );
      fill(
        element,
        h(
          ".s-viewer",
          h(".s-panel.s-tree-panel", this.toolbar, this.treeFrame, legend),
          this.inspector,
          h(".s-panel.s-chart-panel", this.chart),
          h(".s-panel.s-text-panel", this.textBar, this.text),
        ),
      );
      this.listen();
      Semie.keepDrawn(this.treeFrame, () => this.draw());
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
      const scrub = (event) => {
        if (!event.buttons || !this.run?.steps.length) return;
        if (event.type === "pointerdown") this.chart.setPointerCapture(event.pointerId);
        const index = Semie.stepAt(this.chart, this.run, event);
        if (index !== this.step) this.jump(index);
      };
      this.chart.addEventListener("pointerdown", scrub);
      this.chart.addEventListener("pointermove", scrub);
      document.addEventListener("keydown", (event) => this.onKey(event));
      this.releaseFocusAfterPointer();
    }

    /** A control that was only clicked should not keep the arrow keys and the space bar from the tree. */
    releaseFocusAfterPointer() {
      let byPointer = false;
      document.addEventListener("pointerdown", () => (byPointer = true), true);
      document.addEventListener("keydown", () => (byPointer = false), true);
      const release = (selector) => () =>
        requestAnimationFrame(() => {
          if (byPointer && this.element.clientWidth && document.activeElement.matches(selector))
            document.activeElement.blur();
        });
      document.addEventListener("click", release("button"), true);
      document.addEventListener("change", release("select"), true);
    }

    onKey(event) {
      const target = event.target;
      const busy =
        target.closest("input, textarea, select, [role=tab], [role=listbox]") ||
        (event.key === " " && target.closest("button, summary, a"));
      if (busy || !this.element.clientWidth || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = {
        ArrowLeft: () => this.jump(this.step - 1),
        ArrowRight: () => (this.step < this.run?.last ? this.jump(this.step + 1) : this.options.stepForward?.()),
        ArrowUp: () => this.moveSelection(-1),
        ArrowDown: () => this.moveSelection(1),
        Home: () => this.jump(0),
        End: () => this.jump(this.run?.last),
        " ": this.options.togglePlay ?? (() => (this.playing ? this.stop() : this.play())),
        f: () => this.nextFork(),
        o: () => this.toggleOutline(),
      }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (!action) return;
      event.preventDefault();
      action();
    }

    /** In the outline any click finds the nearest node. Among labels, it must hit one. */
    nodeAt(event) {
      const frame = this.tree.getBoundingClientRect();
      const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
      const distance = (box) =>
        Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
      const nearest = this.boxes.reduce((best, box) => (!best || distance(box) < distance(best) ? box : best), null);
      return nearest && (this.outline || distance(nearest) < 4) ? nearest.node : null;
    }

    show(run, step = run?.last ?? -1) {
      this.stop();
      this.run = run;
      this.outline = false;
      this.goTo(step);
    }

    goTo(index) {
      this.edge = this.step = this.run ? Math.min(Math.max(0, index), this.run.last) : -1;
      const leader = this.run?.leadingPath(this.step).at(-1);
      const kept = this.run?.steps[this.step]?.nodes.find((node) => node.fate === "kept");
      this.node = (leader?.step === this.step ? leader : kept)?.id ?? null;
      this.draw();
    }

    /** A move by the user, which ends playing. */
    jump(index) {
      this.stop();
      this.goTo(index);
    }

    select(node) {
      this.stop();
      Object.assign(this, { step: node.step, node: node.id });
      this.draw();
    }

    reveal(node) {
      Object.assign(this, { edge: node.step, outline: false });
      this.select(node);
    }

    moveSelection(by) {
      const nodes = this.run?.steps[this.step]?.nodes;
      if (nodes) this.select(nodes.at((nodes.findIndex((node) => node.id === this.node) + by) % nodes.length));
    }

    nextFork() {
      const forks = this.run?.steps.flatMap((step, index) => (step.fork ? [index] : [])) ?? [];
      if (forks.length) this.jump(forks.find((index) => index > this.step) ?? forks[0]);
    }

    toggleOutline() {
      this.outline = !this.outline;
      this.draw();
    }

    get canGrow() {
      return Boolean(this.options.more && this.run && !this.run.answer);
    }

    /** One step on, from the record or else from the model. */
    async forward() {
      const run = this.run;
      if (this.edge === run.last && this.canGrow) await this.options.more();
      if (run === this.run) this.goTo(this.edge + 1);
    }

    async play() {
      if (!this.run || this.playing) return;
      const run = this.run;
      const turn = (this.playing = {});
      let coming = null;
      try {
        this.goTo(this.edge === run.last && !this.canGrow ? 0 : this.edge);
        for (
          let shownAt = this.edge > 0 || this.canGrow ? -Infinity : performance.now();
          ;
          shownAt = performance.now()
        ) {
          if (this.edge === run.last && this.canGrow) await (coming ?? this.options.more());
          await sleep(shownAt + this.pause - performance.now());
          if (this.playing !== turn || this.edge === run.last) break;
          // Asked for before drawing, so that the model works meanwhile.
          coming = this.edge + 1 === run.last && this.canGrow ? this.options.more() : null;
          this.goTo(this.edge + 1);
        }
      } finally {
        if (this.playing === turn) this.stop();
        // A step that was on its way when Stop came is shown, unless the user has moved since.
        if (run === this.run && !this.playing)
          turn.stoppedAt === this.step && !turn.replaying ? this.goTo(run.last) : this.draw();
      }
    }

    stop() {
      if (this.playing) Object.assign(this.playing, { stoppedAt: this.step, replaying: this.edge < this.run.last });
      this.playing = null;
      this.options.onChange?.();
    }

    draw() {
      if (!this.element.clientWidth) return;
      const { run } = this;
      const step = run?.steps[this.step];
      this.element.classList.toggle("s-is-empty", !step);
      this.drawToolbar();
      this.options.onChange?.();
      if (!step) {
        this.boxes = [];
        fill(this.empty, this.options.emptyText?.() ?? "This run has no steps yet.");
        return [this.inspector, this.text, this.textBar].forEach((part) => fill(part));
      }
      const view = { edge: this.edge, step: this.step, node: this.node, height: this.treeFrame.clientHeight };
      this.boxes = (this.outline ? Semie.drawOutline : Semie.drawWindow)(this.tree, run, view);
      Semie.drawChart(this.chart, run, this.step);
      this.chart.setAttribute("aria-valuemax", run.steps.length);
      this.chart.setAttribute("aria-valuenow", this.step + 1);
      const node = run.nodes.get(this.node);
      fill(
        this.inspector,
        Semie.stepPanel(step, this.step, (chosen) => this.select(chosen), this.options.stepActions?.(this.step)),
        Semie.nodePanel(run, node, this.options.nodeActions?.(node)),
      );
      this.drawText();
    }

    drawToolbar() {
      const steps = this.run?.steps ?? [];
      const disabled = !steps.length;
      const save = (figure, name) =>
        ["svg", "png"].map((format) =>
          button(
            `${name} as ${format.toUpperCase()}`,
            () => Semie.saveFigure(figure, `semie-${name.toLowerCase()}`, format),
            { disabled },
          ),
        );
      const wasOpen = this.toolbar.querySelector("details")?.open;
      // Rebuilding under an open list would close it.
      this.speed ??= Semie.choice("Speed", SPEEDS, this.pause, (value) => (this.pause = Number(value)));
      this.position ??= h("span.s-position");
      this.position.textContent = disabled ? "No steps" : `Step ${this.step + 1} of ${steps.length}`;
      const state = JSON.stringify([disabled, this.outline, Boolean(this.playing)]);
      if (state === this.toolbarState) return;
      this.toolbarState = state;
      fill(
        this.toolbar,
        !this.options.togglePlay &&
          button(this.playing ? "Stop" : "Play", () => (this.playing ? this.stop() : this.play()), {
            disabled,
            "data-key": "play",
          }),
        button("◀", () => this.jump(this.step - 1), {
          disabled,
          "aria-label": "Earlier step",
          title: "Earlier step (←)",
        }),
        this.position,
        button("▶", () => this.jump(this.step + 1), { disabled, "aria-label": "Later step", title: "Later step (→)" }),
        button("Next fork", () => this.nextFork(), { disabled, title: "The next step that adds a branch (F)" }),
        button("Whole run", () => this.toggleOutline(), {
          disabled,
          "aria-pressed": String(this.outline),
          title: "All steps at once (O)",
        }),
        h(".s-spacer"),
        this.speed,
        h(
          "details.s-menu",
          { open: wasOpen },
          h("summary.s-button", "Save"),
          h(
            ".s-menu-items",
            { onclick: (event) => (event.currentTarget.parentNode.open = false) },
            this.options.saveActions?.(disabled),
            save(this.tree, "Tree"),
            save(this.chart, "Chart"),
          ),
        ),
      );
    }

    drawText() {
      const { run } = this;
      const { budget, max_tokens: length, cap } = run.header.settings;
      const spent = run.steps[this.edge].spent.generated_tokens;
      const isAnswer = this.edge === run.last && run.answer;
      fill(
        this.textBar,
        h("strong", isAnswer ? (run.answer.cut ? "Answer, cut at T" : "Answer") : "Leading text"),
        h("span.s-muted", "shaded where the meaning was in doubt"),
        h(".s-spacer"),
        h("span.s-spent", `${number(spent)} of ${number(budget * length)} tokens (G·T${cap ? "" : ", not enforced"})`),
        h("meter", { value: spent, max: budget * length, "aria-label": "Tokens spent" }),
      );
      fill(
        this.text,
        Semie.shadedText(run, run.leadingPath(this.edge), this.step, (node) => this.reveal(node)),
      );
      this.text.scrollTop = (this.text.querySelector(".s-current") ?? this.text.lastChild).offsetTop - 22;
    }
  }

  /** An exported page: the run and its branches, with no server behind them. */
  function standalone(element, wholes) {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    const followTheme = () => document.body.classList.toggle("dark", dark.matches);
    dark.addEventListener("change", followTheme);
    followTheme();
    const runs = wholes.map((whole) => new Semie.Run(whole));
    const { prompt, label, model, settings } = runs[0].header;
    const names = runs.map((run, index) => [
      index,
      index ? `Branch ${index}: ${run.header.origin?.description}` : "Original",
    ]);
    const body = h("div");
    fill(
      element,
      h("p.s-prompt", prompt),
      h(
        ".s-bar",
        h("span.s-muted", `${label} · ${model} · seed ${settings.seed}`),
        runs.length > 1 && Semie.choice("Run", names, 0, (index) => viewer.show(runs[index])),
      ),
      body,
    );
    const viewer = (Semie.viewer = new Viewer(body));
    viewer.show(runs[0]);
  }

  Object.assign(Semie, { Viewer, standalone });
})();
