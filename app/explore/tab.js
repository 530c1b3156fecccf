// The Explore tab: Step, Play, Stop and Reset around the one viewer.
import { chatOf, questionKey } from "../../semie/view/static/chat.js";
import { button, download, fill, h, link, menu, select } from "../../semie/view/static/dom.js";
import { suitsTour } from "../../semie/view/static/tour.js";
import { Viewer } from "../../semie/view/static/viewer.js";
import { earlierTurns, question } from "../shell/chat.js";
import { attempt, once, Refusal, reporting } from "../shell/errors.js";
import { draft, fileButton, onEnter, setDraft } from "../shell/fields.js";
import { copyLink, takeLink } from "../shell/links.js";
import { openCase, openRun, showTab, whenShown } from "../shell/navigation.js";
import { adopt, adoptBranch, adoptFamily, familyOf, knownRuns, load, stopSteps } from "../shell/runs.js";
import { ask, form, warmUp } from "../shell/server.js";
import { allSettings, chooseSteps, chosenSettings, seedAndLength, settingsParts } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { site } from "../site/replies.js";
import { outcomeCards, recordingNote, sourceTag } from "./about.js";
import { kindOfSteps, stepsSwitch } from "./steps.js";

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

const [picker, next, family, body] = [h("span.s-picker"), h("p.s-muted.s-next"), h(".s-family"), h("div")];
const [tag, note] = [h("span"), h("span.s-recording-note")];
const stepLink = copyLink("Link to this step", () => ({
  run: recordingOnShow()?.name ?? "",
  step: String(viewer.step + 1),
}));
const prompt = draft("prompt", "textarea.s-line", {
  id: "prompt",
  rows: 1,
  "aria-label": "Prompt",
  placeholder: site ? "Your own question needs the running app" : "Or ask your own question",
});
const settings = settingsParts({
  details: (chosen) => [form.decoders[chosen.decoder]?.label, ...seedAndLength(chosen)],
  shown: () => shown,
  prompt: "prompt",
});

const fingerprint = () => JSON.stringify([prompt.value, Object.entries(chosenSettings()).sort(), ...earlierTurns()]);
const startsAnew = () => !shown || (!site && fingerprint() !== view.get("form on show"));
const recordingOnShow = () => recordings.find((each) => each.id === shown?.id);
const busy = () => Boolean(starting || viewer.player.playing);

const step = attempt(async () => {
  viewer.player.stop();
  if (!startsAnew() || (await start())) await viewer.player.forward();
});
const play = attempt(async (anew = startsAnew()) => {
  if (!anew || (await start())) await viewer.player.play();
});
const togglePlay = () => (busy() ? stop() : play());
const buttons = {
  play: button("Play", (event) => event.detail < 2 && togglePlay(), {
    id: "explore-play",
    class: "s-button s-primary",
  }),
  step: button("Step", () => step(), { id: "explore-step" }),
};

/** The same prompt with the other kind of step: recorded or run before if it has been, and else run now. */
const switchSteps = attempt(async (/** @type {string} */ decoder) => {
  if (shown && kindOfSteps(shown.header.settings) === decoder) return;
  const undo = chooseSteps(decoder);
  if (!shown) return;
  const [{ header }, recording] = [shown, recordingOnShow()];
  const twin = recording && recordings.find((each) => each.name === recording.twin || each.twin === recording.name);
  const isOtherSide = (/** @type {RunWork} */ { root, parent, header: other }) =>
    !root &&
    !parent &&
    kindOfSteps(other.settings) === decoder &&
    [questionKey(other), other.model, other.settings.seed].join() ===
      [questionKey(header), header.model, header.settings.seed].join();
  const known = twin || knownRuns().findLast(isOtherSide);
  if (known) return view.set("explore", { run: known.id });
  const started = await start({ prompt: header.prompt, ...chatOf(header) }).catch((error) => {
    undo(); // so that Play still replays the run on show
    throw error;
  });
  if (started) await viewer.player.play();
});
const steps = stepsSwitch(switchSteps);

/** On the run on show, or on the first recording if that one has no merge, fork and ending to point at. */
const startTour = attempt(async () => {
  if (!body.clientWidth) showTab("explore");
  if (!suitsTour(viewer.run) && recordings.length) {
    view.set("explore", { run: recordings[0].id });
    await follow();
  }
  viewer.tour.start();
});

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
  togglePlay,
  startTour,
  tag,
  note,
  controls: steps.element,
  stepForward: () => viewer.canGrow && attempt(() => viewer.player.forward())(),
  onChange: noteMove,
  emptyText: () => (busy() ? "Working on the first step…" : "Press Step for one step, or Play for the whole run."),
  stepActions: (index, node) => [
    link("Why these clusters?", () => shown && openCase({ subject: shown.id, index })),
    node &&
      !node.finished &&
      live(
        link("Continue from here", () => shown && continueFrom(shown, node.id), {
          title: `Decodes a new branch from the chosen card with ${shown?.header.model}`,
        }),
      ),
  ],
  tools: stepLink.element,
  saveActions: [
    button("Run as JSON", () => save("explore.save", "semie-trace.json")),
    live(button("Run as a web page", () => save("explore.export", "semie-run.html"))),
  ],
});

