"""Why a run's answer was wrong, as far as its trace shows."""

from collections.abc import Callable, Iterator
from functools import cache

from semie.search.wording import fate
from semie.trace import Trace
from semie.trace.state import State

MISSES = ("never generated", "merged away", "pruned", "outscored")
_BY_FATE = {"kept": "outscored", "merged": "merged away", "pruned": "pruned"}  # the nearest miss first


def miss_of(trace: Trace, is_right: Callable[[str], bool]) -> str:
    """Only a text that has ended or was cut at T can be graded, so a right path dropped earlier is not seen."""
    texts, graded = list(_complete_texts(trace)), cache(is_right)
    for outcome, miss in _BY_FATE.items():
        if any(graded(text) for own, text in texts if own == outcome):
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
