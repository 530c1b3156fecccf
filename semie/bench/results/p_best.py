"""P(best | λ): how likely each method is to have the highest utility (the paper's Appendix B)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LAMBDAS = tuple(step / 100 for step in range(101))
DRAWS = 4000


@dataclass(frozen=True, order=True)
class Observed:
    """The results of one configuration (a method at a budget): the number right, and the tokens for each problem."""

    correct: int
    tokens: tuple[float, ...]


def p_best(methods: Mapping[str, Sequence[Observed]], draws: int = DRAWS) -> dict[str, list[float]]:
    """Returns, for each method, the probability that it has the highest utility at each of `LAMBDAS`.

    The result does not depend on the order of the methods or of the problems.
    """
    data = {
        name: tuple(sorted(Observed(seen.correct, tuple(sorted(seen.tokens))) for seen in methods[name]))
        for name in sorted(methods)
    }
    configurations = [seen for budgets in data.values() for seen in budgets]
    starts = np.cumsum([0] + [len(budgets) for budgets in data.values()])[:-1]
    rng = np.random.default_rng(0)

    # [configuration, draw]
    accuracy = np.array([rng.beta(c.correct + 1, len(c.tokens) - c.correct + 1, draws) for c in configurations])
    cost = _normalised(np.array([_bootstrap_means(c.tokens, draws, rng) for c in configurations]))

    shares = np.empty((len(data), len(LAMBDAS)))
    for column, weight in enumerate(LAMBDAS):
        utility = np.maximum.reduceat(weight * accuracy + (1 - weight) * (1 - cost), starts)  # [method, draw]
        best = utility >= utility.max(axis=0) - 1e-12
        shares[:, column] = (best / best.sum(axis=0)).mean(axis=1)

    # Average over methods with identical data, so that Monte Carlo noise does not rank them.
    return {name: shares[[other == data[name] for other in data.values()]].mean(axis=0).tolist() for name in methods}


def _bootstrap_means(tokens: Sequence[float], draws: int, rng: np.random.Generator) -> NDArray[np.float64]:
    values = np.array(tokens, dtype=np.float64)
    at_once = max(1, 1_000_000 // len(values))  # bounds the memory
    sizes = [min(at_once, draws - done) for done in range(0, draws, at_once)]
    return np.concatenate([rng.choice(values, (size, len(values))).mean(axis=1) for size in sizes])


def _normalised(cost: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scales each draw's costs to [0, 1] across configurations. If they are equal up to rounding, all become 0."""
    low, spread = cost.min(axis=0), np.ptp(cost, axis=0)
    return np.divide(cost - low, spread, out=np.zeros_like(cost), where=spread > 1e-9 * low)
