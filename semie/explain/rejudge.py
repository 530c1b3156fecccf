"""Finds what another judge would have decided at each step of a run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from semie.explain.case import Case, labels_of, rejudged
from semie.judges.base import Judge
from semie.search.own_width import WidthFunction
from semie.search.step import samples_of
from semie.settings import Settings
from semie.trace import Step, Trace
from semie.trace.state import State


@dataclass(frozen=True)
class Change:
    step: int  # counted from 1, as the page and the terminal show it
    clusters: tuple[int, int]  # before and after
    semantic_entropy: tuple[float, float]
    branching_factor: tuple[int, int]
    other_beams: bool  # whether the search would have gone another way


def cases_of(trace: Trace) -> Iterator[Case]:
    """Yields the case of each step of the run."""
    state = State()
    for step in trace.steps:
        yield Case(step, tuple(samples_of(step.candidates, state, trace.prompt, trace.settings)), trace.settings)
        state = state.after(step)


def changes(trace: Trace, settings: Settings, judge: Judge, width: WidthFunction | None = None) -> list[Change]:
    """Judges every step again, and returns how each step that comes out differently has changed.

    Each step is judged on the samples that it had, even if an earlier change would have led the search elsewhere.
    """
    cases = (replace(case, width=width) for case in cases_of(trace))
    found = (change(index, case.step, rejudged(case, settings, judge).step) for index, case in enumerate(cases))
    return list(filter(None, found))


def change(index: int, before: Step, after: Step) -> Change | None:
    """Returns how a step has changed, or None if its clusters and its promoted candidates are the same."""
    other_beams = [c.promoted for c in before.candidates] != [c.promoted for c in after.candidates]
    if labels_of(before) == labels_of(after) and not other_beams:
        return None
    return Change(
        index + 1,
        (len(before.masses), len(after.masses)),
        (before.semantic_entropy, after.semantic_entropy),
        (before.branching_factor, after.branching_factor),
        other_beams,
    )
