"""A user's own rule for B_t: a function of a step's weights and semantic entropy."""

import math
from collections.abc import Callable, Sequence

from semie.errors import SemieError
from semie.search.scorer import as_number
from semie.trace import Step

WidthFunction = Callable[[list[float], float], float]  # called with the meanings' weights, heaviest first, and Ĥ_sem

_ROUNDING_TOLERANCE = 1e-9  # in floating point, exp(ln 5) is slightly above 5


def asked_width(function: WidthFunction, weights: Sequence[float], entropy: float) -> int:
    """Calls the user's rule, and returns its number rounded up. No limit is applied yet."""
    try:
        given = function(list(weights), entropy)
    except Exception as error:
        shown = [round(weight, 3) for weight in weights]
        raise SemieError(
            f"Your width rule, which sets the number of branches, failed on the weights {shown!r:.80}: "
            f"{type(error).__name__}: {error}"
        ) from error
    return math.ceil(as_number(given, "Your width rule") - _ROUNDING_TOLERANCE)


def check_same_rule(function: WidthFunction, steps: Sequence[Step]) -> None:
    """Raises a SemieError if the rule gives another number at any recorded step, so that no run mixes two rules."""
    for number, step in enumerate(steps, 1):
        if step.asked_width is None:
            continue
        if (now := asked_width(function, step.masses, step.semantic_entropy)) != step.asked_width:
            raise SemieError(
                f"Your width rule has changed: at step {number} it gave {step.asked_width}, and now it gives {now}. "
                "Put the earlier rule back, or start a new run."
            )
