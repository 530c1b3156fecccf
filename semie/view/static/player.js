// Playing a run: beat by beat and step by step, from the record or else from the model.
import { BEATS, hasBeats } from "./story.js";
import { NORMAL_PAUSE } from "./toolbar.js";

/** @import { Run } from "./run.js" */

/** A beat's length, as a multiple of the pause between steps. It is longer for sentences, which take longer to read. */
const BEAT = { sentence: 1.3, tokens: 0.5 };

/** The time between two requests for the samples that the model is writing. */
const DRAFTS_MS = 200;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Player {
  /** @type {{stoppedAt?: number, replaying?: boolean} | null} */
  playing = null;
  /** @type {Run | null} the run whose next step the model is writing */
  awaited = null;
  pause = NORMAL_PAUSE;
  /** @type {number | null} the step whose samples were shown as they were written */
  watched = null;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  get beatLength() {
    const { viewer } = this;
    return this.pause * (viewer.run?.header.settings.unit === "sentence" ? BEAT.sentence : BEAT.tokens);
  }

  /**
   * Shows a step beat by beat. It gives up if the viewer moves elsewhere meanwhile.
   * @param {number} index
   */
  async perform(index) {
    const { viewer } = this;
    const step = viewer.run?.steps[index];
    const slowly = this.pause > 0 && hasBeats(step) && step?.nodes.length !== 1;
    viewer.tour.close();
    // The first beat is skipped if the visitor has just watched this step's samples being written.
    const beats = [...(this.watched === index ? [] : [BEATS.sample]), BEATS.merge, BEATS.measure];
    this.watched = null;
    for (const beat of slowly ? beats : []) {
      viewer.goTo(index, beat, { moving: true });
      const moves = viewer.moves;
      await sleep(this.beatLength);
      if (moves !== viewer.moves) return;
    }
    viewer.goTo(index, BEATS.branch, { moving: slowly });
  }

  /**
   * Waits for the run's next step, and meanwhile shows that the model is at work.
   * @param {Promise<unknown> | null} [coming] that step, if it has been asked for
   */
  async waitFor(coming) {
    const { viewer } = this;
    this.awaited = viewer.run;
    const tell = () => (viewer.last < 0 ? viewer.draw() : [viewer.toolbar.update(), viewer.options.onChange?.()]);
    tell();
    const arriving = coming ?? viewer.options.more?.();
    const waiting = { over: false };
    this.showDrafts(waiting);
    try {
      await arriving;
    } finally {
      waiting.over = true;
      this.awaited = null;
      tell();
    }
  }

  /**
   * Shows the samples of the awaited step as they grow.
   * @param {{over: boolean}} waiting
   */
  async showDrafts(waiting) {
    const { viewer } = this;
    const [run, steps] = [viewer.run, viewer.last + 1];
    while (run && viewer.options.drafts) {
      await sleep(DRAFTS_MS);
      const drafts = waiting.over ? [] : await viewer.options.drafts().catch(() => []);
      if (waiting.over || run !== viewer.run || run.steps.length !== steps) return;
      if (JSON.stringify(drafts) === JSON.stringify(run.drafts)) continue;
      [run.drafts, this.watched] = [drafts, steps];
      viewer.draw();
    }
  }

  /** Plays the next step, after asking the model for it if the run does not have it yet. */
  async forward() {
    const { viewer } = this;
    const run = viewer.run;
    if (viewer.edge === viewer.last && viewer.canGrow) await this.waitFor();
    if (run === viewer.run) await this.perform(viewer.edge + 1);
  }

  async play() {
    const { viewer } = this;
    if (!viewer.run || this.playing) return;
    const run = viewer.run;
    /** @type {NonNullable<Player["playing"]>} */
    const turn = {};
    this.playing = turn;
    viewer.tour.close();
    let coming = null;
    try {
      const again = viewer.edge === run.last && !viewer.canGrow;
      again ? await this.perform(0) : viewer.goTo(viewer.edge);
      let shownAt = again ? performance.now() : -Infinity;
      while (true) {
        if (viewer.edge === run.last && (coming || (viewer.canGrow && this.playing === turn)))
          await this.waitFor(coming);
        if (viewer.edge < run.last) await sleep(shownAt + Math.max(this.pause, this.beatLength) - performance.now());
        if (this.playing !== turn || viewer.edge === run.last) break;
        // The next step is asked for before this one is drawn, so that the model works meanwhile. A failure is reported
        // where it is awaited.
        coming = viewer.edge + 1 === run.last && viewer.canGrow ? viewer.options.more?.() : null;
        coming?.catch(() => {});
        await this.perform(viewer.edge + 1);
        shownAt = performance.now();
      }
    } finally {
      if (this.playing === turn) this.stop();
      // A step that was on its way when Stop came is shown, unless the user has moved since.
      if (
        run === viewer.run &&
        !this.playing &&
        turn.stoppedAt === viewer.step &&
        !turn.replaying &&
        viewer.edge < run.last
      )
        viewer.goTo(run.last);
      else if (viewer.edge < 0) viewer.draw();
    }
  }

  stop() {
    const { viewer } = this;
    if (!this.playing) return;
    Object.assign(this.playing, { stoppedAt: viewer.step, replaying: viewer.edge < viewer.last });
    this.playing = null;
    viewer.toolbar.update();
    viewer.options.onChange?.();
  }
}
