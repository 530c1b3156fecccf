"""Lesson 4: how near m samples come to the true semantic entropy."""

import math
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any

from semie.app.learn.lessons.toy import SENTENCES, WORDS, meaning_masses, toy_run
from semie.clusters import weigh_clusters
from semie.equations import entropy
from semie.settings import ESTIMATORS, Settings
from semie.trace import Step

SAMPLE_SIZES = (1, 2, 3, 5, 8, 16, 32, 64)
TRIALS = 200


def estimate_from_first(step: Step, samples: int, estimator: str) -> float:
    """Returns the semantic entropy as estimated from only the step's first `samples` draws.

    Draws are keyed on their index, so the first m of a larger step are the same as a step with m rollouts.
    """
    counted = [replace(c, count=sum(draw < samples for draw in c.draws)) for c in step.candidates]
    drawn = [candidate for candidate in counted if candidate.count]
    return weigh_clusters(drawn, [candidate.cluster for candidate in drawn], estimator).semantic_entropy


@cache
def estimates() -> dict[str, Any]:
    """Returns each estimator's mean over the trials for each of `SAMPLE_SIZES`, and the true entropy."""
    steps = [next(toy_run(Settings(rollouts=SAMPLE_SIZES[-1], lookahead=WORDS, seed=seed))) for seed in range(TRIALS)]
    # A sentence is drawn in proportion to p, and `weighted` then multiplies by p again.
    squared = {text: probability**2 for text, probability in SENTENCES.items()}
    return {
        "sizes": SAMPLE_SIZES,
        "trials": TRIALS,
        "truth": entropy(meaning_masses(SENTENCES).values()),
        "weighted_limit": entropy(meaning_masses(squared).values()),
        "ceilings": [math.log(size) for size in SAMPLE_SIZES],
        "means": {
            estimator: [fmean(estimate_from_first(step, size, estimator) for step in steps) for size in SAMPLE_SIZES]
            for estimator in ESTIMATORS
        },
    }
