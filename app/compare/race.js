// Compare, on one prompt: starting, stopping and reopening a race.

import { button, field, fill, h } from "../../semie/view/static/dom.js";
import { keepDrawn } from "../../semie/view/static/plot.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { question } from "../shell/chat.js";
import { once, reporting } from "../shell/errors.js";
import { draft, onEnter } from "../shell/fields.js";
import { whenShown } from "../shell/navigation.js";
import { Pump } from "../shell/pump.js";
import { adoptRace, load } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { liveForm } from "../site/live.js";
import { placeOf } from "./decoders.js";
import { bill, finding, lane } from "./lanes.js";
import { raceCharts } from "./race_charts.js";

/**
 * @typedef {object} Race
 * @property {RaceWork} about
 * @property {{run: import("../shell/runs.js").HeldRun, name: string, place: number}[]} lanes those not removed
 */

/** @param {() => string[]} decoders */
export function racePanel(decoders) {
  /** @type {Race | null} */
  let race = null;
  /** @type {RaceWork | undefined} */
  let recorded;
  /** @type {ReturnType<typeof lane>[]} */
  let drawn = [];
  const pump = new Pump("race.advance", drawAbout);

  const prompt = draft("race prompt", "textarea.s-line", {
    rows: 1,
    "aria-label": "Prompt to race on",
    placeholder: "Type a prompt, or race the one below again",
  });
  const expected = draft("race expected", "input", { size: 10, placeholder: "optional" });
  const budget = draft("race budget", "input.s-number", { type: "number" }, 3);
  const cap = draft("race cap", "input", { type: "checkbox" }, true);

  const start = once(async () => {
    const again = !prompt.value && race?.about;
    const own = {
      ...question(prompt.value, race?.lanes[0].run.header),
      budget: budget.valueAsNumber,
      cap: cap.checked,
    };
    const asked = { decoders: decoders(), expected: expected.value || (again ? again.expected : "") };
    /** @type {Race | null} */
    let mine = null;
    await pump.run(async () => {
      if (mine) return advance(mine);
      const about = adoptRace(await ask("race.start", { form: { ...chosenSettings(), ...own }, ...asked }), "live");
      mine = await withRuns(about);
      show(mine);
      view.set("race", about.id);
      return true;
    });
  });
  const resume = once((/** @type {Race} */ mine) => pump.run(() => advance(mine)));
  const goOn = button("Go on", () => race && resume(race));
  const go = button("Race", () => start(), { id: "race-start", class: "s-button s-primary" });
  const stop = button("Stop", () => pump.stop(), { id: "race-stop", disabled: true });
  onEnter(prompt, start);

  const [lead, result, words] = [h("p.s-lead"), h("p.s-finding"), h("span")];
  const [lanes, billPanel] = [h(".s-lanes"), h(".s-stack")];
  const columns = ["Decoder and its cost", "The paths that it tried, token by token", "Its answer"];
  const charts = raceCharts(() => race);
  const controls = h(
    ".s-bar.s-controls",
    prompt,
    field("Expected answer", expected),
    field("Budget G", budget, "How many times greedy's tokens a run may spend."),
    h("label.s-field.s-tick", { title: "No run generates more than G × T tokens." }, cap, "Cap at G·T"),
    h(".s-bar.s-controls", go, stop),
  );
  const element = h(
    ".s-stack",
    liveForm("Racing your own prompts", controls),
    h(
      ".s-panel.s-stack",
      lead,
      result,
      h(".s-about", words, goOn),
      h(
        ".s-lane-columns.s-muted",
        columns.map((name) => h("span", name)),
      ),
      lanes,
    ),
    h(".s-columns", charts.elements),
    h("details.s-panel", h("summary", "The full bill"), billPanel),
  );

  /** @type {(about: RaceWork) => Promise<Race>} */
  async function withRuns(about) {
    const runs = await Promise.all(about.runs.map(load));
    const budgets = new Set(runs.map((run) => run?.header.settings.budget));
    const named = runs.flatMap((run, place) => {
      const name = about.labels[place] + (budgets.size > 1 ? `, G=${run?.header.settings.budget}` : "");
      return run ? [{ run, name, place }] : [];
    });
    named.sort((a, b) => placeOf(a.run.header.settings.decoder) - placeOf(b.run.header.settings.decoder));
    return { about, lanes: named };
  }

  const follow = reporting(async () => {
    if (!element.clientWidth) return;
    const id = view.get("race");
    const own = work.get("race", id);
    const runsLeft = own?.runs.filter((run) => work.find(run)).length;
    if (!runsLeft) recorded ??= adoptRace(await ask("race.recorded"), "recorded");
    const about = runsLeft ? own : recorded;
    if (about && (about.id !== race?.about.id || (runsLeft && runsLeft !== race?.lanes.length))) {
      const wanted = await withRuns(about);
      if (id !== view.get("race")) return;
      if (race?.about.source === "live") pump.stop();
      show(wanted);
    }
    draw();
    if (race) await grade(race);
  });

  /** @param {Race} next */
  function show(next) {
    race = next;
    drawn = next.lanes.map((each) => lane(each, next));
    fill(
      lanes,
      drawn.map((each) => each.element),
    );
    draw();
  }

  /** @param {Race} mine */
  async function advance(mine) {
    const runs = mine.lanes.map((each) => each.run);
    const have = runs.map((run) => run.steps.length);
    const news = await ask("race.advance", { runs: runs.map((run) => run.id), have });
    for (const [place, run] of runs.entries()) run.take(news[place]);
    await grade(mine);
    draw();
    return mine === race && runs.some((run) => !run.answer);
  }

  /**
   * Also for a lane that was finished in Explore.
   * @param {Race} mine
   */
  async function grade({ about, lanes: all }) {
    const due = all.filter(({ run, place }) => run.answer && about.correct[place] == null && !about.why?.[place]);
    if (about.source !== "live" || !about.expected || !due.length) return;
    const verdicts = await ask("race.grade", { runs: due.map(({ run }) => run.id), expected: about.expected });
    about.why ??= [];
    for (const [at, { place }] of due.entries()) {
      about.correct[place] = verdicts.correct[at];
      about.why[place] = verdicts.why[at];
    }
    if (work.find(about.id)) work.put(about);
    draw();
  }

  function draw() {
    if (!race || !element.clientWidth) return;
    for (const each of drawn) each.draw();
    charts.redraw();
    fill(billPanel, bill(race));
    drawAbout();
  }

  function drawAbout() {
    const unfinished = race?.lanes.some(({ run }) => !run.answer);
    go.disabled = pump.busy;
    stop.disabled = pump.state !== "running";
    goOn.hidden = !unfinished || pump.busy;
    if (!race) return;
    const { source, title, expected: answer } = race.about;
    const { model, settings } = race.lanes[0].run.header;
    const going = { running: "Racing", stopping: "Stopping", idle: "Stopped" }[pump.state];
    fill(lead, brief(title, 260));
    fill(result, finding(race), answer && ` The expected answer is ${brief(answer, 60)}.`);
    fill(
      words,
      h(`span.s-tag.s-${source}`, source === "recorded" ? "Recorded race" : unfinished ? going : "Finished"),
      h("span.s-muted", ` ${shortModel(model)} · seed ${settings.seed} · T = ${settings.max_tokens}. `),
      h("span.s-muted", "One prompt proves nothing: see Benchmarks. "),
    );
  }

  goOn.hidden = true;
  keepDrawn(lanes, draw);
  whenShown(element, follow);
  view.watch("race", follow);
  work.watch(() => race?.lanes.some(({ run }) => run.about.source !== "recorded" && !work.find(run.id)) && follow());
  return element;
}
