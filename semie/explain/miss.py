"""Explains why SEMIE did not give another run's answer: where that answer's path left SEMIE's tree, and why."""

from dataclasses import dataclass

from semie.errors import SemieError
from semie.search.allotment import planned_rollouts
from semie.search.decoders import answer_rule, width_rule
from semie.search.wording import fate, told_apart
from semie.trace import Candidate, Step, Tokens, Trace
from semie.trace.state import State


@dataclass(frozen=True)
class Miss:
    cause: str  # never sampled, merged, pruned, narrowed, cut at T, outscored, or found if there was no miss
    step: int
    node: int | None  # the last candidate on the other run's path, if there is one
    explanation: str


def find_miss(semie: Trace, other: Trace) -> Miss:
    """Follows the other run's answer through SEMIE's tree, and returns the step at which it was lost and the cause."""
    if (semie.model, semie.prompt_token_ids) != (other.model, other.prompt_token_ids):
        raise SemieError("The two runs must have the same model and the same prompt.")
    if semie.answer is None or other.answer is None:
        raise SemieError("Both runs must be finished first.")
    wanted, node = other.answer.token_ids, None
    final = {beam.id for beam in semie.final_beams}
    for index, step in enumerate(semie.steps):
        children = [candidate for candidate in step.candidates if candidate.parent == node]
        on_path = [child for child in children if _agree(child.token_ids, wanted)]
        if not on_path and node in step.waiting and index + 1 < len(semie.steps):
            continue  # a later step draws from there again
        if not on_path:
            return _not_proposed(semie, index, node, children)
        child = max(on_path, key=lambda candidate: candidate.promoted)
        node, wanted = child.id, wanted[len(child.token_ids) :]
        if not child.promoted:
            return _dropped(semie, index, step, child)
        if node in final or not wanted:
            break
    return _at_the_end(semie, index, child, bool(wanted))


def _agree(first: Tokens, second: Tokens) -> bool:
    """Returns whether one sequence of tokens starts with the other."""
    return first[: len(second)] == second[: len(first)]


def _not_proposed(semie: Trace, index: int, node: int | None, children: list[Candidate]) -> Miss:
    """Explains a path that no sample continued at this step."""
    drawn = sum(child.count for child in children)
    before = State.replay(semie.steps[:index])
    live = [beam.id for beam in before.live(semie.settings.max_tokens)]
    planned = dict(zip(live, planned_rollouts(before, semie.settings), strict=True)).get(node, 0)
    if semie.steps[index].narrowed and drawn < planned:
        left = f"only {drawn} of its {planned} samples" if drawn else "no samples"
        return Miss(
            "narrowed", index, node, f"To stay within the token budget, this path got {left} at step {index + 1}."
        )
    explanation = (
        f"None of the {drawn} samples at step {index + 1} continued as the other run did. With more samples, one might."
    )
    return Miss("never sampled", index, node, explanation)


def _dropped(semie: Trace, index: int, step: Step, child: Candidate) -> Miss:
    """Explains a path that was sampled at this step, but then merged or pruned."""
    explanation = f"SEMIE sampled it at step {index + 1}. {width_rule(semie.settings, step).why(child, step)}"
    return Miss(fate(child, step), index, child.id, explanation)


def _at_the_end(semie: Trace, index: int, last: Candidate, goes_further: bool) -> Miss:
    """Explains a path that SEMIE kept to the end of either run."""
    assert semie.answer is not None
    answer, penalty = semie.answer, semie.settings.length_penalty
    beam = next((beam for beam in semie.final_beams if beam.id == last.id), None)
    if beam is None:
        return Miss(
            "cut at T",
            index,
            last.id,
            "SEMIE wrote the same text up to where the other run hit its length limit, and then wrote more.",
        )
    if semie.steps[-1].settled and not beam.is_complete(semie.settings.max_tokens):
        return Miss(
            "outscored",
            index,
            last.id,
            "SEMIE was writing the same text, but stopped early because another answer had already won the vote.",
        )
    if not last.finished and (goes_further or answer.finished):
        return Miss(
            "cut at T", index, last.id, f"SEMIE followed it to T={semie.settings.max_tokens}, where it had not ended."
        )
    if answer.id == last.id:
        return Miss("found", index, last.id, "SEMIE gave this very answer.")
    if answer_rule(semie.settings).votes:
        return Miss("outscored", index, last.id, "SEMIE reached this answer, but the vote chose another.")
    scores = " against the winner's ".join(told_apart(beam.score(penalty), answer.score(penalty)))
    return Miss("outscored", index, last.id, f"SEMIE reached this answer, but it scored {scores}.")
