"""Applies a user's own verifier or reward model, whose score is added to each candidate's log weight."""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import replace

from semie.errors import SemieError
from semie.settings import Settings
from semie.trace import Candidate
from semie.trace.state import State

Scorer = Callable[[str, str], float]  # called with the question and the text so far

_LARGEST = 1e6  # replaces infinity, since a trace holds only finite numbers


def rewarded(
    candidates: Sequence[Candidate], state: State, question: str, settings: Settings, scorer: Scorer
) -> list[Candidate]:
    """Scores each candidate's whole text, and returns the candidates with the reward added to their log weights."""
    scored = []
    for candidate in candidates:
        parent = state.parent(candidate.parent)
        reward = _reward(scorer, question, parent.extended(candidate).text)
        # Carried mass already includes the parent's reward, so only the change is added.
        push = reward - (parent.reward if settings.weights == "carried" else 0)
        scored.append(replace(candidate, reward=reward, push=push, log_weight=candidate.log_weight + push))
    return scored


def _reward(scorer: Scorer, question: str, text: str) -> float:
    """Calls the user's scorer and returns a finite number. Raises a SemieError if it fails or returns anything else."""
    try:
        given = scorer(question, text)
    except Exception as error:
        raise SemieError(f"Your scorer failed on {text[-60:]!r}: {type(error).__name__}: {error}") from error
    return as_number(given, "Your scorer")


def as_number(given: object, function: str) -> float:
    """Returns a user's function's result as a finite float. `function` names it in the error if that is no number."""
    number = given.item() if getattr(given, "shape", None) in ((), (1,)) else given  # type: ignore[attr-defined]
    if not isinstance(number, numbers.Real) or math.isnan(number):
        raise SemieError(f"{function} must return a number, not {given!r:.60}.")
    return min(max(float(number), -_LARGEST), _LARGEST)
