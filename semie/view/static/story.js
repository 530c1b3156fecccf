// Describes a step, an ending and the figure's key in plain words. The inspector shows the rules' exact explanations.
import { count, nats, percent, times } from "./text.js";

/** @import { Run } from "./run.js" */

/** A step plays in four beats. */
export const BEATS = { sample: 0, merge: 1, measure: 2, branch: 3 };

/**
 * Whether a judge grouped this step, and nobody overruled it.
 * @param {Frame | undefined} step
 */
export const hasBeats = (step) => Boolean(step?.meanings && !step.edit);

/**
 * Returns what one step writes, in words: "sentence", "token" or a number of tokens.
 * @param {Settings} settings
 */
export const unitOf = ({ unit, lookahead }) =>
  unit === "sentence" ? "sentence" : lookahead === 1 ? "token" : `${lookahead} tokens`;

/**
 * Returns how many samples a step drew, counting repeats.
 * @param {Frame} step
 */
export const samplesOf = (step) => step.nodes.reduce((sum, node) => sum + node.count, 0);

/**
 * Returns a step's headline, with its count of samples replaced by the count of wordings that the figure shows. It
 * leaves out what happens after `beat`.
 * @type {(step: DescribedStep, beat?: number) => string}
 */
export function plainHeadline(step, beat = BEATS.branch) {
  const wordings = count(step.nodes.length, "wording");
  if (beat === BEATS.sample) return wordings;
  const headline = step.headline.replace(/^[\d,]+ samples?/, wordings);
  return beat < BEATS.branch ? headline.replace(/, (so|cut to) .*/, "") : headline;
}

/**
 * Returns the lines of a step's derivation that start with one of these symbols.
 * @type {(step: Frame, symbols: string[]) => string[]}
 */
export const equationsOf = (step, symbols) =>
  step.derivation.map(([, line]) => line).filter((line) => symbols.some((symbol) => line.startsWith(symbol)));

/**
 * Returns the name of each beat, and one or two lines on what happens in it at this step.
 * @type {(step: Frame, settings: Settings) => [name: string, ...lines: string[]][]}
 */
export function beatsOf(step, settings) {
  const [samples, wordings, meanings] = [samplesOf(step), step.nodes.length, step.cards.length];
  const kept = step.nodes.filter((node) => node.fate === "kept");
  const [ended, dropped] = [kept.filter((node) => node.finished).length, meanings - kept.length];
  const sample = `The model writes the next ${unitOf(settings)} ${times(samples)}${wordings < samples ? `, in ${count(wordings, "wording")}` : ""}.`;

  let merge = `A second model, the judge, finds ${meanings} meanings. Wordings that say the same merge.`;
  if (meanings === wordings) merge = "A judge finds that no two of them mean the same.";
  if (meanings === 1)
    merge = wordings > 1 ? "A judge finds that they all mean the same." : "There is nothing to merge.";
  const goingOn = step.cards.filter(({ lead }) => step.nodes.some((node) => node.id === lead && !node.finished)).length;
  if (goingOn && goingOn < meanings && /meanings? and /.test(step.headline))
    merge = `A judge finds ${count(goingOn, "meaning")} in the unfinished samples. The finished ones are answers, and are not merged with them.`;

  const [entropy, ...width] = equationsOf(step, ["Ĥ_sem", "N_eff", "B_t"]);
  const measure = [entropy ?? `Ĥ_sem = ${nats(step.entropy ?? 0)}`, width.join(", so ")];

  const outcomes = [
    kept.length > ended && `${count(kept.length - ended, "branch")} ${kept.length - ended > 1 ? "go" : "goes"} on`,
    ended > 0 && `${count(ended, "text")} ${ended > 1 ? "end" : "ends"} here`,
    dropped > 0 && `${count(dropped, "lighter meaning")} ${dropped > 1 ? "are" : "is"} dropped`,
  ];
  return [
    ["Sample", sample],
    ["Merge", merge],
    ["Measure", ...measure],
    ["Branch", `${outcomes.filter(Boolean).join(", and ")}.`],
  ];
}

