// One clustering decision under the glass: the evidence for it, and what-ifs with undo.
import { button, choice, download, field, fill, h, link } from "../../semie/view/static/dom.js";
import { derivationOf, massBars } from "../../semie/view/static/inspector.js";
import { figure } from "../../semie/view/static/plot.js";
import { BEATS, plainHeadline } from "../../semie/view/static/story.js";
import { brief, count, percent, shortModel, symbols } from "../../semie/view/static/text.js";
import {
  afterEdits,
  byHandOf,
  canUndo,
  changesNow,
  commit,
  describeChanges,
  inTurn,
  undo,
  whatIf,
} from "../shell/edits.js";
import { Refusal, reporting } from "../shell/errors.js";
import { fold } from "../shell/fields.js";
import { openCase, openRun } from "../shell/navigation.js";
import { adoptBranch, load } from "../shell/runs.js";
import { ask, form } from "../shell/server.js";
import { applyToSet } from "../shell/sets.js";
import { view as store } from "../shell/store.js";
import { live, liveUnlessHeld } from "../site/live.js";
import { site } from "../site/replies.js";
import { cards } from "./cards.js";
import * as endings from "./endings.js";
import { drawMap, pairDetails, pairMatrix } from "./evidence.js";

/**
 * @typedef {object} Shown
 * @property {string} subject
 * @property {number} index
 * @property {OpenedCase} opened
 * @property {string} madeBy
 * @property {CaseView} [view] absent while the what-if judge has not answered
 * @property {PairView} [pair]
 * @property {string} [drawnFor] the edits on screen
 */

/** @type {Shown | null} */
let shown = null;
let latest = 0; // replies to older requests are dropped

const panel = (/** @type {string} */ name) => h(`section.s-panel.s-stack.s-${name}`);
const [controls, candidates, outcomes, matrix] = ["what-if", "candidates", "outcomes", "pairs"].map(panel);
const mapNote = h("p.s-muted");
const map = figure(
  "Map of the wordings, by embedding",
  "semie-map",
  260,
  (canvas) => shown?.opened.map && shown.view && drawMap(canvas, shown.opened.map, shown.view),
  mapCaption,
);
map.element.append(mapNote);
const [lead, finding, origin] = [h("p.s-lead.s-title"), h("p.s-finding"), h("p.s-muted")];
const evidence = h(".s-halves.s-flat", candidates, matrix);
const banner = h(".s-bar.s-note.s-what-if-banner", { role: "status" });
export const element = h(
  ".s-stack.s-debugger",
  { hidden: true },
  h(".s-panel.s-stack", banner, lead, finding, origin, evidence),
  fold("what if", "What if the judging were different?", h(".s-halves.s-flat", controls, outcomes)),
  endings.element,
  fold("map", "A map of the wordings", h(".s-flat", map.element)),
);

export const subjectOnShow = () => shown?.subject;

/** @param {Shown | null} next */
export async function show(next) {
  shown = next;
  element.hidden = !next;
  const title = next?.opened.groups?.[next.index] || next?.opened.title;
  fill(lead, title && brief(title, 260));
  fill(origin, next?.madeBy !== title && next?.madeBy);
  if (!next) {
    for (const part of [banner, finding, controls, candidates, outcomes, matrix]) fill(part);
    evidence.hidden = true;
    endings.show(null);
    return;
  }
  await look(next);
  await explainAMerge(next);
  await placeOnMap();
}

/**
 * So that the tab opens on a reason. If that needs a model which is not there, it opens without.
 * @param {Shown} mine
 */
async function explainAMerge(mine) {
  const nodes = mine.view?.meanings
    ? mine.view.nodes.toSorted((a, b) => a.cluster - b.cluster || b.share - a.share)
    : [];
  const at = nodes.findIndex((node, place) => node.cluster === nodes[place + 1]?.cluster);
  if (at < 0) return;
  const [what_if, a, b] = [whatIf(mine.subject, mine.index), nodes[at].place, nodes[at + 1].place];
  const [request, pair] = [latest, await ask("clusters.pair", { what_if, a, b }).catch(() => undefined)];
  if (request !== latest || shown !== mine || mine.pair) return;
  mine.pair = pair;
  draw(mine);
}

store.watch("open map", reporting(placeOnMap));

/** Only once the map is unfolded, since it may need a model. */
async function placeOnMap(next = shown) {
  if (!next || next.opened.map || !store.get("open map")) return;
  try {
    next.opened.map = await ask("clusters.positions", { subject: next.subject, index: next.index });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (shown === next) fill(mapNote, error.message);
    return;
  }
  if (shown === next) drawMapPanel(next);
}

const editsOf = (/** @type {Shown} */ { subject }) => JSON.stringify([changesNow(), byHandOf(subject)]);

/** The edits may have been undone, removed from the list, or changed in another browser tab. */
export const catchUp = reporting(async () => {
  await null; // an edit made here is drawn by then
  if (shown?.drawnFor && shown.drawnFor !== editsOf(shown)) {
    if (JSON.stringify(changesNow()) !== JSON.stringify(JSON.parse(shown.drawnFor)[0])) shown.pair = undefined;
    await look(shown);
  }
});

endings.watch((subject, index) => shown?.subject === subject && shown.index === index && look(shown));

