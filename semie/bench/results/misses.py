"""Why a run's answer was wrong, as far as its trace shows."""

from collections.abc import Callable, Iterator

from semie.answers.grader import Grade
from semie.search.wording import fate
from semie.trace import Trace
from semie.trace.state import State

MISSES = ("never generated", "merged away", "pruned", "outscored", "cannot tell")
_BY_FATE = {"kept": "outscored", "merged": "merged away", "pruned": "pruned"}  # the nearest miss first


def miss_of(trace: Trace, grade: Callable[[str], Grade]) -> str:
    """Only a text that has ended or was cut at T can be graded, so a right path dropped earlier is not seen."""
    if trace.answer and grade(trace.answer.text).right is None:
        return "cannot tell"
    texts = list(_complete_texts(trace))
    for outcome, miss in _BY_FATE.items():
        if any(grade(text).right for own, text in texts if own == outcome):
            return miss
    return "never generated"


def _complete_texts(trace: Trace) -> Iterator[tuple[str, str]]:
    state = State()
    for step in trace.steps:
        for candidate in step.candidates:
            beam = state.parent(candidate.parent).extended(candidate)
            if beam.is_complete(trace.settings.max_tokens):
                yield fate(candidate, step), beam.text
        state = state.after(step)
