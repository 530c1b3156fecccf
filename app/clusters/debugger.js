// The debugger of one clustering decision: it shows the evidence, and lets the visitor try other settings, with undo.
import { button, choice, download, field, fill, h, link } from "../../semie/view/static/dom.js";
import { derivationOf, massBars } from "../../semie/view/static/inspector.js";
import { BEATS, plainHeadline } from "../../semie/view/static/story.js";
import { brief, count, percent, shortModel, symbols } from "../../semie/view/static/text.js";
import { agreeToDownload } from "../shell/downloads.js";
import { byHandOf, canUndo, changesNow, commit, describeChanges, undo, whatIf } from "../shell/edits.js";
import { fold } from "../shell/fields.js";
import { openCase, openRun } from "../shell/navigation.js";
import { afterEdits, inTurn, isSame, Panel, whenChanged } from "../shell/panel.js";
import { adoptBranch, load } from "../shell/runs.js";
import { ask, form } from "../shell/server.js";
import { applyToSet } from "../shell/sets.js";
import { now, view as store } from "../shell/store.js";
import { live, liveUnlessHeld } from "../site/live.js";
import { site } from "../site/replies.js";
import { cards } from "./cards.js";
import { caseOnShow, casePanel } from "./case.js";
import { endingsJob, endingsPanel } from "./endings.js";
import { pairDetails, pairMatrix } from "./evidence.js";
import { mapOfWordings } from "./map.js";

/**
 * @import { OpenCase } from "./case.js"
 * @typedef {{what_if: import("../shell/edits.js").WhatIf, pair?: number[]}} Asked
 * @typedef {OpenCase & {view: CaseView, pair?: PairView}} Shown
 */

/** @param {Asked} asked */
async function loadVerdicts({ what_if, pair }) {
  const open = caseOnShow();
  // The pair comes first, since the server may judge it only now, and the matrix then has its verdict.
  const explained = pair && (await ask("clusters.pair", { what_if, a: pair[0], b: pair[1] }));
  return { open, pair: explained, view: await ask("clusters.view", { what_if, judge_all: false }) };
}

/** @type {Panel<Asked, Awaited<ReturnType<typeof loadVerdicts>>>} */
const verdicts = new Panel({
  parent: casePanel,
  /** @returns {Asked | null} */
  wants() {
    const open = caseOnShow();
    return open && { what_if: whatIf(open.subject, open.index), pair: store.get("clusters")?.pair };
  },
  job: () => endingsJob(caseOnShow()),
  load: loadVerdicts,
  draw,
});

/**
 * Fetches the verdict on the first merged pair, so that the tab opens with an explanation on show. If that needs a
 * model which is not there, no pair is shown.
 */
const firstMerge = new Panel({
  parent: verdicts,
  quiet: true,
  wants() {
    const [asked, view] = [verdicts.args, verdicts.reply?.view];
    if (!asked || asked.pair || Object.keys(asked.what_if.changes).length || !view?.meanings) return null;
    const nodes = view.nodes.toSorted((a, b) => a.cluster - b.cluster || b.share - a.share);
    const at = nodes.findIndex((node, place) => node.cluster === nodes[place + 1]?.cluster);
    return at >= 0 && { what_if: asked.what_if, a: nodes[at].place, b: nodes[at + 1].place };
  },
  load: (asked) => ask("clusters.pair", asked),
  draw: drawMatrix,
});

/**
 * Returns the open case with the judge's verdicts on it. While another step of the same run is loading, it returns the
 * previous step.
 * @returns {Shown | null}
 */
function judgedCase() {
  if (!verdicts.reply) return null;
  const { open, view, pair } = verdicts.reply;
  return open && open.subject === caseOnShow()?.subject ? { ...open, view, pair } : null;
}

const section = (/** @type {string} */ name) => h(`section.s-panel.s-stack.s-${name}`);
const [controls, candidates, outcomes, matrix] = ["what-if", "candidates", "outcomes", "pairs"].map(section);
const [lead, finding, origin] = [h("p.s-lead.s-title"), h("p.s-finding"), h("p.s-muted")];
const evidence = h(".s-halves.s-flat", candidates, matrix);
const banner = h(".s-bar.s-note.s-what-if-banner", { role: "status" });
export const element = h(
  ".s-stack.s-debugger",
  { hidden: true },
  h(".s-panel.s-stack", banner, lead, finding, origin, evidence),
  fold("what if", "What if the judging were different?", h(".s-halves.s-flat", controls, outcomes)),
  endingsPanel(judgedCase),
  mapOfWordings(judgedCase),
);

// This watches all of the subject's corrections, since those of other steps are listed too, and another browser tab may
// change them.
whenChanged((subject = caseOnShow()?.subject ?? "") => [subject, byHandOf(subject), canUndo(subject)], draw);

