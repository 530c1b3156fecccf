// The Explore tab: Step, Play, Stop and Reset around the one viewer.
import { button, download, fill, h, link, menu, select } from "../../semie/view/static/dom.js";
import { suitsTour } from "../../semie/view/static/tour.js";
import { Viewer } from "../../semie/view/static/viewer.js";
import { earlierTurns, question } from "../shell/chat.js";
import { agreeToDownload } from "../shell/downloads.js";
import { attempt, errorBar, once, reporting, showError } from "../shell/errors.js";
import { draft, fileButton, onEnter } from "../shell/fields.js";
import { openCase, showTab, whenShown } from "../shell/navigation.js";
import { Panel, whenChanged } from "../shell/panel.js";
import { adopt, adoptBranch, adoptFamily, familyOf, load, recordingOf, stopSteps } from "../shell/runs.js";
import { ask, form, warmUp } from "../shell/server.js";
import { allSettings, chooseSteps, chosenSettings, seedAndLength, settingsParts } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { site } from "../site/replies.js";
import { outcomeCards, recordingNote, sourceTag } from "./about.js";
import { findTurn, pasteForm, progress, rewriteCard, rewriteSentence, turnsJob } from "./own_text.js";
import { endingSwitch, examples, methodSwitch, withEnding } from "./prompt_choices.js";

/** @import { HeldRun } from "../shell/runs.js" */

/** @type {HeldRun | null} */
let shown = null;
/** @type {Recording[]} */
let recordings = [];
/** @type {object | null} stands for the request for a new run; Stop or opening another run clears it */
let starting = null;
/** Whether the store names a place that the viewer does not show yet. Until it does, its moves are not stored. */
let loading = false;

const [picker, next, family, body] = [h("span.s-picker"), h("p.s-muted.s-next"), h(".s-family"), h("div")];
const ownRow = h(".s-bar.s-explore-controls");
const choicesRow = h(".s-bar.s-explore-controls.s-choices");
const [tag, note] = [h("span"), h("span.s-recording-note")];
const prompt = draft("prompt", "textarea.s-line", {
  id: "prompt",
  rows: 1,
  "aria-label": "Prompt",
  placeholder: site ? "Your own question needs the installed app" : "Or ask your own question",
});
const settings = settingsParts({
  details: (chosen) => [form.decoders[chosen.decoder]?.label, ...seedAndLength(chosen)],
  shown: () => shown,
  prompt: "prompt",
});

const typedPrompt = () => withEnding(prompt.value);
const fingerprint = () => JSON.stringify([typedPrompt(), Object.entries(chosenSettings()).sort(), ...earlierTurns()]);
const startsAnew = () => !shown || (!site && fingerprint() !== view.get("form on show"));
const recordingOnShow = () => recordings.find((each) => each.id === shown?.id);
const busy = () => Boolean(starting || viewer.player.playing || viewer.player.awaited);

const step = attempt(async () => {
  viewer.player.stop();
  if (!startsAnew() || (await start())) await viewer.player.forward();
});
const play = attempt(async (anew = startsAnew()) => {
  if (!anew || (await start())) await viewer.player.play();
});
// While presenting, Play never starts a new run, because the form is out of sight.
const togglePlay = () => (busy() ? stop() : play(!viewer.presenting && startsAnew()));
const buttons = {
  play: button("Play", (event) => event.detail < 2 && togglePlay(), {
    id: "explore-play",
    class: "s-button s-primary",
  }),
  step: button("Step", () => step(), { id: "explore-step" }),
};

const method = methodSwitch(chooseSteps);
const ending = endingSwitch();

/**
 * Starts the tour on the run on show, or on the first recording if that run has no merge, fork and ending to point at.
 */
const startTour = attempt(async () => {
  if (!body.clientWidth) showTab("explore");
  if (!suitsTour(viewer.run) && recordings.length) {
    view.set("explore", { run: recordings[0].id });
    await follow();
  }
  viewer.tour.start();
});

async function tourIfAsked() {
  if (!view.get("tour")) return;
  view.set("tour", false);
  await startTour();
}