/**
 * Asks how the case looks under `asked`, and draws it. If the server refuses, everything stays as it was.
 * @param {Shown} mine
 * @param {(view: CaseView) => void} [accept] runs before the drawing
 */
async function look(mine, asked = whatIf(mine.subject, mine.index), judgeAll = false, accept = undefined) {
  const request = ++latest;
  try {
    const view = await ask("clusters.view", { what_if: asked, judge_all: judgeAll });
    if (request === latest) mine.view = view;
    accept?.(view);
  } finally {
    if (request === latest && shown === mine) draw(mine);
  }
}

/** @type {(mine: Shown, change: (now: Changes) => {changes?: Changes, labels?: number[]}) => Promise<void>} */
const edit = inTurn((mine, change) => {
  const { subject, index, opened } = mine;
  const [old, asked] = [byHandOf(subject)[index], { ...whatIf(subject, index), ...change(changesNow()) }];
  const { changes, labels } = asked;
  return look(mine, asked, false, ({ corrections: pairs, by_hand: byHand }) => {
    if (JSON.stringify(changes) !== JSON.stringify(changesNow())) mine.pair = undefined;
    // A correction stays one of the judge that it overruled, whichever is tried later.
    const own = labels && (labels === old?.labels ? old : byHand ? { labels, changes, pairs } : undefined);
    commit(subject, index, opened, changes, own);
    store.set("open what if", true); // which holds Undo, and what the edit changes
  });
});

/** @type {(mine: Shown, a: number, b: number) => Promise<void>} */
const choosePair = inTurn(async (mine, a, b) => {
  const asked = whatIf(mine.subject, mine.index);
  const pair = await ask("clusters.pair", { what_if: asked, a, b });
  if (JSON.stringify(asked) !== JSON.stringify(whatIf(mine.subject, mine.index))) return;
  mine.pair = pair;
  await look(mine);
  matrix.querySelector(".s-verdict")?.scrollIntoView({ block: "nearest" });
});

const takeBack = inTurn(undo);

const judgeAll = afterEdits(async (/** @type {Shown} */ mine) => {
  await look(mine, undefined, true);
  if (!mine.opened.groups) await (await load(mine.subject))?.refresh();
});

const goOn = afterEdits(async (/** @type {Shown} */ { subject, index }) => {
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

/** @param {Shown} mine */
function draw(mine) {
  const { subject, view, pair, opened } = mine;
  mine.drawnFor = editsOf(mine);
  drawControls(mine);
  const changes = describeChanges(changesNow());
  const end = link("End it", () => edit(mine, () => ({ changes: {} })));
  fill(
    banner,
    changes && [h("b", `What if: ${changes}.`), "This is not how it was judged, and it ends when you leave.", end],
  );
  for (const part of [finding, candidates, outcomes, evidence]) part.hidden = !view;
  endings.show(view ? { ...mine, view } : null);
  if (!view) return;
  const onPair = (/** @type {number} */ a, /** @type {number} */ b) => choosePair(mine, a, b);
  /** @type {import("./cards.js").Regroup} */
  const regroup = (relabel) => edit(mine, () => ({ labels: view.nodes.map(relabel) }));
  fill(
    finding,
    view.meanings && `${plainHeadline(view, BEATS.merge)}. `,
    view.meanings
      ? "Wordings that say the same pool their weight. Click a pair to see why it merged or split."
      : "Meaning plays no part here.",
  );
  fill(candidates, cards(view, !opened.groups, regroup, onPair));
  drawOutcomes(mine, view);
  fill(
    matrix,
    pairMatrix(view, pair, onPair, () => judgeAll(mine), whatIf(subject, mine.index)),
    pair && pairDetails(pair),
  );
  drawMapPanel(mine);
}

/** @param {Shown} mine */
function drawControls(mine) {
  const { subject, index, opened, view } = mine;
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
    site && h("p.s-muted", "This site holds one change at a time. Greyed choices need the running app."),
    corrected.length > 0 &&
      h(
        ".s-bar.s-corrections",
        h("span.s-muted", "Your corrections:"),
        places,
        button(`Export ${count(pairs, "corrected pair")}`, () => exportPairs(subject), {
          title: "With the pairs that you left alone there, since corrections alone make a judge worse",
        }),
        byHand[index] && h("span.s-muted", "Here your meanings stand, whatever the judge."),
      ),
  );
}

/** @type {(mine: Shown, view: CaseView) => void} */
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

/** @param {Shown} mine */
function drawMapPanel({ opened }) {
  map.canvas.hidden = !opened.map;
  const placed = "Near means alike in wording. The NLI judge does not use this map.";
  fill(mapNote, opened.map ? placed : "Placing the wordings with all-MiniLM-L6-v2…");
  map.redraw();
}

function mapCaption() {
  if (!shown?.view) return [];
  const { opened, index, view } = shown;
  const texts = view.nodes.map(
    (node) => `#${node.place + 1} (${view.clusters[node.cluster].letter}) ${brief(node.text, 80)}`,
  );
  return [
    `“${brief(opened.groups?.[index] || opened.title, 400)}”${opened.groups ? "" : `, step ${index + 1}`}`,
    ...texts,
  ];
}