/**
 * Changes the what-if settings or the clusters made by hand, and stores the change if the server accepts it.
 * @type {(open: OpenCase, change: (now: Changes) => {changes?: Changes, labels?: number[]}) => Promise<void>}
 */
const edit = ({ subject, index, opened }, change) =>
  verdicts.edit(
    () => ({ what_if: { ...whatIf(subject, index), ...change(changesNow()) } }),
    ({ what_if: { changes, labels } }, { view }) => {
      const old = byHandOf(subject)[index];
      const made = labels && view.by_hand ? { labels, changes, pairs: view.corrections, made: now() } : undefined;
      // Unchanged labels keep their stored correction, so that it still names the judge that it overruled.
      commit(subject, index, opened, changes, isSame(labels, old?.labels) ? old : made);
      store.set("open what if", true); // that section holds Undo, and shows what the edit changes
    },
  );

/** @type {(open: OpenCase, a: number, b: number) => Promise<void>} */
async function choosePair({ subject, index }, a, b) {
  await verdicts.edit(
    () => ({ what_if: whatIf(subject, index), pair: [a, b] }),
    ({ what_if, pair }) => {
      const [place, open] = [store.get("clusters"), caseOnShow()];
      const isStillOpen = open && casePanel.isCurrent && isSame(what_if, whatIf(open.subject, open.index));
      if (place && isStillOpen) store.set("clusters", { ...place, pair });
    },
  );
  matrix.querySelector(".s-verdict")?.scrollIntoView({ block: "nearest" });
}

const takeBack = inTurn(undo);

const judgeAll = afterEdits(async (/** @type {OpenCase} */ { subject, index, run }) => {
  await ask("clusters.view", { what_if: whatIf(subject, index), judge_all: true });
  await Promise.all([verdicts.refresh(), run?.refresh()]);
});

const goOn = afterEdits(async (/** @type {OpenCase} */ { subject, index }) => {
  await agreeToDownload(subject);
  const [run, whole] = [await load(subject), await ask("clusters.continue_from", { what_if: whatIf(subject, index) })];
  if (run) openRun({ run: adoptBranch(whole, run.about).id, play: true });
});

const exportPairs = afterEdits(async (/** @type {string} */ subject) => {
  const all = Object.entries(byHandOf(subject)).map(([index, own]) => ({
    subject,
    index: Number(index),
    ...own,
  }));
  download("corrections.jsonl", await ask("clusters.export_corrections", { what_ifs: all }), "application/jsonl");
});

function draw() {
  const shown = judgedCase();
  const open = shown ?? caseOnShow();
  element.hidden = !open;
  for (const part of [finding, candidates, outcomes, evidence]) part.hidden = !shown;
  if (!shown) for (const part of [banner, finding, controls, candidates, outcomes, matrix]) fill(part);
  if (!open) return;
  const title = open.opened.groups?.[open.index] || open.opened.title;
  fill(lead, brief(title, 260));
  fill(origin, open.madeBy !== title && open.madeBy);
  // A what-if that the server refused still needs its controls, so that the visitor can end it.
  if (!shown && !verdicts.refusal) return;
  drawControls(open, shown?.view);
  const changes = describeChanges(changesNow());
  const end = link("End it", () => edit(open, () => ({ changes: {} })));
  fill(
    banner,
    changes && [
      h("b", `What if: ${changes}.`),
      "This is only a trial. The run itself is unchanged, and the trial ends when you leave.",
      end,
    ],
  );
  if (!shown) return;
  const { view, opened } = shown;
  /** @type {import("./cards.js").Regroup} */
  const regroup = (relabel) => edit(open, () => ({ labels: view.nodes.map(relabel) }));
  fill(
    finding,
    view.meanings && `${plainHeadline(view, BEATS.merge)}. `,
    view.meanings
      ? "Wordings with the same meaning merge, and their weights add up. Click a pair to see why it merged or split."
      : "This decoder does not compare meanings.",
  );
  fill(
    candidates,
    cards(view, !opened.groups, regroup, (a, b) => choosePair(open, a, b)),
  );
  drawOutcomes(open, view);
  drawMatrix();
}

function drawMatrix() {
  const shown = judgedCase();
  if (!shown) return;
  const pair = shown.pair ?? (firstMerge.isCurrent ? firstMerge.reply : null);
  const onPair = (/** @type {number} */ a, /** @type {number} */ b) => choosePair(shown, a, b);
  fill(
    matrix,
    pairMatrix(shown.view, pair, onPair, () => judgeAll(shown), whatIf(shown.subject, shown.index)),
    pair && pairDetails(pair),
  );
}

