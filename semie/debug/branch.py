"""Starts a new run from a step of an old one. The old one is left as it is."""

from dataclasses import replace

from semie.decision.case import Case
from semie.errors import SemieError
from semie.search.decoders import uses_judge
from semie.search.run import concluded
from semie.search.step import with_early_stop
from semie.trace import Edit, Origin, Trace
from semie.trace.state import State


def branch_unchanged(trace: Trace, index: int) -> Trace:
    return _branch(Origin(index, f"step {index + 1}, unchanged"), replace(trace, steps=trace.steps[: index + 1]))


def branch_from_edit(trace: Trace, index: int, edited: Case, description: str) -> Trace:
    """`edited` takes the place of the step. A run that has a judge also goes on with its settings."""
    steps = (*trace.steps[:index], replace(edited.step, edit=Edit(description), endings=trace.steps[index].endings))
    settings = edited.settings if uses_judge(trace.settings) else trace.settings
    origin = Origin(index, f"step {index + 1}, {description}")
    return _branch(origin, replace(trace, steps=steps, settings=settings))


def branch_from_node(trace: Trace, node: int) -> Trace:
    """Goes on from this candidate alone, whatever became of it."""
    for index, step in enumerate(trace.steps):
        for chosen in step.candidates:
            if chosen.id == node:
                description = f"only “{chosen.text.strip():.40}”"
                candidates = tuple(replace(c, promoted=c.id == node) for c in step.candidates)
                edited = replace(step, candidates=candidates, edit=Edit(description, node))
                origin = Origin(index, f"step {index + 1}, {description}")
                return _branch(origin, replace(trace, steps=(*trace.steps[:index], edited)))
    raise SemieError(f"This run has no node {node}.")


def _branch(origin: Origin, start: Trace) -> Trace:
    *earlier, last = start.steps
    before = State.replay(earlier)
    last = with_early_stop(last, before, start.settings, start.answer_form)  # an edit may settle a vote, or open it
    return concluded(replace(start, steps=(*earlier, last), branches=(), origin=origin), before.after(last))
