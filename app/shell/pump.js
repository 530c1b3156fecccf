// Long work is a loop of turns at the server. Stop ends the loop, and interrupts a turn that is slow to end.
import { button, fill, h } from "../../semie/view/static/dom.js";
import { once, Stopped } from "./errors.js";
import { interrupt } from "./server.js";

export class Pump {
  /** @type {"idle" | "running" | "stopping"} */
  state = "idle";
  /** @type {Promise<void>} */
  #ended = Promise.resolve();

  /**
   * @param {keyof Replies} action the request that each turn makes
   * @param {() => unknown} onChange
   */
  constructor(action, onChange) {
    this.action = action;
    this.onChange = onChange;
  }

  get busy() {
    return this.state !== "idle";
  }

  /**
   * Repeats `turn` until it returns false. Earlier work is stopped first, so that two loops never run at once.
   * @param {() => Promise<boolean>} turn
   */
  async run(turn) {
    while (this.busy) await this.stop();
    this.#set("running");
    const loop = (async () => {
      try {
        while (this.state === "running" && (await turn()));
      } catch (error) {
        if (!(error instanceof Stopped)) throw error;
      }
    })().finally(() => this.#set("idle"));
    this.#ended = loop.catch(() => {});
    await loop;
  }

  /** The promise waits for the turn that is under way. */
  stop() {
    if (this.busy) {
      this.#set("stopping");
      interrupt(this.action);
    }
    return this.#ended;
  }

  /** @param {Pump["state"]} state */
  #set(state) {
    this.state = state;
    this.onChange();
  }
}

/** @param {number | null} [seconds] absent for work whose length cannot be foreseen */
function timeLeft(seconds) {
  if (seconds === undefined) return "running";
  if (seconds === null) return "measuring the time left";
  return `about ${seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`} left`;
}

/**
 * A bar with one button that stays in place, to stop the pump or to `resume`.
 * @param {Pump} pump
 * @param {() => unknown} resume
 */
export function progressBar(pump, resume) {
  const [bar, text, goOn] = [h("progress"), h("span", { role: "status" }), once(resume)];
  const toggle = button("Stop", (event) => event.detail < 2 && (pump.busy ? pump.stop() : goOn()));
  const element = h(".s-bar.s-panel.s-progress", { hidden: true }, bar, text, h(".s-spacer"), toggle);

  /** @type {(standing: {done: number, total: number, secondsLeft?: number | null}, unit: string, about: string) => void} */
  function update({ done, total, secondsLeft }, unit, about) {
    const states = { running: timeLeft(secondsLeft), stopping: "stopping…", idle: "stopped" };
    Object.assign(bar, { max: total, value: done });
    const state = done === total ? "finished" : states[pump.state];
    fill(text, `${done} of ${total} ${unit}, ${state} `, h("span.s-muted", `· ${about}`));
    fill(toggle, pump.busy ? "Stop" : "Resume");
    Object.assign(toggle, { hidden: done === total, disabled: pump.state === "stopping" });
    element.hidden = false;
  }
  return { element, update };
}