const continueFrom = once(async (/** @type {HeldRun} */ run, /** @type {number} */ node) => {
  await agreeToDownload(run.id);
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
  drafts: async () => (shown ? ask("runs.drafts", { run: shown.id }) : []),
  togglePlay,
  startTour,
  tag,
  note,
  addedLines: Object.values(form.endings).filter(Boolean),
  stepForward: () => viewer.canGrow && attempt(() => viewer.player.forward())(),
  onChange: noteMove,
  emptyText: () =>
    busy()
      ? "Working on the first step…"
      : loading || (view.get("explore") !== null && !shown)
        ? "Loading…"
        : "Press Step for one step, or Play for the whole run.",
  stepActions: (index, node) => [
    link("Why these meanings?", () => shown && openCase({ subject: shown.id, index })),
    node &&
      !node.finished &&
      node.position < (shown?.header.settings.max_tokens ?? 0) &&
      live(
        link("Continue from here", () => shown && continueFrom(shown, node.id), {
          title: `Continues from the chosen wording, in a new branch, with ${shown?.header.model}`,
        }),
      ),
    node && live(link("Edit and continue", () => shown && rewriteCard(shown, node))),
  ],
  answerActions: ({ turns }) =>
    !turns?.finished && !turnsJob(shown?.id) && live(link("Where was it decided?", () => shown && findTurn(shown.id))),
  sentenceAction: (place) =>
    live(
      link("edit", () => shown && rewriteSentence(shown, place), {
        "aria-label": `Edit sentence ${place + 1} and continue`,
      }),
    ),
  saveActions: [
    button("Run as JSON", () => save("explore.save", "semie-trace.json")),
    live(button("This run as a web page", () => save("explore.export", "semie-run.html"))),
  ],
});

/** @param {HTMLElement} element */
export async function mount(element) {
  const openFile = async (/** @type {Upload} */ file) => {
    const run = adoptFamily(await ask("explore.open_file", { file }), { source: "opened", title: file.name });
    view.set("explore", { run: run.id });
  };
  const open = fileButton("Open a saved run", openFile, { packsLarge: true });
  settings.toggle.id = "explore-settings";
  const reset = button("Reset", () => view.set("explore", null), {
    id: "explore-reset",
    title: "The run stays in the list Your work",
  });
  const more = menu("Start from", [button("Your own answer", () => view.set("pasting", true)), open, reset]);
  more.id = "explore-more";
  const all = button("More", () => view.set("open controls", !view.get("open controls")), {
    class: "s-button s-opens",
  });
  const showAll = () => {
    all.ariaExpanded = String(Boolean(view.get("open controls")));
    element.classList.toggle("s-few-controls", !view.get("open controls"));
    drawControls();
  };
  view.watch("open controls", showAll);
  showAll();
  fill(
    choicesRow,
    method.element,
    ending.element,
    h(".s-spacer"),
    examples(() => play(true)),
  );
  fill(ownRow, settings.toggle, more, next);
  viewer.detailed = view.get("details") ?? false;
  fill(
    element,
    h(
      ".s-stack",
      h(".s-bar.s-controls.s-explore-controls", picker, live(prompt), Object.values(buttons), all),
      !site && [choicesRow, ownRow],
      settings.place,
      pasteForm,
      family,
      progress.element,
      body,
    ),
  );
  onEnter(prompt, () => play(startsAnew() || hasOtherPrompt()));
  view.watch("explore", follow);
  view.watch("draft prompt", drawControls);
  view.watch("prompt ending", drawControls);
  view.watch("settings", drawControls);
  view.watch("earlier", drawControls);
  work.watch(() => (shown && isRemoved(shown.about) ? leaveRemoved(shown.about) : drawAbout()));
  whenChanged(
    () => [shown?.answer?.turns],
    () => viewer.draw(),
  );
  whenShown(element, () => viewer.draw()); // a race or the debugger may have added to the run
  drawControls();

  await reporting(async () => {
    recordings = await ask("explore.recordings");
    drawAbout();
    // The first recording is opened only if no link names a run, and the visitor has not opened or started one.
    if (view.get("explore") === undefined && !starting) {
      view.set("explore", { run: recordings[0].id });
      view.set("form on show", JSON.stringify(["", Object.entries({ model: form.model })]));
    }
  })();
  await follow();
  view.watch("tour", tourIfAsked);
  await tourIfAsked();
  await warmUp();
}

const isRemoved = (/** @type {RunWork} */ run) => run.source !== "recorded" && !work.find(run.id);
/** Moves from a run that was removed to its original, or else to the first recording. */
const leaveRemoved = (/** @type {RunWork} */ { root = "" }) =>
  view.set("explore", { run: recordingOf(root) || work.find(root) ? root : recordings[0].id });
const hasOtherPrompt = () => Boolean(prompt.value.trim()) && typedPrompt() !== shown?.header.prompt;

