"""Measures how well a score separates wrong answers from right ones. A higher score means more doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000

Counts = NDArray[np.int64]
CurvePoint = tuple[float, float]


@dataclass(frozen=True)
class CountsByScore:
    """The numbers of right and wrong answers at each distinct score, lowest score first.

    Answers with equal scores are counted together, because no threshold can separate them.
    """

    right: Counts
    wrong: Counts


def tally(scores: Sequence[float], correct: Sequence[bool]) -> CountsByScore:
    levels, level_of = np.unique(scores, return_inverse=True)
    right = np.array(correct, dtype=bool)
    return CountsByScore(*(np.bincount(level_of[chosen], minlength=len(levels)) for chosen in (right, ~right)))


def auroc(counts: CountsByScore) -> float:
    """Returns the AUROC: the probability that a wrong answer scores above a right one, with ties counting half."""
    right_below = counts.right.cumsum() - counts.right / 2
    return float(counts.wrong @ right_below / (counts.wrong.sum() * counts.right.sum()))


def auroc_interval(counts: CountsByScore, seed: int = 0) -> CurvePoint:
    """Returns a 95% bootstrap interval for the AUROC.

    Right and wrong answers are resampled separately, so that every resample has both.
    """
    generator = np.random.default_rng(seed)

    def resampled(own: Counts) -> Counts:
        return generator.multinomial(own.sum(), own / own.sum())

    values = [auroc(CountsByScore(resampled(counts.right), resampled(counts.wrong))) for _ in range(RESAMPLES)]
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high


def roc_curve(counts: CountsByScore) -> list[CurvePoint]:
    """Returns the ROC curve: (share of right answers flagged, share of wrong ones flagged) as the threshold falls."""
    right, wrong = ((own[::-1].cumsum() / own.sum()).tolist() for own in (counts.right, counts.wrong))
    return [(0.0, 0.0), *zip(right, wrong, strict=True)]


def rejection_curve(counts: CountsByScore) -> list[CurvePoint]:
    """Returns (share of questions refused, accuracy on the rest) at each threshold, from the highest down."""
    kept = (counts.right + counts.wrong).cumsum()
    refused, accuracy = (1 - kept / kept[-1]).tolist(), (counts.right.cumsum() / kept).tolist()
    return list(zip(refused, accuracy, strict=True))[::-1]
