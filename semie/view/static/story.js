// A step and an ending in plain words. The rules' own words, with their arithmetic, are the inspector's.
import { fill, h } from "./dom.js";
import { count, percent, symbols, times } from "./text.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Run } from "./run.js"
 */

/** A step plays in three beats. */
export const BEATS = { sample: 0, merge: 1, branch: 2 };

/**
 * Whether a judge grouped this step, and nobody overruled it.
 * @param {Frame | undefined} step
 */
export const hasBeats = (step) => Boolean(step?.meanings && !step.edit);

/** @param {Settings} settings */
export const unitOf = ({ unit, lookahead }) =>
  unit === "sentence" ? "sentence" : lookahead === 1 ? "token" : `${lookahead} tokens`;

/** @param {Frame} step */
export const triesOf = (step) => step.nodes.reduce((sum, node) => sum + node.count, 0);

/**
 * The rule's headline, counting the wordings that the picture shows, and only as far as the step has come.
 * @type {(step: DescribedStep, beat?: number) => string}
 */
export function plainHeadline(step, beat = BEATS.branch) {
  const wordings = count(step.nodes.length, "wording");
  if (beat === BEATS.sample) return wordings;
  const headline = step.headline.replace(/^[\d,]+ samples?/, wordings);
  return beat === BEATS.merge ? headline.replace(/, (so|cut to) .*/, "") : headline;
}

/** @type {(step: Frame, settings: Settings) => [name: string, words: string][]} */
export function beatsOf(step, settings) {
  const [tries, wordings, meanings] = [triesOf(step), step.nodes.length, step.cards.length];
  const kept = step.nodes.filter((node) => node.fate === "kept");
  const [ended, dropped] = [kept.filter((node) => node.finished).length, meanings - kept.length];
  const sample = `The model writes the next ${unitOf(settings)} ${times(tries)}${wordings < tries ? `, in ${count(wordings, "wording")}` : ""}.`;

  let merge = `A judge finds ${meanings} meanings. Wordings that agree pool their weight.`;
  if (meanings === wordings) merge = "A judge finds that no two of them mean the same.";
  if (meanings === 1)
    merge = wordings > 1 ? "A judge finds that they all mean the same." : "There is nothing to merge.";

  const goingOn = step.cards.filter(({ lead }) => step.nodes.some((node) => node.id === lead && !node.finished)).length;
  const votesByWeight = settings.weights === "carried" && settings.pick === "vote";
  if (goingOn && goingOn < meanings && !votesByWeight)
    merge = `A judge finds ${count(goingOn, "meaning")} in those that go on. Those that end are answers, and stay apart.`;

  let branch = "The meanings differ, so each is kept.";
  if (goingOn && goingOn < meanings)
    branch = `There is room for ${count(step.width, "branch")}, and ${kept.length - ended} can go on.`;
  if (dropped) branch = `It keeps ${kept.length}, and drops ${dropped} as too light.`;
  if (meanings === 1) branch = "With one meaning, there is no need to branch.";
  if (ended === kept.length) branch += " The text ends here.";
  return [
    ["Sample", sample],
    ["Merge", merge],
    ["Branch", branch],
  ];
}

/**
 * The answers in the groups that they voted in, the winning one first, and why it won.
 * @type {(run: Run, ending: Conclusion) => {
 *   groups: {answers: Conclusion["answers"], won: boolean, final: string | null, standing: string}[],
 *   reason: string,
 *   open: {share: string, words: string} | null,
 * }}
 */
export function verdictOf(run, { answers, rule, why, open, settled }) {
  const byWeight = run.header.settings.weights === "carried";
  const groups = [...Map.groupBy(answers, (answer) => answer.ballot ?? answer.node).values()].map((members) => {
    const [{ votes, score, final }] = members;
    const standing = votes == null ? score.toFixed(2) : byWeight ? percent(votes) : count(votes, "vote");
    return {
      answers: members.toSorted((a, b) => Number(b.won) - Number(a.won)),
      won: members.some((answer) => answer.won),
      final,
      standing: rule === "vote" ? standing : run.header.scored ? `score ${standing.replace("-", "−")}` : "no score",
    };
  });
  const [first, second] = groups.map((group) => group.answers[0]);
  const left = open.reduce((sum, [, weight]) => sum + weight, 0);
  const words = settled ? "unfinished: too little to change the winner" : "unfinished at the length limit";

  // Cut answers, and votes that nobody cast, are left to the rule's own words.
  const clear = first.won && !first.cut && (first.votes ?? first.score) > (second?.votes ?? second?.score ?? -Infinity);
  let reason = why;
  if (clear && rule === "score" && second) reason = `The model rates it likeliest of ${answers.length} answers.`;
  if (clear && first.ballot != null) {
    const [ours, theirs] = groups.map((group) => group.standing);
    const most = byWeight ? "The most weight ends in this answer" : "It has the most votes";
    reason = second ? `${most}: ${ours} against ${theirs}.` : "Every branch that ended gives this answer.";
  }
  const tied = groups.filter(({ answers: [{ ballot, votes }] }) => ballot != null && votes === first.votes).length - 1;
  if (tied > 0 && first.won && !first.cut && run.header.scored)
    reason = `No clear winner: it ties with ${count(tied, "other answer")}, and the model rates it likeliest.`;
  return { groups, reason, open: left ? { share: percent(left), words } : null };
}

/**
 * The strip under the picture. A click on a beat shows it again.
 * @param {(beat: number) => unknown} onBeat
 */
export function stepStory(onBeat) {
  const [title, actions, note] = [h("h3"), h("span.s-bar.s-step-actions"), h("p.s-muted")];
  const beats = Object.values(BEATS).map((beat) => h(".s-beat", { onclick: () => onBeat(beat) }));
  const row = h(".s-beats", { role: "group", "aria-label": "The three beats of this step" }, beats);
  const element = h("section.s-step", h(".s-bar", title, h(".s-spacer"), actions), row, note);

  /** @type {(run: Run, index: number, beat: number, node: TreeNode | undefined, own: Child) => void} */
  function update(run, index, beat, node, own) {
    const step = run.steps[index];
    fill(title, h("span.s-muted", `Step ${index + 1}: `), plainHeadline(step, beat));
    fill(actions, own);
    row.hidden = !hasBeats(step);
    note.hidden = hasBeats(step);
    const why = node && symbols(`${step.clusters[node.cluster].letter}: ${node.why}`);
    fill(note, step.edit && !step.written ? `Edited: ${step.edit}` : why);
    for (const [place, [name, words]] of beatsOf(step, run.header.settings).entries()) {
      fill(beats[place], h("b", `${place + 1}. ${name}`), " ", h("span", words));
      beats[place].classList.toggle("s-now", place === beat);
      beats[place].classList.toggle("s-under-way", place === beat && beat < BEATS.branch);
      beats[place].classList.toggle("s-to-come", place > beat);
    }
  }
  return { element, update };
}
