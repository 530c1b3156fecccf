// The helper that keeps panels in step with the store, on requests that each test answers by hand.
import "./window.js";
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { setTimeout as rest } from "node:timers/promises";
import { errorBar, Refusal, showError } from "../../app/shell/errors.js";
import { Panel } from "../../app/shell/panel.js";
import { view } from "../../app/shell/store.js";

/** A panel that asks about one value of the store. `asked` lists its requests, and `drawn` the replies on show. */
class Probe {
  asked = [];
  drawn = [];
  #key = `draft ${crypto.randomUUID()}`; // a panel never ends, so each one follows a value of its own
  #requests = [];

  constructor(options = {}) {
    const draw = () => this.panel.args && this.drawn.push(this.panel.reply);
    this.panel = new Panel({ wants: () => this.value, load: this.load, draw, ...options });
  }

  load = (args) => {
    this.asked.push(args);
    return new Promise((resolve, reject) => this.#requests.push({ resolve, reject }));
  };

  get value() {
    return view.get(this.#key);
  }

  async set(value) {
    view.set(this.#key, value);
    await rest();
  }

  async answer(place) {
    this.#requests[place].resolve(`reply to ${this.asked[place]}`);
    await rest();
  }

  async refuse(place) {
    this.#requests[place].reject(new Refusal(`no ${this.asked[place]}`));
    await rest();
  }
}

async function changeAnotherValue() {
  view.set("draft other", crypto.randomUUID());
  await rest();
}

const shownError = () => errorBar.children[0]?.textContent ?? "";

beforeEach(() => showError(""));

test("late replies and refusals are dropped, and equal arguments ask once", async () => {
  const probe = new Probe();
  for (const value of ["a", "b", "c"]) await probe.set(value);
  await probe.answer(2);
  await probe.answer(0);
  await probe.refuse(1);
  await changeAnotherValue();
  assert.deepEqual(probe.asked, ["a", "b", "c"]);
  assert.deepEqual(probe.drawn, ["reply to c"]);
  assert.equal(shownError(), "");
});

test("edits go in order, and a refused one changes nothing", async () => {
  const probe = new Probe();
  await probe.set("a");
  await probe.answer(0);
  for (const letter of "bcd")
    probe.panel.edit(
      () => probe.value + letter,
      (args) => probe.set(args),
    );
  await rest();
  await probe.answer(1);
  await probe.refuse(2);
  await probe.answer(3);
  assert.deepEqual(probe.asked, ["a", "ab", "abc", "abd"]);
  assert.equal(probe.value, "abd");
  assert.deepEqual(probe.drawn, ["reply to a", "reply to ab", "reply to ab", "reply to abd"]);
  assert.equal(shownError(), "no abc");
});

test("a child waits for its parent, and a refusal leaves no old reply", async () => {
  const probe = new Probe();
  const parent = probe.panel;
  const child = new Panel({ parent, wants: () => parent.reply && "child", load: probe.load });
  await probe.set("a");
  await probe.answer(0);
  await probe.answer(1);
  await probe.set("b");
  await probe.refuse(2);
  assert.deepEqual(probe.asked, ["a", "child", "b"]);
  assert.deepEqual([parent.reply, child.reply], [null, null]);
  assert.equal(shownError(), "no b");
});

test("a job that advances starts no second request, and its end is not missed", async () => {
  const job = { id: "job", done: 0, total: 3 };
  const probe = new Probe({ job: () => job });
  await probe.set("a");
  for (job.done of [1, 2, 3]) await changeAnotherValue();
  assert.equal(probe.asked.length, 1);
  await probe.answer(0);
  await probe.answer(1);
  assert.deepEqual([probe.asked.length, probe.drawn.length], [2, 2]);
});
