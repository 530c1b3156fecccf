// "Teach the judge": asks the visitor to label one pair at a time, the least certain first, and shows what their labels
// change.
import { button, fill, h, link } from "../../semie/view/static/dom.js";
import { count, percent } from "../../semie/view/static/text.js";
import { byHandOf, changesNow } from "../shell/edits.js";
import { once } from "../shell/errors.js";
import { fileButton, fold } from "../shell/fields.js";
import { openCase } from "../shell/navigation.js";
import { isSame, Panel, whenChanged } from "../shell/panel.js";
import { ask } from "../shell/server.js";
import { view, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { canAsk } from "../site/replies.js";
import { caseOnShow, casePanel } from "./case.js";
import { marked } from "./evidence.js";
import { otherJudges, uses } from "./judge_uses.js";
import { judgeFor, learned, openJudge, withCorrections } from "./judges.js";
import { probability } from "./learning.js";

/**
 * @import { OpenCase } from "./case.js"
 * @import { Offered } from "./judges.js"
 * @typedef {object} Pool the pairs of one run or set, as far as they are read
 * @property {Map<number, Offered[]>} cases
 * @property {Teachable} [about]
 * @property {Offered} [asking] it stays until it is answered, whatever arrives meanwhile
 */

const LISTED = 12; // the most links that are listed to cases that would regroup
/** @type {Record<string, boolean | null>} */
const KEYS = { s: true, d: false, k: null };

const body = h(".s-stack");
export const element = fold("teach", "Teach the judge", body);
element.classList.add("s-teach");

/** @type {Map<string, Pool>} by subject */
const pools = new Map();

/** @type {(subject: string) => Pool} */
function poolOf(subject) {
  const pool = pools.get(subject) ?? { cases: new Map() };
  pools.set(subject, pool);
  return pool;
}

/** Returns the open case, or null if it is a step of a decoder that has no judge. */
function teachableCase() {
  const open = caseOnShow();
  return open?.run && !open.run.header.judged ? null : open;
}

/**
 * Returns the next case whose pairs have not been fetched. The case on show comes first, so that teaching can start at
 * once.
 */
function nextUnread() {
  const open = teachableCase();
  if (!open || !view.get("open teach")) return null;
  const index = [open.index, ...Array(open.opened.count).keys()].find((each) => !poolOf(open.subject).cases.has(each));
  return index != null && { subject: open.subject, index };
}

/** @param {{subject: string, index: number}} place */
async function readCase(place) {
  const [pool, { index }] = [poolOf(place.subject), place];
  // A site may hold no scores for a run that its host added.
  const about = (await canAsk("clusters.teachable", place)) ? await ask("clusters.teachable", place) : undefined;
  const textsOf = (/** @type {PairView["pieces"]} */ sides) =>
    sides.map((side) => side.map(([text]) => text).join("")).sort();
  pool.about = about ?? pool.about;
  pool.cases.set(index, about?.pairs.map((pair) => ({ ...pair, index, key: textsOf(pair.pieces).join("\n") })) ?? []);
}

const reader = new Panel({ parent: casePanel, wants: nextUnread, load: readCase });
const isReading = () => Boolean(nextUnread()) && !(reader.isCurrent && reader.refusal);

whenChanged((open = teachableCase()) => {
  const here = open && [open.subject, open.index, poolOf(open.subject).cases.size, byHandOf(open.subject)];
  const inUse = [view.get("settings")?.judge_weights, view.get("answer weights"), view.get("judges of weights")];
  return [here, isReading(), view.get("open teach"), changesNow(), inUse, ...work.ofKind("judge")];
}, draw);

// Removing a judge closes this section. Otherwise the corrections here would at once teach a new judge in its place.
let judgesKept = work.ofKind("judge").length;
work.watch(() => {
  const kept = work.ofKind("judge").length;
  if (kept < judgesKept) view.set("open teach", false);
  judgesKept = kept;
});

/**
 * Returns the open case, its pool of pairs, and the judge that learns from them. It is falsy until the first pairs have
 * arrived.
 */
function teaching() {
  const open = teachableCase();
  const pool = open && poolOf(open.subject);
  return open && pool?.about && { open, pool, about: pool.about, judge: judgeFor(open.subject, pool.about.judge) };
}

/**
 * Labels the pair on show, or skips it if `same` is null. It ignores the second click of a double click, which would
 * label a pair that nobody has read.
 */
const answer = once((/** @type {boolean | null} */ same) => {
  const { pool, judge } = teaching() ?? {};
  if (!pool?.asking || !judge) return;
  const { key, inputs } = pool.asking;
  pool.asking = undefined;
  work.put({ ...judge, answers: [...judge.answers, { key, inputs, same }] });
});

const undo = once(() => {
  const { pool, judge } = teaching() ?? {};
  if (!pool || !judge?.answers.length) return;
  pool.asking = [...pool.cases.values()].flat().find(({ key }) => key === judge.answers.at(-1)?.key);
  work.put({ ...judge, answers: judge.answers.slice(0, -1) });
});

addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).closest?.("input, textarea, select, dialog");
  const isCommand = event.ctrlKey || event.metaKey || event.altKey;
  if (!view.get("open teach") || !element.clientWidth || typing || isCommand || event.repeat) return;
  const key = event.key.toLowerCase();
  if (key in KEYS) answer(KEYS[key]);
  if (key === "u") undo();
});

