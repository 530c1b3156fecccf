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

_ROOM = 64  # tokens that the model must be able to write after a user's text


def branch_unchanged(trace: Trace, index: int) -> Trace:
    """Returns a branch that keeps the steps up to and including `index`, and drops the later ones."""
    return _branch(Origin(index, f"step {index + 1}, unchanged"), replace(trace, steps=trace.steps[: index + 1]))


def branch_from_edit(trace: Trace, index: int, edited: Case, description: str) -> Trace:
    """Returns a branch in which `edited` replaces step `index`.

    If the run's decoder uses a judge, the branch also takes the settings of `edited`.
    """
    steps = (*trace.steps[:index], replace(edited.step, edit=Edit(description), endings=trace.steps[index].endings))
    settings = edited.settings if uses_judge(trace.settings) else trace.settings
    origin = Origin(index, f"step {index + 1}, {description}")
    return _branch(origin, replace(trace, steps=steps, settings=settings))


def branch_from_node(trace: Trace, node: int) -> Trace:
    """Returns a branch that continues from this candidate alone, even if the run merged or pruned it."""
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
    """Returns a branch that continues from `text`, which is the path to this candidate as a user rewrote it.

    The branch keeps the earlier steps whose text `text` still starts with.
    """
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
        # Do not cut within a word: the model was not trained on words that are split into tokens that way.
        if text.startswith(beam.written) and rest.strip() and (rest[0].isspace() or beam.text.endswith("\n")):
            kept, start = index + 1, beam
    tokens = tokens_after(engine, text[len(start.written) :])
    before = with_room(replace(trace, steps=trace.steps[:kept]), len(start.token_ids) + len(tokens), engine)
    origin = Origin(kept, f"step {kept + 1}, your “{text[len(start.written) :].strip()[-40:]}”")
    return _branch(origin, replace(before, steps=before.steps + written_steps(before, start, tokens, engine)))


def with_answer(trace: Trace, answer: str, engine: Engine) -> Trace:
    """Returns a finished run with this run's prompt and settings, whose only path is the user's whole answer."""
    tokens = tokens_after(engine, answer.strip().removeprefix(engine.opening(trace.prompt_token_ids)))
    empty = with_room(replace(trace, steps=(), settings=replace(trace.settings, prefix=None)), len(tokens), engine)
    steps = written_steps(empty, Beam(), tokens, engine, ends=True)
    return concluded(replace(empty, steps=steps), State.replay(steps))


def with_room(trace: Trace, written: int, engine: Engine) -> Trace:
    """Returns the run with T raised, if need be, to leave room for more text after `written` tokens.

    Raises SemieError if the model's context is too short for that.
    """
    check_room(engine, trace.prompt_token_ids, written, "The text", _ROOM)
    settings = replace(trace.settings, max_tokens=max(trace.settings.max_tokens, written + _ROOM))
    check_fits(engine, trace.prompt_token_ids, settings)
    return replace(trace, settings=settings)


def _branch(origin: Origin, start: Trace) -> Trace:
    """Returns `start` as a branch from `origin`, marked as finished if its last step ends the run."""
    *earlier, last = start.steps
    before = State.replay(earlier)
    last = with_early_stop(last, before, start.settings, start.answer_form)  # an edit may settle or reopen a vote
    return concluded(replace(start, steps=(*earlier, last), branches=(), origin=origin, forks=None), before.after(last))
