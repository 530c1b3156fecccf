// "Did this merge matter?": runs rollouts to their ends, and says what their final answers show.
import { button, choice, fill, h, link } from "../../semie/view/static/dom.js";
import { brief, shortModel } from "../../semie/view/static/text.js";
import { keeperOfEndings } from "../shell/copies.js";
import { changesNow } from "../shell/edits.js";
import { progressBar, startJob, stateOf } from "../shell/jobs.js";
import { openCase } from "../shell/navigation.js";
import { afterEdits, whenChanged } from "../shell/panel.js";
import { recordingOf } from "../shell/runs.js";
import { newId, view as store, work } from "../shell/store.js";
import { live } from "../site/live.js";
import { endingsTable } from "./endings_table.js";

/**
 * @import { Shown } from "./debugger.js"
 * @typedef {{subject: string, index: number}} Step
 */

const FIRST_RUNS = 8; // the fewest runs that still give a finding if one ending is an outlier
const EVERY = "the whole step";

const progress = progressBar();
const [controls, results] = [h(".s-bar"), h(".s-stack")];
const element = h("section.s-panel.s-stack.s-endings", { hidden: true }, controls, progress.element, results);

/** @param {() => Shown | null} judged the open case, with the judge's verdicts */
export function endingsPanel(judged) {
  whenChanged(
    (shown = judged(), job = endingsJob(shown)) => [
      shown?.subject,
      shown?.index,
      shown?.view,
      store.get("endings pair"),
      job,
      stateOf(job?.id),
    ],
    () => draw(judged()),
  );
  return element;
}

/**
 * Returns the job that runs this step's rollouts to their ends, if there is one.
 * @param {Step | null} step
 */
export const endingsJob = (step) =>
  work.ofKind("endings").find((job) => job.parent === step?.subject && job.index === step?.index);

/** @param {Step} step */
const pairAt = ({ subject, index }) => store.get("endings pair")?.[`${subject} ${index}`] ?? null;

/** @type {(step: Step, places: number[] | null) => void} */
const compare = ({ subject, index }, places) =>
  store.set("endings pair", { ...store.get("endings pair"), [`${subject} ${index}`]: places });

const start = afterEdits(
  async (/** @type {Shown} */ from, /** @type {number[]} */ places, /** @type {number} */ runs) => {
    const { subject, index } = from;
    const parent = await keeperOfEndings(subject, { index, places, runs });
    if (parent !== subject) {
      compare({ subject: parent, index }, pairAt(from));
      if (store.get("clusters")?.subject === subject) openCase({ subject: parent, index, changes: changesNow() });
    }
    for (const earlier of work.ofKind("endings"))
      if (earlier.parent === parent && earlier.index === index) work.remove(earlier.id);
    startJob({
      kind: "endings",
      id: newId(),
      title: `Step ${index + 1}`,
      total: places.length * runs,
      parent,
      index,
      places,
      runs,
    });
  },
);

/** @type {(view: CaseView, place: number) => number} */
const runsOf = (view, place) => view.endings?.rows.find((row) => row.place === place)?.endings.length ?? 0;

/** @param {Shown | null} shown */
function draw(shown) {
  const endings = shown?.view.endings;
  element.hidden = !endings;
  const job = endingsJob(shown);
  progress.update(job && job.done < job.total ? job : undefined);
  if (!shown || !endings) return;
  drawControls(shown, endings);
  const pair = pairAt(shown);
  const rows = endings.rows.filter((row) => !pair || pair.includes(row.place));
  const findings = endings.findings.filter(({ a, b, telling }) =>
    pair ? pair.includes(a) && pair.includes(b) : telling,
  );
  fill(results, rows.length > 0 && [describe(shown, findings), endingsTable(shown.view, endings, rows), key(shown)]);
}

/** @type {(mine: Shown, endings: Endings) => void} */
function drawControls(mine, { most }) {
  const { view, opened, subject } = mine;
  const pair = pairAt(mine);
  const places = pair ?? view.nodes.map((node) => node.place);
  const fewest = Math.min(...places.map((place) => runsOf(view, place)));
  const runs = Math.min(most, fewest < FIRST_RUNS ? FIRST_RUNS : 2 ** Math.floor(Math.log2(fewest) + 1));
  const options = view.nodes.map(({ place, text }) => [place, `#${place + 1} ${brief(text.trim(), 30)}`]);
  /**
   * Returns the place of a wording to compare this one with: one of the same meaning if there is one, or else the first
   * other.
   */
  const partner = (/** @type {DrawnCandidate} */ node) => {
    const others = view.nodes.filter((other) => other !== node);
    return (others.find((other) => other.cluster === node.cluster) ?? others[0]).place;
  };
  const chooseFirst = (/** @type {string} */ value) =>
    compare(mine, value === EVERY ? null : [Number(value), partner(view.nodes[Number(value)])]);
  const first = pair?.[0];
  const copy = work
    .ofKind("endings")
    .findLast((job) => work.get("run", job.parent)?.copyOf === subject && job.index === mine.index);
  const hint = `${shortModel(opened.model ?? "")} writes the rest${recordingOf(subject) ? ", in your own copy of this run" : ""}`;
  fill(
    controls,
    h("h3", "Did this merge matter?"),
    view.nodes.length > 1 && choice("Wordings", [EVERY, ...options], first ?? EVERY, chooseFirst),
    first != null &&
      choice(
        "against",
        options.filter(([place]) => place !== first),
        pair?.[1],
        (value) => compare(mine, [first, Number(value)]),
      ),
    fewest < most && [
      live(
        button(
          fewest < FIRST_RUNS ? `Run each to its end ${runs} times` : `Run more, up to ${runs} times each`,
          () => start(mine, places, runs),
          { disabled: stateOf(endingsJob(mine)?.id) !== "idle", "data-key": "run to the end" },
        ),
      ),
      h("span.s-muted", hint),
    ],
    copy &&
      link("Open your copy of this run, which has more results for these wordings", () =>
        openCase({ subject: copy.parent, index: copy.index }),
      ),
  );
}

/**
 * Lists the findings, with the surprises first and the undecided ones together.
 * @type {(step: Step, findings: PairFinding[]) => HTMLElement}
 */
function describe(step, findings) {
  const name = (/** @type {PairFinding} */ { a, b }) =>
    pairAt(step) ? `#${a + 1} and #${b + 1}` : link(`#${a + 1} and #${b + 1}`, () => compare(step, [a, b]));
  const rank = (/** @type {PairFinding} */ { outcome, merged }) =>
    ({ differ: merged ? 0 : 3, same: merged ? 2 : 1, unknown: merged ? 4 : 5 })[outcome];
  const alike = Map.groupBy(
    findings.toSorted((x, y) => rank(x) - rank(y)),
    (finding) => finding.text,
  );
  return h(
    "ul.s-findings",
    { "aria-live": "polite" },
    [...alike.values()].map((group) =>
      h(
        `li.s-${group[0].outcome}${group[0].merged ? ".s-merged" : ""}`,
        group.map((finding, place) => [place > 0 && ", ", name(finding)]),
        ` were ${group[0].text}`,
      ),
    ),
  );
}

/** @param {Shown} mine */
const key = ({ opened }) =>
  h(
    "p.s-muted",
    `An ending is the rest of the answer, sampled with no search at temperature ${opened.settings.temperature}. A line under a bar is its 95% interval. `,
    "“Leads to” means more than half the time. Click a bar to read its endings.",
  );