const openFile = fileButton("Open", async (file) => {
  const about = teaching()?.about;
  if (about) openJudge(await ask("clusters.open_judge", { file }), file.name, about);
});

function draw() {
  element.hidden = !teachableCase();
  if (!view.get("open teach")) return;
  const now = teaching();
  if (!now) return void fill(body, h("p.s-muted", isReading() ? "Reading the pairs…" : "No pairs could be read."));
  const { open, pool, about, judge } = now;
  const corrected = withCorrections(judge, open.subject, pool.cases);
  // Storing the judge calls `draw` again.
  if (!isSame(corrected, judge.corrected)) return work.put({ ...judge, corrected });

  const fit = learned(judge, about);
  const chanceOfSame = (/** @type {Offered} */ pair) => probability(fit.weights, pair.inputs);
  const sureness = (/** @type {Offered} */ pair) => Math.abs(chanceOfSame(pair) - fit.file.threshold);
  const unlabelled = [...pool.cases.values()].flat().filter(({ key }) => !fit.labelled.has(key));
  if (!pool.asking || fit.labelled.has(pool.asking.key))
    [pool.asking] = unlabelled.sort((a, b) => sureness(a) - sureness(b));
  const { asking } = pool;

  fill(
    body,
    h(
      "p.s-muted",
      `The judge asks about the ${fit.file.kind} that it is least sure of, and learns from each of your answers.`,
    ),
    judge.title &&
      h(
        "p",
        `Teaching starts from ${judge.title}. It uses only the corrections that you made after you opened that judge.`,
      ),
    asking
      ? h(
          ".s-stack.s-verdict",
          h(
            "p",
            h("b", "Do these mean the same? "),
            caseLink(open, asking.index),
            ` · it says ${percent(chanceOfSame(asking))}`,
          ),
          asking.pieces.map((side) => h("p.s-quote", marked(side))),
        )
      : h("p", isReading() ? "Reading more pairs…" : "No pair is left here. Open another run or set to go on."),
    h(
      ".s-bar",
      ["Same (S)", "Different (D)", "Skip (K)"].map((label, key) =>
        button(label, () => answer(Object.values(KEYS)[key]), { disabled: !asking }),
      ),
      button("Take back (U)", () => undo(), { class: "s-button s-quiet", disabled: !judge.answers.length }),
    ),
    fit.file.labels > 0 && effects(open, pool, fit),
    h(".s-bar", fit.file.labels > 0 && uses(open, judge, fit.file), live(openFile)),
    otherJudges(open, judge, about),
  );
}

const unitOf = (/** @type {OpenCase} */ open) => (open.opened.groups ? "question" : "step");

/** @type {(open: OpenCase, index: number) => HTMLElement} */
const caseLink = (open, index) =>
  link(`${unitOf(open)} ${index + 1}`, () => openCase({ subject: open.subject, index, changes: changesNow() }));

/**
 * Says how many labels the judge gets wrong, and which cases it would regroup.
 * @type {(open: OpenCase, pool: Pool, fit: ReturnType<typeof learned>) => HTMLElement}
 */
function effects(open, { cases }, { file, weights, examples, errors }) {
  const flips = (/** @type {Offered} */ pair) => probability(weights, pair.inputs) > file.threshold !== pair.same;
  const regrouping = [...cases.keys()].filter((index) => cases.get(index)?.some(flips)).sort((a, b) => a - b);
  const [before, after] = errors();
  return h(
    ".s-stack",
    { role: "status" },
    examples.length > 0 &&
      h(
        "p",
        h(
          "b",
          `Of your ${count(examples.length, "label")}, it got ${before} wrong before and gets ${after} wrong now. `,
        ),
        h(
          "span.s-muted",
          "For this count, each label is left out of the teaching in turn and then tested. You labelled only a few hard cases, so it is a rough guide.",
        ),
      ),
    h(
      ".s-bar",
      `${regrouping.length} of ${count(cases.size, unitOf(open))}${isReading() ? " read so far" : ""} would regroup`,
      regrouping.slice(0, LISTED).map((index) => caseLink(open, index)),
    ),
  );
}
