"""Generates answers that give one amount or time in two ways, and near misses of them.

A small model cannot convert units, so the judge has an input that does so by rule. These examples teach the weights how
far to trust that input.
"""

import random
from collections.abc import Iterator

from benchmarks.training.labelled import Labelled, pairs_of

# A question, a large unit, a small one, and how many of the small make one of the large.
_UNITS = (
    ("How much does the crate weigh?", "kg", "grams", 1000),
    ("How long is the path?", "km", "metres", 1000),
    ("How wide is the shelf?", "metres", "cm", 100),
    ("How much does the jug hold?", "litres", "ml", 1000),
    ("How long does the ferry take?", "hours", "minutes", 60),
    ("How long is the song?", "minutes", "seconds", 60),
    ("How long is the lease?", "years", "months", 12),
    ("How long is the course?", "weeks", "days", 7),
)
_EACH = 6


def amounts() -> Iterator[Labelled]:
    """Yields the generated pairs. All are in the check split, on which the weights are fitted."""
    draw = random.Random(0)
    for _ in range(_EACH):
        for question, large, small, factor in _UNITS:
            number, other = draw.sample(range(2, 20), 2)
            same = [f"{number} {large}", f"{number * factor:,} {small}"]
            miss = draw.choice([f"{other * factor:,} {small}", f"{number} {small}"])
            yield from pairs_of([same, [miss]], question, "answers", "check", True)
        hour, minute = draw.randrange(1, 12), draw.choice(("00", "15", "30"))
        meanings = [[f"{hour}:{minute} pm", f"{hour + 12}:{minute}"], [f"{hour}:{minute} am"]]
        yield from pairs_of(meanings, "When does the talk start?", "answers", "check", True)