/** Loads the run at the place that the store names, whenever the viewer has to move there. */
const opening = new Panel({
  wants: () => loading && { place: view.get("explore") },
  load: async ({ place }) => ({ run: (place && (await load(place.run))) ?? null }),
  draw: showOpened,
});

/**
 * Stops the playing and has `opening` load the place that the store names, unless the viewer is there already.
 * It runs as soon as the store changes, since the next move of a playing run would overwrite that place.
 */
const follow = reporting(async () => {
  const wanted = view.get("explore");
  const name = recordingOf(wanted?.run ?? "") ?? "";
  const exists = recordings.some((each) => each.name === name) || work.find(wanted?.run ?? "");
  if (wanted && recordings.length && !exists) {
    if (name && errorBar.hidden)
      showError(`There is no recorded run named ${name.slice(0, 60)}, and none of yours in this browser.`);
    return view.set("explore", { run: shown && !isRemoved(shown.about) ? shown.id : recordings[0].id });
  }
  if (wanted === undefined || !recordings.length || (wanted && wanted.run === shown?.id && isWhereViewerIs(wanted)))
    return;
  if (wanted?.run !== view.get("run on show")) {
    view.set("run on show", wanted?.run ?? null);
    view.set("form on show", fingerprint());
    starting = null;
    stopSteps();
  }
  loading = true;
  viewer.player.stop();
  await opening.refresh();
});

/** Shows the run that `opening` has loaded. If it could not be loaded, the store goes back to the run on show. */
function showOpened() {
  if (!opening.args || !opening.isCurrent) return;
  const [{ place }, opened] = [opening.args, opening.reply];
  try {
    if (!opened) return;
    shown = opened.run;
    const firstStep = recordingOnShow()?.step;
    viewer.show(shown, place?.step ?? (firstStep ? firstStep - 1 : undefined));
    const node = place?.node != null && shown?.nodes.get(place.node);
    if (node) viewer.select(node);
  } finally {
    loading = false;
    drawAbout();
    noteMove();
  }
  if (place?.play && viewer.canGrow) reporting(() => viewer.player.play())();
}

/** @param {NonNullable<View["explore"]>} place */
const isWhereViewerIs = (place) => !loading && place.step === viewer.step && place.node == null && !place.play;

/** Writes the viewer's place into the store, and updates the controls. */
function noteMove() {
  view.set("details", viewer.detailed);
  if (shown && !loading) view.set("explore", { run: shown.id, step: viewer.step });
  drawControls();
}

/**
 * Starts a run on the visitor's prompt, or else on that of the run on show. Returns false if the visitor pressed Stop
 * or opened another run before the server replied.
 */
async function start() {
  if (starting) return false;
  const [mine, asked] = [{}, fingerprint()];
  viewer.player.stop();
  stopSteps();
  starting = mine;
  viewer.draw();
  try {
    const values = { decoder: form.decoder, ...chosenSettings(), ...question(typedPrompt(), shown?.header) };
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
  fill(buttons.play, busy() ? "Stop" : "Play");
  method.update(allSettings());
  ending.update();
  // This row stays hidden until the visitor presses More or Reset, or changes a setting, to keep the first screen
  // simple.
  ownRow.hidden =
    !view.get("open controls") &&
    view.get("explore") !== null &&
    !earlierTurns().length &&
    !Object.keys(view.get("settings") ?? {}).some((name) => name !== "decoder");
  const state = startsAnew() ? "new" : hasOtherPrompt() ? "other" : "same";
  const words = {
    new: h("b", "Step or Play starts a new run"),
    other: link("Run your prompt", () => play(true)),
    same: "Your settings",
  };
  fill(next, words[state], ": ", settings.summary);
}

function drawAbout() {
  const recording = recordingOnShow();
  const listed = recordings.filter((each) => each.listed || each === recording);
  const options = [["", "Recorded runs…"], ...listed.map(({ name, title }) => [name, title])];
  const choose = (/** @type {string} */ name) => {
    const chosen = recordings.find((each) => each.name === name);
    if (chosen) view.set("explore", { run: chosen.id });
  };
  fill(picker, select("Recorded runs", options, recording?.name ?? "", choose));
  fill(tag, shown && sourceTag(shown.about));
  fill(note, recording && recordingNote(recording, recordings));
  fill(family, shown && outcomeCards(shown.about));
  const job = turnsJob(shown?.id);
  progress.update(job && job.done < job.total ? job : undefined);
  viewer.drawEnding();
}
