"""Lesson 7: the exact chance that a vote of independent samples is right."""

import math
from collections import Counter
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

SIZES = (1, 3, 5, 7, 9, 11, 13, 15)
PERCENTS = range(10, 91, 10)
WRONG_ANSWERS = (1, 4)


def vote_is_right(samples: int, chance: float, wrong_answers: int) -> float:
    """Returns the chance that a plurality vote of `samples` independent samples is right.

    Each is right with probability `chance`, and otherwise picks one of the wrong answers uniformly. Ties are broken at
    random.
    """
    return math.fsum(
        math.comb(samples, right)
        * chance**right
        * (1 - chance) ** (samples - right)
        * _wins(right, samples - right, wrong_answers)
        for right in range(samples + 1)
    )


@cache
def _wins(right: int, wrong: int, wrong_answers: int) -> float:
    """Returns the chance that `right` votes win, summed over every way to spread the wrong votes."""
    wins = 0.0
    for fallen in combinations_with_replacement(range(wrong_answers), wrong):
        votes = [right, *Counter(fallen).values()]
        if right == max(votes):
            wins += math.factorial(wrong) / math.prod(map(math.factorial, votes[1:])) / votes.count(right)
    return wins / wrong_answers**wrong


def curves() -> dict[str, Any]:
    """Returns the vote's accuracy at each of `SIZES`, by one sample's accuracy and the number of wrong answers."""
    right = {
        str(percent): {str(wrong): [vote_is_right(n, percent / 100, wrong) for n in SIZES] for wrong in WRONG_ANSWERS}
        for percent in PERCENTS
    }
    return {"sizes": SIZES, "right": right}
