"""Classifies why a run's answer was wrong, as far as its trace shows."""

from collections.abc import Callable, Iterator

from semie.answers.grader import Grade
from semie.search.wording import fate
from semie.trace import Trace
from semie.trace.state import State

MISSES = ("never generated", "merged away", "pruned", "outscored", "cannot tell")
_BY_FATE = {"kept": "outscored", "merged": "merged away", "pruned": "pruned"}  # checked in this order


def miss_of(trace: Trace, grade: Callable[[str], Grade]) -> str:
    """Returns one of MISSES for a run that was not right: what became of a right answer, if one was generated.

    Only texts that ended or were cut at T can be graded, so a right path that was dropped earlier is not noticed.
    """
    if trace.answer and grade(trace.answer.text).right is None:
        return "cannot tell"
    texts = list(_complete_texts(trace))
    for outcome, miss in _BY_FATE.items():
        if any(grade(text).right for own, text in texts if own == outcome):
            return miss
    return "never generated"


def _complete_texts(trace: Trace) -> Iterator[tuple[str, str]]:
    """Yields (fate, whole text) for every candidate that ended or was cut at T."""
    state = State()
    for step in trace.steps:
        for candidate in step.candidates:
            beam = state.parent(candidate.parent).extended(candidate)
            if beam.is_complete(trace.settings.max_tokens):
                yield fate(candidate, step), beam.text
        state = state.after(step)
