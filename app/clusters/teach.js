// "Teach the judge": one pair at a time, the least sure first, and what the answers would change.
import { button, download, fill, h, link } from "../../semie/view/static/dom.js";
import { count, percent } from "../../semie/view/static/text.js";
import { afterEdits, byHandOf, changesNow, commit } from "../shell/edits.js";
import { Refusal, reporting } from "../shell/errors.js";
import { fileButton } from "../shell/fields.js";
import { openCase } from "../shell/navigation.js";
import { ask } from "../shell/server.js";
import { applyToSet } from "../shell/sets.js";
import { now, view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { canAsk } from "../site/replies.js";
import { marked } from "./evidence.js";
import { errorsBeforeAndAfter, probability, taught } from "./learning.js";

/**
 * @typedef {TeachablePair & {key: string, index: number}} Offered
 * @typedef {{subject: string, index: number, opened: OpenedCase}} Place
 */

const LISTED = 12; // links to the cases that would regroup
/** @type {Record<string, boolean | null>} */
const KEYS = { s: true, d: false, k: null };

/** @type {Place | null} */
let at = null;
/** @type {{of: string, about?: Teachable, cases: Map<number, Offered[]>}} */
let pool = { of: "", cases: new Map() };
/** @type {Offered | undefined} it stays until it is answered, whatever arrives meanwhile */
let asking;

const body = h(".s-stack");
export const element = /** @type {HTMLDetailsElement} */ (
  h("details.s-panel.s-tool.s-teach", { ontoggle: () => gather() }, h("summary", "Teach the judge"), body)
);
let reading = false;

/** @param {Place | null} next */
export function follow(next) {
  at = next;
  element.hidden = !next;
  if (pool.of !== next?.subject) [pool, asking] = [{ of: next?.subject ?? "", cases: new Map() }, undefined];
  gather();
}

/** The case on show comes first, and teaching can start as soon as that is in. */
const gather = reporting(async () => {
  if (reading) return;
  reading = true;
  try {
    while (await readNextCase()) draw();
  } finally {
    reading = false;
    draw();
  }
});

async function readNextCase() {
  const mine = pool;
  const index = at && [at.index, ...Array(at.opened.count).keys()].find((each) => !mine.cases.has(each));
  if (index == null || !element.open) return false;
  // A site may hold no scores for a run that its host added.
  if (!(await canAsk("clusters.teachable", { subject: mine.of, index }))) return mine.cases.set(index, []);
  mine.about = await ask("clusters.teachable", { subject: mine.of, index });
  const textsOf = (/** @type {PairView["pieces"]} */ sides) =>
    sides.map((side) => side.map(([text]) => text).join("")).sort();
  const offered = mine.about.pairs.map((pair) => ({ ...pair, index, key: textsOf(pair.pieces).join("\n") }));
  return mine.cases.set(index, offered);
}

/**
 * One for each kind of text, whichever runs or questions its labels came from.
 * @type {(start: Weights) => WorkKinds["judge"]}
 */
function lesson(start) {
  const id = `judge of ${start.kind}`;
  return work.get("judge", id) ?? { kind: "judge", id, made: now(), start, answers: [], corrected: {} };
}

/** @param {boolean | null} same null to skip */
function answer(same) {
  if (!asking || !pool.about) return;
  const [{ key, inputs }, own] = [asking, lesson(pool.about.judge)];
  asking = undefined;
  work.put({ ...own, answers: [...own.answers, { key, inputs, same }] });
}

function undo() {
  const own = pool.about && lesson(pool.about.judge);
  if (!own?.answers.length) return;
  asking = [...pool.cases.values()].flat().find(({ key }) => key === own.answers.at(-1)?.key);
  work.put({ ...own, answers: own.answers.slice(0, -1) });
}

addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).closest?.("input, textarea, select, dialog");
  if (!element.open || !element.clientWidth || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in KEYS && !event.repeat) answer(KEYS[event.key]);
  if (event.key === "u") undo();
});

const openFile = fileButton("Open", async (file) => {
  const start = await ask("clusters.open_judge", { file });
  if (!pool.about) return;
  const { kind } = pool.about.judge;
  if (start.kind !== kind) throw new Refusal(`${file.name} was taught on ${start.kind}, but these are ${kind}.`);
  const own = lesson(start);
  if (own.answers.length)
    throw new Refusal("Save the judge that you are teaching, and remove it under Your work, first.");
  work.put({ ...own, start: { ...start, labels: start.labels || 1 } });
});

/** @type {(place: Place, judge_weights: string) => Promise<void>} */
const apply = afterEdits(async ({ subject, index, opened }, judge_weights) => {
  const own = { ...opened.settings, ...changesNow() };
  const fitted = (own.judge !== "nli" || own.rule !== "fitted") && { judge: "nli", rule: "fitted" };
  const changes = { ...changesNow(), ...fitted, ...(own.checks === "off" && { checks: "all" }), judge_weights };
  if (opened.groups && opened.count > 1) await applyToSet(subject, opened, changes);
  else commit(subject, index, opened, changes, byHandOf(subject)[index]);
  draw();
});

/**
 * In a corrected case every pair counts, also those that the visitor left alone: corrections alone make a judge worse.
 * @type {(own: WorkKinds["judge"]) => WorkKinds["judge"]["corrected"]}
 */