/**
 * Returns the answers in the groups that they voted in, with the winning group first. `reason` says why it won, and
 * `open` how much weight is in unfinished branches.
 * @type {(run: Run, ending: Conclusion) => {
 *   groups: {answers: Conclusion["answers"], won: boolean, final: string | null, standing: string}[],
 *   reason: string,
 *   open: string,
 * }}
 */
export function standingsOf(run, { answers, rule, why, open, settled }) {
  const byWeight = run.header.settings.weights === "carried";
  const isOwn = run.steps.every((step) => step.written);
  /** @param {FinalAnswer} answer */
  function standingOf({ votes, score, ballot }) {
    if (isOwn) return "";
    if (rule === "score") return run.header.scored ? `score ${score.toFixed(2).replace("-", "−")}` : "no score";
    return ballot === null ? "no vote" : byWeight ? percent(votes ?? 0) : count(votes ?? 0, "vote");
  }
  const groups = [...Map.groupBy(answers, (answer) => answer.ballot ?? answer.node).values()].map((members) => ({
    answers: members.toSorted((a, b) => Number(b.won) - Number(a.won)),
    won: members.some((answer) => answer.won),
    final: members[0].final,
    standing: standingOf(members[0]),
  }));
  const [first, second] = groups.map((group) => group.answers[0]);
  const left = open.reduce((sum, [, weight]) => sum + weight, 0);
  const words = settled ? "too little to change the winner" : "cut at the length limit";

  // If the winner was cut short or has no clear lead, the reason stays the rule's own explanation, `why`.
  const clear = first.won && !first.cut && (first.votes ?? first.score) > (second?.votes ?? second?.score ?? -Infinity);
  let reason = why;
  if (clear && rule === "score" && second) reason = `The model rates it likeliest of ${answers.length} answers.`;
  if (clear && first.ballot != null) {
    const [ours, theirs] = groups.map((group) => group.standing);
    const most = byWeight ? "The branches that give this answer have the most weight" : "It has the most votes";
    reason = second ? `${most}: ${ours} against ${theirs}.` : "Every branch that ended gives this answer.";
  }
  const tied = groups.filter(({ answers: [{ ballot, votes }] }) => ballot != null && votes === first.votes).length - 1;
  if (tied > 0 && first.won && !first.cut && run.header.scored)
    reason = `No clear winner: it ties with ${count(tied, "other answer")}, and the model rates it likeliest.`;
  return { groups, reason: isOwn ? "" : reason, open: left ? `${percent(left)}: ${words}` : "" };
}

/**
 * Returns what the marks of this run's figure mean. The page draws each `mark`, and a saved figure writes its `name`.
 * @type {(run: Run) => {mark: string, name: string, words: string}[]}
 */
export function keyOf({ header, steps }) {
  const nodes = (/** @type {TreeNode["fate"]} */ fate) => steps.some((step) => step.nodes.some((n) => n.fate === fate));
  const measured = steps.some((step) => step.entropy !== null);
  const weight = header.settings.weights === "carried" ? "its weight" : "its weight within the step";
  const entropy = header.judged ? "how much the meanings differ (0 if all agree)" : "how unsure the model is";
  return [
    measured && { mark: "bar", name: "Solid bar", words: entropy },
    measured && header.judged && { mark: "outline", name: "Outline", words: "how much the wordings differ" },
    { mark: "line", name: "Line", words: `a branch, as thick as ${weight}` },
    nodes("merged") && { mark: "merged", name: "=", words: "merged: a small model judged it the same" },
    nodes("pruned") && { mark: "dropped", name: "×", words: "dropped" },
    steps.some((step) => step.fork) && { mark: "leading", name: "Tint", words: "the chosen text" },
  ].filter((each) => !!each);
}
