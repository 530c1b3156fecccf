// Fits the judge's weights to labels, as semie/explain/teaching.py does. It runs in the browser so that a site needs no
// server.

const [PULL, SWEEPS, FOLDS] = [0.6, 200, 10];

const logistic = (/** @type {number} */ odds) => 1 / (1 + Math.exp(-odds));

/** @type {(weights: number[], inputs: number[]) => number} */
const logOdds = (weights, inputs) => inputs.reduce((sum, input, at) => sum + input * weights[at], 0);

/**
 * Returns the probability that a pair with these inputs means the same.
 * @type {typeof logOdds}
 */
export const probability = (weights, inputs) => logistic(logOdds(weights, inputs));

/**
 * Returns the weights fitted to the examples by logistic regression, with a penalty for moving away from `start`. It
 * updates one weight at a time, and each weight keeps the sign that `signs` gives it.
 * @type {(start: number[], signs: number[], examples: Example[]) => number[]}
 */
export function taught(start, signs, examples) {
  // Labels of only one class would teach the judge always to say that class. So the labels of one class together weigh
  // at most about three times those of the other.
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
 * Returns how many examples are judged wrongly before teaching, and how many after. The second number is
 * cross-validated: each example is judged by weights that were fitted without it.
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
