"""Turns the trained model's scores into probabilities. `python -m benchmarks.doubt --calibrate` fits the weights."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from semie.trace import Scores

FILE = Path(str(files("semie.assets")), "judges", "claims.json")
_SUREST = 1e-4  # scores are rounded to this


@dataclass(frozen=True)
class Calibration:
    """Three logistic regressions. Each has its intercept first, and then a weight for each input."""

    source: Sequence[float]
    samples: Sequence[float]
    answer: Sequence[float]


@cache
def calibration() -> Calibration:
    return Calibration(**json.loads(FILE.read_bytes()))


def source_inputs(scores: Scores) -> list[float]:
    """For the chance that the source does not back a sentence."""
    return [_logit(1 - scores.entailment)]


def samples_inputs(scores: Sequence[Scores]) -> list[float]:
    """For the chance that a sentence is false, from what each other sample says on it."""
    return [_logit(fmean(1 - each.entailment for each in scores))]


def answer_inputs(doubts: Sequence[float]) -> list[float]:
    """For the chance that an answer has any unbacked sentence."""
    return [_logit(max(doubts))]


def probability(weights: Sequence[float], inputs: Sequence[float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * value for weight, value in zip(weights, [1, *inputs], strict=True))))


def _logit(chance: float) -> float:
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    return math.log(chance / (1 - chance))
