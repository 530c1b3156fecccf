"""Helpers for the rules' explanations: a candidate's fate, and rounding that keeps printed arithmetic correct."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal

from semie.trace import Candidate, Step


def fate(candidate: Candidate, step: Step) -> Literal["kept", "merged", "pruned"]:
    """Returns "kept", "merged" if another candidate represents its cluster, or "pruned" if its cluster was dropped."""
    if candidate.promoted:
        return "kept"
    has_leader = any(other.promoted and other.cluster == candidate.cluster for other in step.candidates)
    return "merged" if has_leader else "pruned"


def rounded_so_that(
    holds: Callable[..., bool], values: Sequence[float], least: int = 2, most: int = 12
) -> list[str] | None:
    """Formats `values` with the fewest decimals at which `holds` is true of the printed numbers.

    Returns None if no number of decimals from `least` to `most` works.
    """
    for decimals in range(least, most + 1):
        printed = [f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values]
        if holds(*map(Decimal, printed)):
            return printed
    return None


def rounds_to(value: float, printed: str) -> bool:
    """Returns whether `value`, rounded to as many decimals as `printed` has, equals `printed`."""
    return f"{value + 0.0:.{len(printed.partition('.')[2])}f}" == printed


def difference(larger: float, smaller: float, least: int = 2) -> list[str]:
    """Formats both numbers and their difference, with enough decimals that the printed subtraction is correct."""
    values = (larger, smaller, larger - smaller)
    return rounded_so_that(lambda a, b, c: a - b == c, values, least) or [repr(value) for value in values]


def told_apart(first: float, second: float) -> list[str]:
    """Formats two numbers with enough decimals to show that they differ, if they do."""
    return rounded_so_that(lambda a, b: a != b, (first, second), 3) or [f"{first:.3f}", f"{second:.3f}"]
