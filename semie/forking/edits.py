"""Starts a new run from a step of an old one. The old one is left as it is."""

from dataclasses import replace

from semie.engine.base import Engine
from semie.errors import SemieError
from semie.explain.case import Case
from semie.search.decoders import uses_judge
from semie.search.run import check_fits, check_room, check_same_route, concluded
from semie.search.step import with_early_stop
from semie.search.written import tokens_after, written_steps
from semie.trace import Beam, Edit, Origin, Trace
from semie.trace.state import State

_ROOM = 64  # tokens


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


def branch_from_text(trace: Trace, node: int, text: str, engine: Engine) -> Trace:
    """Goes on from `text`, the path to this candidate as a user rewrote it. Steps that it still starts with stay."""
    check_same_route(engine, trace)
    made = {candidate.id: (index, candidate) for index, step in enumerate(trace.steps) for candidate in step.candidates}
    if node not in made:
        raise SemieError(f"This run has no node {node}.")
    path = [made[node]]
    while (parent := path[0][1].parent) is not None:
        path.insert(0, made[parent])
    kept, start, beam = 0, Beam(), Beam()
    for index, candidate in path[:-1]:
        beam = beam.extended(candidate)
        rest = text[len(beam.written) :]
        # Not within a word, where the model never saw a text cut.
        if text.startswith(beam.written) and rest.strip() and (rest[0].isspace() or beam.text.endswith("\n")):
            kept, start = index + 1, beam
    tokens = tokens_after(engine, text[len(start.written) :])
    before = with_room(replace(trace, steps=trace.steps[:kept]), len(start.token_ids) + len(tokens), engine)
    origin = Origin(kept, f"step {kept + 1}, your “{text[len(start.written) :].strip()[-40:]}”")
    return _branch(origin, replace(before, steps=before.steps + written_steps(before, start, tokens, engine)))


def with_answer(trace: Trace, answer: str, engine: Engine) -> Trace:
    """A run that has taken no step, with a user's whole answer as its only path."""
    tokens = tokens_after(engine, answer.strip().removeprefix(engine.opening(trace.prompt_token_ids)))
    empty = with_room(replace(trace, steps=(), settings=replace(trace.settings, prefix=None)), len(tokens), engine)
    steps = written_steps(empty, Beam(), tokens, engine, ends=True)
    return concluded(replace(empty, steps=steps), State.replay(steps))


def with_room(trace: Trace, written: int, engine: Engine) -> Trace:
    """With a T that leaves room to go on after so many tokens."""
    check_room(engine, trace.prompt_token_ids, written, "The text", _ROOM)
    settings = replace(trace.settings, max_tokens=max(trace.settings.max_tokens, written + _ROOM))
    check_fits(engine, trace.prompt_token_ids, settings)
    return replace(trace, settings=settings)


def _branch(origin: Origin, start: Trace) -> Trace:
    *earlier, last = start.steps
    before = State.replay(earlier)
    last = with_early_stop(last, before, start.settings, start.answer_form)  # an edit may settle a vote, or open it
    return concluded(replace(start, steps=(*earlier, last), branches=(), origin=origin, forks=None), before.after(last))
