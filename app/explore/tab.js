// The Explore tab: Step, Play, Stop and Reset around the one viewer.
import { button, choice, download, fill, h, link } from "../../semie/view/static/dom.js";
import { Viewer } from "../../semie/view/static/viewer.js";
import { attempt, once, Refusal, reporting } from "../shell/errors.js";
import { draft, fileButton, onEnter, setDraft } from "../shell/fields.js";
import { openCase, openRun, whenShown } from "../shell/navigation.js";
import { adopt, adoptBranch, adoptFamily, familyOf, load } from "../shell/runs.js";
import { ask, form, warmUp } from "../shell/server.js";
import { chosenSettings, seedAndLength, settingsParts } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { aboutRun } from "./about.js";

/** @import { HeldRun } from "../shell/runs.js" */

// Each forks, and ends soon on a CPU.
const EXAMPLES = {
  "a word problem": "Leo has 4 bags of 5 marbles and loses 3. How many does he have now?",
  "an ambiguous word": "What is a crane? Answer in one sentence.",
  "a made-up fact": "Who founded the town of Vellmarsh? Answer in one sentence.",
};

/** @type {HeldRun | null} */
let shown = null;
/** @type {Recording[]} */
let recordings = [];
/** @type {object | null} the request for a new run; Stop or another run makes it void */
let starting = null;
let loading = false;

const [picker, next, about, body] = [h("span"), h("span.s-muted.s-next"), h(".s-stack"), h("div")];
const prompt = draft("prompt", "textarea.s-line", {
  id: "prompt",
  rows: 1,
  "aria-label": "Prompt",
  placeholder: "Type your own question, then press Step or Play",
});
const settings = settingsParts({
  details: (chosen) => [form.decoders[chosen.decoder]?.label, ...seedAndLength(chosen)],
  shown: () => shown?.header,
});

const fingerprint = () => JSON.stringify([prompt.value, Object.entries(chosenSettings()).sort()]);
const startsAnew = () => !shown || fingerprint() !== view.get("form on show");
const busy = () => Boolean(starting || viewer.playing);

const step = attempt(async () => {
  viewer.stop();
  if (!startsAnew() || (await start())) await viewer.forward();
});
const play = attempt(async (anew = startsAnew()) => {
  if (!anew || (await start())) await viewer.play();
});
const buttons = {
  step: button("Step", () => step(), { id: "explore-step" }),
  play: button("Play", () => play(), { id: "explore-play", class: "s-button s-primary" }),
  stop: button("Stop", stop, { id: "explore-stop" }),
  reset: button("Reset", () => view.set("explore", null), { id: "explore-reset", title: "Your work keeps the run" }),
};

const continueFrom = once(async (/** @type {HeldRun} */ run, /** @type {number} */ node) => {
  const branch = adoptBranch(await ask("explore.continue_from", { run: run.id, node }), run.about);
  view.set("explore", { run: branch.id, play: true });
});

const save = once(async (/** @type {"explore.save" | "explore.export"} */ action, /** @type {string} */ name) => {
  if (!shown) return;
  const family = familyOf(shown.about).map((member) => member.id);
  const asPage = action === "explore.export";
  const place = asPage && { member: family.indexOf(shown.id), step: viewer.step };
  download(name, await ask(action, { family, ...place }), asPage ? "text/html" : "application/json");
});

export const viewer = new Viewer(body, {
  more: async () => shown?.grow(),
  togglePlay: () => (busy() ? stop() : play()),
  stepForward: () => viewer.canGrow && attempt(() => viewer.forward())(),
  onChange: noteMove,
  emptyText: () => (busy() ? "Working on the first step…" : "Press Step for one step, or Play for the whole run."),
  stepActions: (index) => button("Why these clusters?", () => shown && openCase({ subject: shown.id, index })),
  nodeActions: (node) =>
    !node.finished &&
    button("Continue from here", () => shown && continueFrom(shown, node.id), {
      title: `Decodes a new branch with ${shown?.header.model}`,
    }),
  saveActions: [
    button("Run as JSON", () => save("explore.save", "semie-trace.json")),
    button("Run as a web page", () => save("explore.export", "semie-run.html")),
  ],
});

