// The browser's copy of a run. It grows by the frames that the server sends.
(() => {
  class Run {
    constructor(whole) {
      this.header = whole.header;
      this.steps = [];
      this.nodes = new Map();
      this.add(whole);
    }

    add({ first, steps, answer }) {
      for (const step of steps.slice(this.steps.length - first)) {
        for (const node of step.nodes) this.nodes.set(node.id, Object.assign(node, { step: this.steps.length }));
        this.steps.push(step);
      }
      this.answer = answer;
    }

    get last() {
      return this.steps.length - 1;
    }

    /** The nodes from the prompt to this one. */
    path(id) {
      const nodes = [];
      for (let node = this.nodes.get(id); node; node = this.nodes.get(node.parent)) nodes.push(node);
      return nodes.reverse();
    }

    /** The path that leads after a step, which at the end is the answer's. */
    leadingPath(index = this.last) {
      return index < 0
        ? []
        : this.path(index === this.last && this.answer ? this.answer.node : this.steps[index].leader);
    }
  }

  Semie.Run = Run;
})();