/** @type {(mine: OpenCase, view?: CaseView) => void} */
function drawControls(mine, view) {
  const { subject, index, opened } = mine;
  const [changes, byHand] = [changesNow(), byHandOf(subject)];
  /** @type {(name: string, value: Setting, before?: Changes) => Changes} */
  const changesWith = (name, value, before = changes) => {
    const next = { ...before, [name]: value };
    if (value === opened.settings[name]) delete next[name];
    return next;
  };
  /** @type {(name: string, value: Setting) => unknown} */
  const change = (name, value) => edit(mine, (now) => ({ changes: changesWith(name, value, now) }));
  const control = (/** @type {FieldSpec} */ { name, label, help, choices }) => {
    const value = changes[name] ?? opened.settings[name];
    if (choices.length) {
      const list = choice(label, [...new Set([...choices, String(value)])], value, (v) => change(name, v), help);
      for (const option of list.querySelectorAll("option")) {
        const what_if = { ...whatIf(subject, index), changes: changesWith(name, option.value) };
        liveUnlessHeld(option, "clusters.view", { what_if, judge_all: false });
      }
      return list;
    }
    const slider = name === "threshold" && { type: "range", min: 0.05, max: 0.95, value: view?.threshold ?? value };
    const attributes = { type: "number", step: 0.05, value, "data-key": name, "aria-label": label, ...slider };
    const input = /** @type {HTMLInputElement} */ (h(slider ? "input" : "input.s-number", attributes));
    input.onchange = () => change(name, input.valueAsNumber);
    return live(field(slider ? `Merge above ${percent(Number(slider.value))}` : label, input, help));
  };
  const specs = (view?.controls ?? Object.keys(changes)).flatMap((name) => form.fields.filter((f) => f.name === name));
  const corrected = Object.entries(byHand);
  const pairs = corrected.reduce((sum, [, own]) => sum + own.pairs, 0);
  const places = corrected.map(([at]) => [
    link(opened.groups ? `#${Number(at) + 1}` : `step ${Number(at) + 1}`, () =>
      openCase({ subject, index: Number(at) }),
    ),
  ]);
  fill(
    controls,
    h(
      ".s-bar",
      h("h3", "The judge's settings"),
      h(".s-spacer"),
      button("Undo", () => takeBack(subject, opened), { class: "s-button s-quiet", disabled: !canUndo(subject) }),
      button("Start over", () => edit(mine, () => ({ changes: {}, labels: undefined })), {
        class: "s-button s-quiet",
        disabled: !Object.keys(changes).length && !byHand[index],
        title: "Drops the what-if settings and the correction made here. Other corrections stay.",
      }),
    ),
    h(".s-bar", specs.map(control), changes.judge_weights && h("span.s-tag.s-live", "Your taught judge")),
    opened.groups &&
      opened.count > 1 &&
      Object.keys(changes).length > 0 &&
      h(
        "div",
        live(
          button(
            "Apply to the whole set",
            afterEdits(() => applyToSet(subject, opened, changesNow())),
          ),
        ),
      ),
    site &&
      h("p.s-muted", "This site has results for one changed setting at a time. Greyed choices need the installed app."),
    corrected.length > 0 &&
      h(
        ".s-bar.s-corrections",
        h("span.s-muted", "Your corrections:"),
        places,
        button(`Export ${count(pairs, "corrected pair")}`, () => exportPairs(subject), {
          title:
            "The export also includes the pairs in those steps that the judge got right. A judge that learns only from its mistakes gets worse.",
        }),
        byHand[index] && h("span.s-muted", "You grouped this step by hand, so another judge changes nothing here."),
      ),
  );
}

/** @type {(mine: OpenCase, view: CaseView) => void} */
function drawOutcomes(mine, view) {
  const { original, model } = mine.opened;
  const [changes, byHand] = [changesNow(), byHandOf(mine.subject)];
  /** @type {(title: string, step: DescribedStep) => HTMLElement} */
  const outcome = (title, step) =>
    h(
      ".s-stack.s-outcome-column",
      h("h3", h("span.s-muted", `${title}: `), symbols(step.headline)),
      massBars(step, step.nodes, null),
      derivationOf(step),
    );
  fill(
    outcomes,
    h(
      `.s-columns.s-tight${model ? "" : ".s-no-fates"}`,
      outcome(original.edit ? `This branch's edit (${original.edit})` : "Original", original),
      (Object.keys(changes).length > 0 || byHand[mine.index]) && outcome("What if", view),
    ),
    model &&
      h(
        ".s-bar",
        live(button("Continue from here", () => goOn(mine), { class: "s-button s-primary" })),
        h("span.s-muted", `decodes a new branch with ${shortModel(model)}; the original stays`),
      ),
  );
}