/** @param {HTMLElement} element */
export async function mount(element) {
  const tryExample = (/** @type {string} */ text) => {
    setDraft("prompt", text);
    play(true);
  };
  const examples = Object.entries(EXAMPLES).map(([name, text]) =>
    button(name, (event) => event.detail < 2 && tryExample(text), { title: text }),
  );
  const open = fileButton("Open a saved run", async (file) => {
    const run = adoptFamily(await ask("explore.open_file", { file }), { source: "opened", title: file.name });
    view.set("explore", { run: run.id });
  });
  settings.toggle.id = "explore-settings";
  fill(
    element,
    h(
      ".s-stack",
      h(".s-bar.s-controls", prompt, Object.values(buttons), settings.toggle),
      settings.place,
      h(".s-bar", picker, h("span.s-muted", "or run live:"), examples, open, h(".s-spacer"), next),
      about,
      body,
    ),
  );
  onEnter(prompt, () => play(startsAnew() || hasOtherPrompt()));
  view.watch("explore", follow);
  view.watch("draft prompt", drawControls);
  view.watch("settings", drawControls);
  work.watch(() => (shown && isRemoved(shown.about) ? view.set("explore", null) : drawAbout()));
  whenShown(element, () => viewer.draw()); // a race or the debugger may have added to the run
  addEventListener("hashchange", () => attempt(followLink)(openRun));
  drawControls();

  await reporting(async () => {
    recordings = await ask("explore.recordings");
    drawAbout();
    // A link wins, then whatever the visitor has opened or started, then the first recording.
    if (followLink((place) => view.set("explore", place))) return;
    if (view.get("explore") === undefined && !starting) {
      view.set("explore", { run: recordings[0].id });
      view.set("form on show", JSON.stringify(["", Object.entries({ model: form.model })]));
    }
  })();
  await follow();
  await warmUp();
}

const isRemoved = (/** @type {RunWork} */ run) => run.source !== "recorded" && !work.find(run.id);
const hasOtherPrompt = () => Boolean(prompt.value.trim()) && prompt.value !== shown?.header.prompt;

/** @param {(place: {run: string, step?: number}) => void} go */
function followLink(go) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const name = asked.get("run");
  if (name == null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  const recording = recordings.find((each) => each.name === name);
  if (!recording) throw new Refusal(`There is no recorded run named ${name.slice(0, 60)}.`);
  const number = Number.parseInt(asked.get("step") ?? "", 10);
  go({ run: recording.id, step: number ? number - 1 : undefined });
  return true;
}

/** Brings on screen what the store says. */
const follow = reporting(async () => {
  const wanted = view.get("explore");
  if (wanted === undefined || (wanted && wanted.run === shown?.id && isWhereViewerIs(wanted))) return;
  if (wanted?.run !== view.get("run on show")) {
    view.set("run on show", wanted?.run ?? null);
    view.set("form on show", fingerprint());
    starting = null;
  }
  loading = true;
  viewer.stop();
  try {
    const run = (wanted && (await load(wanted.run))) ?? null;
    if (view.get("explore") !== wanted) return;
    shown = run;
    const own = recordings.find((recording) => recording.id === run?.id)?.step;
    viewer.show(run, wanted?.step ?? (own ? own - 1 : undefined));
    const node = wanted?.node != null && run?.nodes.get(wanted.node);
    if (node) viewer.select(node);
  } finally {
    if (view.get("explore") === wanted) loading = false;
    drawAbout();
    noteMove();
  }
  if (wanted?.play && viewer.canGrow) await viewer.play();
});

/** @param {NonNullable<View["explore"]>} place */
const isWhereViewerIs = (place) => !loading && place.step === viewer.step && place.node == null && !place.play;

function noteMove() {
  if (shown && !loading) view.set("explore", { run: shown.id, step: viewer.step });
  drawControls();
}

/** Starts a run on the visitor's prompt, or else on that of the run on show. False if Stop or another run came first. */
async function start() {
  if (starting) return false;
  const [mine, asked] = [{}, fingerprint()];
  viewer.stop();
  starting = mine;
  viewer.draw();
  try {
    const values = { ...chosenSettings(), prompt: prompt.value || shown?.header.prompt };
    const whole = await ask("explore.start", { form: values });
    if (starting !== mine) return false;
    shown = adopt(whole, { source: "live" });
    loading = false;
    view.set("run on show", shown.id);
    view.set("form on show", asked);
    viewer.show(shown);
    drawAbout();
    return true;
  } finally {
    if (starting === mine) starting = null;
    viewer.draw();
  }
}

function stop() {
  starting = null;
  viewer.stop();
  viewer.draw();
}

function drawControls() {
  buttons.step.disabled = Boolean(starting);
  buttons.play.disabled = busy();
  buttons.stop.disabled = !busy();
  const state = startsAnew() ? "new" : hasOtherPrompt() ? "other" : "same";
  if (next.dataset.state === state) return;
  next.dataset.state = state;
  const words = {
    new: h("b", "Step or Play starts a new run"),
    other: link("Run your prompt", () => play(true)),
    same: "Your settings",
  };
  fill(next, words[state], ": ", settings.summary);
}

function drawAbout() {
  const recording = recordings.find((each) => each.id === shown?.id);
  const options = [["", "Choose…"], ...recordings.map(({ name, title }) => [name, title])];
  const choose = (/** @type {string} */ name) => {
    const chosen = recordings.find((each) => each.name === name);
    if (chosen) view.set("explore", { run: chosen.id });
  };
  fill(picker, choice("Recorded runs", options, recording?.name ?? "", choose));
  fill(about, shown && aboutRun(shown.about, recording, () => viewer.step));
}
