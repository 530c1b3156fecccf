"""Intervals, the Pareto frontier and paired comparison."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(correct: int, n: int) -> tuple[float, float]:
    """Returns the 95% Wilson interval for an accuracy, which remains reliable at small n and at 0% or 100%."""
    # Computed by hand, because importing scipy would delay the page's first plot by seconds.
    middle, half = correct + _Z**2 / 2, _Z * math.sqrt(correct * (n - correct) / (n or 1) + _Z**2 / 4)
    return (middle - half) / (n + _Z**2) if correct else 0.0, (middle + half) / (n + _Z**2) if correct < n else 1.0


def pareto_frontier(points: Sequence[tuple[float, float]]) -> list[int]:
    """Returns the indices of the (cost, accuracy) points that no other point dominates, cheapest first."""
    frontier: list[int] = []
    for index in sorted(range(len(points)), key=lambda index: (points[index][0], -points[index][1])):
        if not frontier or points[index][1] > points[frontier[-1]][1] or points[index] == points[frontier[-1]]:
            frontier.append(index)
    return frontier


@dataclass(frozen=True)
class Paired:
    """A paired comparison of two sets of results, on the n problems that both have."""

    n: int
    fixed: list[str]  # wrong before, right after
    broken: list[str]
    difference: float  # accuracy after minus accuracy before
    interval: tuple[float, float]  # 95%, for the difference
    p_value: float  # McNemar's exact test, two-sided


def paired(before: Mapping[str, bool], after: Mapping[str, bool]) -> Paired:
    """Compares two sets of results, each of which maps a problem's id to whether it was answered correctly."""
    from scipy.stats import binomtest

    shared = [problem for problem in before if problem in after]
    fixed = [problem for problem in shared if after[problem] and not before[problem]]
    broken = [problem for problem in shared if before[problem] and not after[problem]]
    n, gains, losses = len(shared), len(fixed), len(broken)
    # Agresti and Min's interval: half a problem added to each cell of the 2 × 2 table, so it never has zero width.
    centre = (gains - losses) / (n + 2)
    half = _Z * math.sqrt(gains + losses + 1 - (gains - losses) ** 2 / (n + 2)) / (n + 2)
    interval = max(-1.0, centre - half), min(1.0, centre + half)
    p_value = float(binomtest(gains, gains + losses).pvalue) if gains + losses else 1.0
    return Paired(n, fixed, broken, (gains - losses) / max(n, 1), interval, p_value)