function withCorrections(own) {
  const [corrected, byHand] = [{ ...own.corrected }, byHandOf(pool.of)];
  for (const [index, pairs] of pool.cases) {
    const [name, labels] = [`${pool.of} ${index}`, byHand[index]?.labels];
    if (labels)
      corrected[name] = pairs.map(({ key, inputs, a, b }) => ({ key, inputs, same: labels[a] === labels[b] }));
    else delete corrected[name];
  }
  return corrected;
}

/**
 * The weights that teaching starts from, also for a judge of version 1, whose labels have fewer inputs.
 * `heeded` sets to 0 the inputs from a model that this judge does not use, so that teaching makes it load no other.
 * @param {Weights} judge
 * @param {Teachable} about
 */
function startOf(judge, about) {
  const [names, weights] = [Object.keys(about.signs), { ...about.added, ...judge.weights }];
  const unused = about.models.filter((inputs) => inputs.every((name) => !weights[name])).flat();
  return {
    names,
    start: names.map((name) => weights[name]),
    heeded: (/** @type {number[]} */ inputs) =>
      names.map((name, at) => (unused.includes(name) ? 0 : (inputs[at] ?? 0))),
  };
}

function draw() {
  if (!at || !element.open) return;
  if (!pool.about) return void fill(body, h("p.s-muted", reading ? "Reading the pairs…" : "No pairs could be read."));
  const [place, own, signs] = [at, lesson(pool.about.judge), Object.values(pool.about.signs)];
  const { names, start, heeded } = startOf(own.start, pool.about);
  const corrected = withCorrections(own);
  if (JSON.stringify(corrected) !== JSON.stringify(own.corrected)) return work.put({ ...own, corrected });

  const labelled = new Map([...Object.values(corrected).flat(), ...own.answers].map((each) => [each.key, each]));
  const examples = [...labelled.values()]
    .filter(({ same }) => same !== null)
    .map((example) => ({ ...example, inputs: heeded(example.inputs) }));
  const weights = taught(start, signs, examples);
  const threshold = Number(changesNow().threshold ?? own.start.threshold);
  const odds = (/** @type {Offered} */ pair) => probability(weights, pair.inputs);
  const open = [...pool.cases.values()].flat().filter(({ key }) => !labelled.has(key));
  if (!asking || labelled.has(asking.key))
    [asking] = open.sort((a, b) => Math.abs(odds(a) - threshold) - Math.abs(odds(b) - threshold));

  const unit = place.opened.groups ? "question" : "step";
  const caseLink = (/** @type {number} */ index) =>
    link(`${unit} ${index + 1}`, () => openCase({ subject: place.subject, index, changes: changesNow() }));
  const regrouping = [...pool.cases.keys()]
    .filter((index) => pool.cases.get(index)?.some((pair) => odds(pair) > threshold !== pair.same))
    .sort((a, b) => a - b);
  const [before, after] = errorsBeforeAndAfter(start, signs, examples, threshold);
  const named = Object.fromEntries(names.map((name, input) => [name, weights[input]]));
  const labels = own.start.labels + examples.length;
  const file = { ...own.start, version: pool.about.judge.version, threshold, labels, weights: named };
  fill(
    body,
    h("p.s-muted", `It asks about the ${file.kind} that it is least sure of. Each answer moves its weights.`),
    asking
      ? h(
          ".s-stack.s-verdict",
          h("p", h("b", "Do these mean the same? "), caseLink(asking.index), ` · it says ${percent(odds(asking))}`),
          asking.pieces.map((side) => h("p.s-quote", marked(side))),
        )
      : h("p", reading ? "Reading more pairs…" : "No pair is left here. Open another run or set to go on."),
    h(
      ".s-bar",
      ["Same (S)", "Different (D)", "Skip (K)"].map((label, key) =>
        button(label, () => answer(Object.values(KEYS)[key]), { disabled: !asking }),
      ),
      button("Take back (U)", undo, { class: "s-button s-quiet", disabled: !own.answers.length }),
    ),
    file.labels > 0 &&
      h(
        ".s-stack",
        { role: "status" },
        examples.length > 0 &&
          h(
            "p",
            h(
              "b",
              `Of your ${count(examples.length, "label")}, it got ${before} wrong before and gets ${after} wrong now. `,
            ),
            h("span.s-muted", "Each is held out from the teaching. They are few and hard, so this is only a guide."),
          ),
        h(
          ".s-bar",
          `${regrouping.length} of ${count(pool.cases.size, unit)}${reading ? " read so far" : ""} would regroup`,
          regrouping.slice(0, LISTED).map(caseLink),
        ),
      ),
    h(".s-bar", file.labels > 0 && uses(place, file), live(openFile)),
  );
}

/** @type {(place: Place, file: Weights) => HTMLElement[]} */
function uses(place, file) {
  const [text, settings, forRuns] = [JSON.stringify(file), view.get("settings"), file.kind !== "answers"];
  const inUse = text === (forRuns ? settings?.judge_weights : view.get("answer weights"));
  const use = () => {
    const judge_weights = inUse ? null : text;
    if (forRuns) view.set("settings", { ...settings, judge: "nli", rule: "fitted", judge_weights });
    else view.set("answer weights", judge_weights);
    draw();
  };
  const disabled = changesNow().judge_weights === text;
  const whole = place.opened.groups ? "these samples" : "this run";
  return [
    live(button(`Apply to ${whole}`, () => apply(place, text), { class: "s-button s-primary", disabled })),
    live(
      button(`${inUse ? "Stop using" : "Use"} for new ${forRuns ? "runs" : "questions"}`, use, { "data-key": "use" }),
    ),
    button("Save", () => download("judge.json", text, "application/json")),
  ];
}

work.watch(draw);
