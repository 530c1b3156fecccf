// How labels move the judge's weights, as in semie/explain/teaching.py. It runs here so that a site needs no server.

const [PULL, SWEEPS, FOLDS] = [0.6, 200, 10];

const logistic = (/** @type {number} */ odds) => 1 / (1 + Math.exp(-odds));

/** @type {(weights: number[], inputs: number[]) => number} */
const logOdds = (weights, inputs) => inputs.reduce((sum, input, at) => sum + input * weights[at], 0);

/** @type {typeof logOdds} */
export const probability = (weights, inputs) => logistic(logOdds(weights, inputs));

/**
 * Logistic regression, one weight at a time, with a pull back to `start`.
 * @type {(start: number[], signs: number[], examples: Example[]) => number[]}
 */
export function taught(start, signs, examples) {
  // Labels of one class alone would teach it always to say that, so a class counts at most thrice the other.
  const alike = examples.filter(({ same }) => same).length;
  const rows = examples.map(({ inputs, same }) => {
    const own = same ? alike : examples.length - alike;
    return {
      inputs,
      same,
      share: Math.min(1, (3 * (examples.length - own) + 0.25) / own),
      odds: logOdds(start, inputs),
    };
  });
  const weights = [...start];
  for (let turn = 0; turn < SWEEPS * start.length; turn++) {
    const at = turn % start.length;
    let [slope, curvature] = [PULL * (weights[at] - start[at]), PULL];
    for (const { inputs, same, share, odds } of rows) {
      slope += share * (logistic(odds) - Number(same)) * inputs[at];
      curvature += (share * inputs[at] ** 2) / 4;
    }
    const step = (weights[at] - slope / curvature) * signs[at] >= 0 ? -slope / curvature : -weights[at];
    weights[at] += step;
    for (const row of rows) row.odds += step * row.inputs[at];
  }
  return weights.map((weight) => Number(weight.toFixed(3)));
}

/**
 * How many of the examples are judged wrongly before, and by weights that were taught on the others alone.
 * @type {(start: number[], signs: number[], examples: Example[], threshold: number) => number[]}
 */
export function errorsBeforeAndAfter(start, signs, examples, threshold) {
  const without = (/** @type {number} */ fold) => examples.filter((_, at) => at % FOLDS !== fold);
  const folds = examples.slice(0, FOLDS).map((_, fold) => taught(start, signs, without(fold)));
  return [() => start, (/** @type {number} */ at) => folds[at % FOLDS]].map(
    (weightsFor) =>
      examples.filter(({ inputs, same }, at) => probability(weightsFor(at), inputs) > threshold !== same).length,
  );
}
