"""Lesson 8: the setting of Theorem 4.1, simulated. Each step must find its best meaning from noisy samples."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from semie.equations import branching_factor, semantic_entropy

BUDGET = 360  # samples in a whole run; each reads a meaning's value with noise of variance 1
MAX_WIDTH = 5
TRIALS = 20_000


@dataclass(frozen=True)
class Choice:
    """A step with equally likely meanings, of which one is better than the rest by `gap`."""

    meanings: int
    gap: float = 0.0


_PLAIN, _FORK, _CLOSE_CALL, _HARMLESS_FORK = Choice(1), Choice(5, 0.6), Choice(2, 0.6), Choice(5, 0.02)
SCENARIOS = {
    "forks": (_PLAIN, _PLAIN, _FORK, _PLAIN) * 3,
    "even": (Choice(3, 0.6),) * 12,
    "harmless": (_CLOSE_CALL, _HARMLESS_FORK, _CLOSE_CALL) * 4,
}


@cache
def step_regret(choice: Choice, width: int, samples: float) -> float:
    """Simulates one step's expected regret (equation 6).

    The `samples` are split evenly over as many of the meanings as `width` allows.
    """
    tried = min(width, choice.meanings)
    # Every policy meets the same noise, so equal policies tie exactly.
    noise = np.random.default_rng(0).standard_normal((TRIALS, tried)) / math.sqrt(samples / tried)
    values = np.array([choice.gap] + [0.0] * (tried - 1))
    wins_if_tried = float(((values + noise).argmax(axis=1) == 0).mean())
    return choice.gap * (1 - wins_if_tried * tried / choice.meanings)


def compare_policies(scenario: str) -> dict[str, Any]:
    """Returns the regret of adaptive width and of the best fixed width, on the same budget."""
    choices = SCENARIOS[scenario]
    widths = [branching_factor(semantic_entropy(range(choice.meanings)), max_width=MAX_WIDTH) for choice in choices]
    fixed = [_policy(choices, [width] * len(choices)) for width in range(1, MAX_WIDTH + 1)]
    return {
        "budget": BUDGET,
        "trials": TRIALS,
        "meanings": [choice.meanings for choice in choices],
        "adaptive": _policy(choices, widths),
        "fixed": min(fixed, key=lambda policy: policy["regret"][-1]),
    }


def _policy(choices: tuple[Choice, ...], widths: list[int]) -> dict[str, list[Any]]:
    """Returns the samples and the cumulative regret (equation 7) at each step, for these widths.

    The budget is shared among the steps in proportion to their widths.
    """
    samples = [BUDGET * width / sum(widths) for width in widths]
    return {
        "widths": widths,
        "samples": samples,
        "regret": list(accumulate(map(step_regret, choices, widths, samples))),
    }
