"""Finds signs that a step's clusters may be wrong. It uses only the verdicts at hand, and never calls a model."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from semie.engine.catalogue import CPU_MODEL, GPU_MODEL, SMALLEST_MODEL
from semie.judges.base import Pair, Sample
from semie.judges.entailment import rule_holds
from semie.judges.fitted import weights_for
from semie.judges.literal import numbers_conflict
from semie.judges.meaning import histories_conflict
from semie.judges.partition import partition
from semie.judges.registry import model_name, reads_whole_answers
from semie.judges.views import read
from semie.settings import RULES, Settings
from semie.trace import Scores, Step, Verdict

_CLOSE_PROBABILITY = 0.1
_CLOSE_COSINE = 0.02


@dataclass(frozen=True)
class StepWarning:
    title: str
    text: str
    places: tuple[int, ...]


def warnings_for(step: Step, samples: Sequence[Sample], settings: Settings) -> list[StepWarning]:
    """Returns the warnings for a step, at most one of each kind so that the list stays short."""
    kinds = (
        _close_calls(step, settings),
        _broken_transitivity(step),
        # Whole answers may agree and still differ in their working or their details.
        () if reads_whole_answers(settings) else _different_numbers(step, samples),
        _different_histories(step, samples),
        _order_dependence(step, samples),
    )
    return judge_warnings(step, samples, settings) + _first_of_each(kinds)


def judge_warnings(step: Step, samples: Sequence[Sample], settings: Settings) -> list[StepWarning]:
    """Returns only the warnings about the judge itself: cut texts, unreadable replies, or too small a model.

    Finding these takes linear time, so they suit a whole file of samples.
    """
    kinds = (
        _cut_texts(step),
        _unreadable_replies(step),
        _weak_language_model(step, settings),
    )
    return _first_of_each(kinds)


def _first_of_each(kinds: Iterable[Iterable[StepWarning]]) -> list[StepWarning]:
    return [warning for kind in kinds for warning in itertools.islice(kind, 1)]


def _unreadable_replies(step: Step) -> Iterator[StepWarning]:
    for verdict in step.verdicts:
        if verdict.reason == "unreadable":
            text = (
                "The language model said neither yes nor no, so these stay apart. "
                "Try a larger model as the judge model."
            )
            yield StepWarning("unreadable reply", text, (verdict.a, verdict.b))


def _weak_language_model(step: Step, settings: Settings) -> Iterator[StepWarning]:
    for verdict in step.verdicts:
        if verdict.reason == "llm" and (name := model_name(settings)) in (SMALLEST_MODEL, CPU_MODEL):
            text = f"{name} is too small to judge. Try the default judge, or {GPU_MODEL} as the judge model."
            yield StepWarning("weak judge", text, (verdict.a, verdict.b))


def _close_calls(step: Step, settings: Settings) -> Iterator[StepWarning]:
    leaders = {max(members, key=lambda place: step.candidates[place].log_weight) for members in _clusters(step)}
    for verdict in step.verdicts:
        if leaders & {verdict.a, verdict.b} and _is_close(verdict, settings):
            other_way = "split" if verdict.same else "merged"
            yield StepWarning("close call", f"The judge nearly {other_way} this pair.", (verdict.a, verdict.b))


def _is_close(verdict: Verdict, settings: Settings) -> bool:
    """Returns whether a small change in the scores would have reversed the verdict."""
    if verdict.reason == "similarity" and verdict.similarity is not None:
        return abs(verdict.similarity - settings.similarity) < _CLOSE_COSINE
    if verdict.reason == "fitted" and verdict.probability is not None:
        return abs(verdict.probability - weights_for(settings).threshold) < _CLOSE_PROBABILITY / 2
    if verdict.reason not in RULES or verdict.forward is None:
        return False
    # A skipped direction is taken to agree with the one that was asked.
    backward = verdict.backward or verdict.forward
    readings = itertools.product(_near_labels(verdict.forward), _near_labels(backward))
    return len({rule_holds(verdict.reason, *pair) for pair in readings}) > 1


def _near_labels(scores: Scores) -> list[Scores]:
    """Returns a copy of the scores for each label that won or nearly won, changed so that this label wins."""
    best = getattr(scores, scores.label)
    return [
        replace(scores, **{label: 2.0}) for label, value in vars(scores).items() if best - value < _CLOSE_PROBABILITY
    ]


def _broken_transitivity(step: Step) -> Iterator[StepWarning]:
    matches: dict[int, set[int]] = {place: set() for place in range(len(step.candidates))}
    for verdict in step.verdicts:
        if verdict.same:
            matches[verdict.a].add(verdict.b)
            matches[verdict.b].add(verdict.a)
    for verdict in step.verdicts:
        for middle in () if verdict.same else sorted(matches[verdict.a] & matches[verdict.b]):
            text = "The first and the last both match the middle one, but not each other."
            yield StepWarning("broken transitivity", text, (verdict.a, middle, verdict.b))


def _different_numbers(step: Step, samples: Sequence[Sample]) -> Iterator[StepWarning]:
    for a, b in _merged_pairs(step):
        if numbers_conflict(read(samples[a], "sentence"), read(samples[b], "sentence")):
            yield StepWarning("numbers differ", "These merged, but their numbers differ.", (a, b))


def _different_histories(step: Step, samples: Sequence[Sample]) -> Iterator[StepWarning]:
    for a, b in _merged_pairs(step):
        if histories_conflict(samples[a], samples[b]):
            text = (
                "These merged, but their branches computed different numbers earlier. "
                "Only one branch's calculation is kept."
            )
            yield StepWarning("histories disagree", text, (a, b))


def _cut_texts(step: Step) -> Iterator[StepWarning]:
    for verdict in step.verdicts:
        if verdict.cut:
            yield StepWarning("cut text", "The judge read only part of these texts.", (verdict.a, verdict.b))


@dataclass(frozen=True)
class _KnownVerdicts:
    same: dict[frozenset[int], bool]

    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        return [Verdict(self.same[frozenset(pair)], "control", *pair) for pair in pairs]


def _order_dependence(step: Step, samples: Sequence[Sample]) -> Iterator[StepWarning]:
    """Warns of pairs that would be clustered differently if the lightest samples were taken first."""
    judge = _KnownVerdicts({frozenset((verdict.a, verdict.b)): verdict.same for verdict in step.verdicts})
    lightest_first = sorted(range(len(samples)), key=lambda place: samples[place].log_weight)
    try:
        usual, other = partition(samples, judge).labels, partition(samples, judge, lightest_first).labels
    except KeyError:
        return  # the other order asks about pairs that nobody has judged yet
    for a, b in itertools.combinations(range(len(samples)), 2):
        if (usual[a] == usual[b]) != (other[a] == other[b]):
            fate = "be split" if usual[a] == usual[b] else "merge"
            yield StepWarning(
                "depends on the order",
                f"If the samples were grouped from the least likely up, these would {fate}.",
                (a, b),
            )


def _clusters(step: Step) -> list[list[int]]:
    members: dict[int, list[int]] = {}
    for place, candidate in enumerate(step.candidates):
        members.setdefault(candidate.cluster, []).append(place)
    return list(members.values())


def _merged_pairs(step: Step) -> Iterator[Pair]:
    for members in _clusters(step):
        yield from itertools.combinations(members, 2)