/** @param {HTMLElement} element */
export async function mount(element) {
  const tryExample = (/** @type {string} */ text) => {
    setDraft("prompt", text);
    play(true);
  };
  const examples = Object.entries(EXAMPLES).map(([name, text]) =>
    button(`Run ${name}`, (event) => event.detail < 2 && tryExample(text), { title: text }),
  );
  const openFile = async (/** @type {Upload} */ file) => {
    const run = adoptFamily(await ask("explore.open_file", { file }), { source: "opened", title: file.name });
    view.set("explore", { run: run.id });
  };
  const open = fileButton("Open a saved run", openFile, { packsLarge: true });
  settings.toggle.id = "explore-settings";
  const reset = button("Reset", () => view.set("explore", null), {
    id: "explore-reset",
    title: "Your work keeps the run",
  });
  const more = menu("More", [examples, open, reset]);
  more.id = "explore-more";
  viewer.detailed = view.get("details") ?? false;
  fill(
    element,
    h(
      ".s-stack",
      h(
        ".s-bar.s-controls.s-explore-controls",
        picker,
        live(prompt),
        Object.values(buttons),
        !site && [settings.toggle, more],
      ),
      next,
      settings.place,
      family,
      body,
    ),
  );
  onEnter(prompt, () => play(startsAnew() || hasOtherPrompt()));
  view.watch("explore", follow);
  view.watch("draft prompt", drawControls);
  view.watch("settings", drawControls);
  view.watch("earlier", drawControls);
  work.watch(() => (shown && isRemoved(shown.about) ? view.set("explore", null) : drawAbout()));
  whenShown(element, () => viewer.draw()); // a race or the debugger may have added to the run
  addEventListener("hashchange", () => (takeLink("tour") ? startTour() : reporting(followLink)(openRun)));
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
  if (takeLink("tour")) await startTour();
  await warmUp();
}

const isRemoved = (/** @type {RunWork} */ run) => run.source !== "recorded" && !work.find(run.id);
const hasOtherPrompt = () => Boolean(prompt.value.trim()) && prompt.value !== shown?.header.prompt;

/** @param {(place: {run: string, step?: number}) => void} go */
function followLink(go) {
  const asked = takeLink("run");
  if (!asked) return false;
  const name = asked.get("run") ?? "";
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
    stopSteps();
  }
  loading = true;
  viewer.player.stop();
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
  if (wanted?.play && viewer.canGrow) await viewer.player.play();
});

/** @param {NonNullable<View["explore"]>} place */
const isWhereViewerIs = (place) => !loading && place.step === viewer.step && place.node == null && !place.play;

function noteMove() {
  stepLink.forget();
  view.set("details", viewer.detailed);
  if (shown && !loading) view.set("explore", { run: shown.id, step: viewer.step });
  drawControls();
}

/** Starts a run on the visitor's prompt, or else on that of the run on show. False if Stop or another run came first. */
async function start(chat = question(prompt.value, shown?.header)) {
  if (starting) return false;
  const [mine, asked] = [{}, fingerprint()];
  viewer.player.stop();
  stopSteps();
  starting = mine;
  viewer.draw();
  try {
    const values = { decoder: form.decoder, ...chosenSettings(), ...chat };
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
  viewer.player.stop();
  stopSteps();
  viewer.draw();
}

function drawControls() {
  buttons.step.disabled = Boolean(starting);
  buttons.play.textContent = busy() ? "Stop" : "Play";
  steps.update(shown?.header.settings ?? allSettings());
  // Until the visitor has a run of their own in mind, the line would only name a second model and seed.
  next.hidden =
    Boolean(shown) &&
    !prompt.value &&
    !earlierTurns().length &&
    Object.keys(view.get("settings") ?? {}).every((name) => name === "decoder") &&
    !startsAnew();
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
  const recording = recordingOnShow();
  // A pair is listed once, and the switch goes between its two runs.
  const listed = recordings.filter(({ name }) => !recordings.some((each) => each.twin === name));
  const current = listed.find(({ name, twin }) => recording && [name, twin].includes(recording.name));
  const options = [["", "Recorded runs…"], ...listed.map(({ name, title }) => [name, title])];
  const choose = (/** @type {string} */ name) => {
    const chosen = recordings.find((each) => each.name === name);
    if (chosen) view.set("explore", { run: chosen.id });
  };
  fill(picker, select("Recorded runs", options, current?.name ?? "", choose));
  stepLink.element.hidden = !recording;
  fill(tag, shown && sourceTag(shown.about));
  fill(note, recording && recordingNote(recording, recordings));
  fill(family, shown && outcomeCards(shown.about));
}
