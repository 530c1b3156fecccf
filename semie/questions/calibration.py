"""Turns the trained model's scores into probabilities. `python -m benchmarks.doubt --calibrate` fits the numbers."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from semie.judges.inputs import log_odds
from semie.trace import Scores

FILE = Path(str(files("semie.assets")), "judges", "claims.json")
_WORST = 3  # how many of the most doubted sentences count; counting all would flag every long answer


@dataclass(frozen=True)
class Scale:
    """Platt scaling: the log odds of a probability are a weighted sum of the log odds of some scores."""

    slopes: Sequence[float]
    intercept: float

    def __call__(self, *scores: float) -> float:
        weighed = sum(slope * log_odds(score) for slope, score in zip(self.slopes, scores, strict=True))
        return 1 / (1 + math.exp(-weighed - self.intercept))


@dataclass(frozen=True)
class Calibration:
    source: Scale  # maps the model's score to the probability that the source does not support a sentence
    samples: Scale  # maps the result of `over_samples` to the probability that a sentence is false
    answer: Scale  # maps the result of `any_of_the_worst` to the doubt in an answer that has a source


@cache
def calibration() -> Calibration:
    return Calibration(**{name: Scale(**scale) for name, scale in json.loads(FILE.read_bytes()).items()})


def over_samples(scores: Sequence[Scores]) -> tuple[float, float]:
    """Returns two means over the samples: the probability of not supporting a sentence, and of contradicting it."""
    return fmean(1 - each.entailment for each in scores), fmean(each.contradiction for each in scores)


def any_of_the_worst(doubts: Sequence[float]) -> float:
    """Returns the probability that at least one of the three most doubted sentences is unsupported, if independent."""
    return 1 - math.prod(1 - doubt for doubt in sorted(doubts)[-_WORST:])
