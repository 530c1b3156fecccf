// The browser's copy of a run. It grows by the frames that the server sends.

export class Run {
  /** @type {Frame[]} */
  steps = [];
  /** @type {Map<number | null, TreeNode>} */
  nodes = new Map();
  /** @type {NewFrames["answer"]} */
  answer = null;
  /** @type {Draft[]} the next step's samples, as far as the model has written them */
  drafts = [];

  /** @param {AllFrames} whole */
  constructor(whole) {
    this.header = whole.header;
    this.add(whole);
  }

  /**
   * Adds frames from the server. Frames that are already here are replaced, so replies may overlap and come in any
   * order.
   * @param {NewFrames} news
   */
  add({ first, steps, answer }) {
    for (const [offset, step] of steps.entries()) {
      for (const node of step.nodes) this.nodes.set(node.id, node);
      this.steps[first + offset] = step;
    }
    this.answer = answer ?? this.answer;
    if (steps.length) this.drafts = [];
  }

  get last() {
    return this.steps.length - 1;
  }

  get spent() {
    return this.steps.at(-1)?.spent ?? { generated_tokens: 0, computed_tokens: 0, judge_pairs: 0, seconds: 0 };
  }

  /**
   * Returns the nodes on the path from the prompt to this node.
   * @param {number | null} id
   */
  path(id) {
    const nodes = [];
    for (let node = this.nodes.get(id); node; node = this.nodes.get(node.parent)) nodes.push(node);
    return nodes.reverse();
  }

  /**
   * Returns the path to the leading node after a step. After the last step of a finished run, that is the path to its
   * answer.
   */
  leadingPath(index = this.last) {
    return index < 0 ? [] : this.path(index === this.last && this.answer ? this.answer.node : this.steps[index].leader);
  }
}
