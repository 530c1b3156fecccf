// Compare, on one prompt: starting, stopping and reopening a race.

import { button, field, fill, h } from "../../semie/view/static/dom.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { question } from "../shell/chat.js";
import { once, reporting, showError } from "../shell/errors.js";
import { draft, fold, onEnter, setDraft } from "../shell/fields.js";
import { runJob, stateOf, stopJob } from "../shell/jobs.js";
import { whenShown } from "../shell/navigation.js";
import { Panel } from "../shell/panel.js";
import { adoptRace, load } from "../shell/runs.js";
import { ask } from "../shell/server.js";
import { chosenSettings } from "../shell/settings.js";
import { view, work } from "../shell/store.js";
import { liveForm } from "../site/live.js";
import { site } from "../site/replies.js";
import { decoders, placeOf } from "./decoders.js";
import { entropiesChart } from "./entropies.js";
import { bill, finding, lane } from "./lanes.js";
import { pairPanel } from "./pair_panel.js";

/**
 * @typedef {object} Race
 * @property {WorkKinds["race"]} about
 * @property {{run: import("../shell/runs.js").HeldRun, name: string, place: number}[]} lanes those not removed
 */

export function racePanel() {
  /** @type {Race | null} */
  let race = null;
  /** @type {WorkKinds["race"] | undefined} */
  let recorded;
  /** @type {ReturnType<typeof lane>[]} */
  let drawn = [];
  let grading = false;
  /** @type {"running" | "stopping" | null} while the server loads its model */
  let starting = null;

  const prompt = draft("race prompt", "textarea.s-line", {
    rows: 1,
    "aria-label": "Prompt to race on",
    placeholder: "Type a prompt, or race this one again",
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
    const asked = { decoders: decoders.values(), expected: expected.value || (again ? again.expected : "") };
    starting = "running";
    drawAbout();
    try {
      const { id } = adoptRace(await ask("race.start", { form: { ...chosenSettings(), ...own }, ...asked }), "live");
      view.set("race", id);
      if (starting === "running") runJob(id);
    } finally {
      starting = null;
      drawAbout();
    }
  });
  const halt = () => {
    starting &&= "stopping";
    if (race) stopJob(race.about.id);
    drawAbout();
  };
  const goOn = button("Go on", () => race && runJob(race.about.id));
  const go = button("Race", () => start(), { id: "race-start", class: "s-button s-primary" });
  const stop = button("Stop", halt, { id: "race-stop", disabled: true });
  onEnter(prompt, start);
  // An expected answer belongs to the prompt that it was typed for.
  const forgetExpected = () => prompt.value || setDraft("race expected", "");
  prompt.addEventListener("input", forgetExpected);

  const [lead, result, words] = [h("p.s-lead"), h("p.s-finding"), h("span")];
  const [lanes, billPanel] = [h(".s-lanes"), h(".s-stack")];
  const columns = ["Decoder and its cost", "Its answer"];
  const chart = entropiesChart(() => race);
  const controls = h(".s-bar.s-controls", prompt, field("Expected answer", expected), h(".s-bar.s-controls", go, stop));
  const limits = h(
    ".s-bar",
    field("Budget G", budget, "Each decoder may generate this number × the length limit, in tokens."),
    h("label.s-field.s-tick", cap, "Keep each run to the budget"),
  );
  const pair = pairPanel(() => race, draw);
  const element = h(
    ".s-stack.s-race",
    h(
      ".s-panel.s-stack",
      lead,
      result,
      h(".s-about", words, goOn),
      pair.element,
      h(
        ".s-lane-columns.s-muted",
        columns.map((name) => h("span", name)),
      ),
      lanes,
      liveForm("Racing your own prompts", controls),
    ),
    fold(
      "bill",
      "This race's budget, its costs, and its entropy token by token",
      !site && limits,
      billPanel,
      chart.element,
    ),
  );

  /** @type {(about: WorkKinds["race"]) => Promise<Race>} */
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

  const wanted = new Panel({
    tab: "compare",
    /**
     * Returns the id of the visitor's race and those of its runs that are not removed. The id is null for the recorded
     * race.
     */
    wants() {
      const runs = work.get("race", view.get("race"))?.runs.filter((run) => work.find(run)) ?? [];
      return { id: runs.length ? view.get("race") : null, runs };
    },
    async load({ id }) {
      const own = work.get("race", id);
      if (own) return withRuns(own);
      recorded ??= adoptRace(await ask("race.recorded"), "recorded");
      return withRuns(recorded);
    },
    draw() {
      if (wanted.reply) show(wanted.reply);
      follow();
    },
  });

  /** Draws the race as it now stands, scrolls to it if a link asked for that, and grades the lanes that have ended. */
  const follow = reporting(async () => {
    const id = view.get("race");
    if (id && !work.find(id)) {
      // If the race was on show, the visitor has just removed it, and needs no message.
      if (id !== race?.about.id) showError("This link is to a race that this browser does not hold.");
      return view.set("race", null);
    }
    if (!element.clientWidth || !wanted.reply || !wanted.isCurrent) return;
    if (race) race.about = work.get("race", race.about.id) ?? race.about;
    draw();
    if (view.get("race wanted")) setTimeout(() => (pair.isOfTheRace() ? element : pair.element).scrollIntoView());
    view.set("race wanted", false);
    if (race && !grading) await grade(race);
  });

  /**
   * Makes this the race on show, and builds its lanes.
   * @param {Race} next
   */
  function show(next) {
    if (race && race.about.id !== next.about.id) forgetExpected();
    race = next;
    drawn = next.lanes.map((each) => lane(each, next));
    fill(
      lanes,
      drawn.map((each) => each.element),
    );
  }

  /**
   * Grades the lanes that have an answer and no grade, including any that were finished in Explore, and stores the
   * grades.
   * @param {Race} mine
   */
  async function grade({ about, lanes: all }) {
    const due = all.filter(({ run, place }) => run.answer && about.correct[place] == null && !about.why[place]);
    if (!about.expected || !due.length || !work.find(about.id)) return;
    grading = true;
    const asked = { runs: due.map(({ run }) => run.id), expected: about.expected, origin: about.origin };
    const grades = await ask("race.grade", asked).finally(() => {
      grading = false;
    });
    const current = work.get("race", about.id);
    if (!current) return;
    const [correct, why] = [[...current.correct], [...current.why]];
    for (const [at, { place }] of due.entries())
      [correct[place], why[place]] = [grades[at]?.right ?? null, grades[at]?.why ?? "Not graded."];
    work.put({ ...current, correct, why });
  }

  function draw() {
    if (!race || !element.clientWidth) return;
    pair.update();
    for (const each of drawn) each.draw();
    chart.redraw();
    fill(billPanel, bill(race));
    drawAbout();
  }

  function drawAbout() {
    const unfinished = race?.lanes.some(({ run }) => !run.answer);
    const state = starting ?? stateOf(race?.about.id);
    go.disabled = state !== "idle";
    stop.disabled = state !== "running";
    goOn.hidden = !unfinished || state !== "idle";
    if (!race) return;
    const { source, title, expected: answer } = race.about;
    const { model, settings } = race.lanes[0].run.header;
    const going = { running: "Racing", stopping: "Stopping", idle: "Stopped" }[state];
    fill(lead, h("span.s-muted", "A race on one problem: "), brief(title, 260));
    fill(result, finding(race), answer && ` The expected answer is ${brief(answer, 60)}.`);
    fill(
      words,
      h(`span.s-tag.s-${source}`, source === "recorded" ? "Recorded race" : unfinished ? going : "Finished"),
      h("span.s-muted", ` ${shortModel(model)} · random seed ${settings.seed} · up to ${settings.max_tokens} tokens. `),
      h(
        "span.s-muted",
        (source === "recorded" && race.about.picked) ||
          "One prompt proves nothing. To compare the decoders, use the plot above, which covers many. ",
      ),
    );
  }

  goOn.hidden = true;
  whenShown(element, follow);
  for (const key of /** @type {const} */ (["race", "race wanted", "pair"])) view.watch(key, follow);
  work.watch(follow);
  return element;
}
