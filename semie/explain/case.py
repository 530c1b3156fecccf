"""A case is the set of samples that the debugger examines: one step of a run, or a user's own samples."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from semie.clusters import Clusters, with_earlier_answers
from semie.errors import SemieError
from semie.judges.base import Judge, Sample
from semie.judges.partition import Clustering, partition_all
from semie.judges.registry import judge_kind, reads_whole_answers
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.search.decoders import width_rule
from semie.search.own_width import WidthFunction, asked_width
from semie.search.step import promoted, samples_of
from semie.search.weights import WEIGHTS, flow_into
from semie.search.width import Choices, OwnSamples, WidthRule, by_meanings
from semie.settings import Settings
from semie.tables.samples import SampleRow
from semie.trace import Candidate, Step, Trace
from semie.trace.state import State

MAX_DISTINCT_SAMPLES = 300  # in one group; the debugger can ask for a verdict on every pair
_GROUPED_IN_FULL = 11  # distinct samples: an answer and the ten that are drawn by default


@dataclass(frozen=True)
class Case:
    """A step with the samples that its judge was given, and the settings that clustered them."""

    step: Step
    samples: tuple[Sample, ...]
    settings: Settings
    # "step" is as its run made it, "regrouped" has been clustered or weighed again, and "samples" is from no run.
    kind: Literal["step", "regrouped", "samples"] = "step"
    flow: float = 1.0  # the fraction of the run's whole weight that this step's samples share
    width: WidthFunction | None = None  # the user's own rule for B_t, if they have named it again

    @property
    def rule(self) -> WidthRule:
        """The rule that made these clusters, and can explain them."""
        if self.kind == "step":
            return width_rule(self.settings, self.step)
        return OwnSamples() if self.kind == "samples" else by_meanings(self.settings)


def case_of_step(trace: Trace, index: int) -> Case:
    """Returns the case for step `index` of a run, counted from 0."""
    if not 0 <= index < len(trace.steps):
        raise SemieError(f"This run has no step {index + 1}.")
    step = trace.steps[index]
    state = State.replay(trace.steps[:index])
    samples = samples_of(step.candidates, state, trace.prompt, trace.settings)
    return Case(step, tuple(samples), trace.settings, flow=flow_into(step.candidates, state, trace.settings))


def sample_of(row: SampleRow) -> Sample:
    """Returns the sample for a row of a user's table.

    It strips outer spaces and normalises accents, so that these do not make equal samples differ. A text that follows a
    prefix keeps its leading space, which matters there.
    """
    text = row.text.rstrip(" ") if row.prefix else row.text.strip()
    return Sample(
        unicodedata.normalize("NFC", text), row.prefix, row.question, row.logprob or 0.0, unordered=not row.prefix
    )


def defaults_for(rows: Sequence[SampleRow]) -> Settings:
    """Returns the default settings for these rows: a search's if any row has a prefix, else those for whole answers."""
    return Settings() if any(row.prefix for row in rows) else WHOLE_ANSWERS


def groups_of(rows: Sequence[SampleRow], limit: int = MAX_DISTINCT_SAMPLES) -> dict[str, list[Sample]]:
    """Returns the rows' samples by group. Raises SemieError if a group has more than `limit` distinct samples."""
    groups: dict[str, list[Sample]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(sample_of(row))
    for name, samples in groups.items():
        if len(set(samples)) > limit:
            where = f"Group {name!r:.60}" if name else "The input"
            raise SemieError(f"{where} has {len(set(samples)):,} distinct samples; the limit is {limit} in a group.")
    return groups


def case_of_samples(samples: Sequence[Sample], settings: Settings, judge: Judge) -> Case:
    """Clusters a user's samples and returns the case. As in a search, repeats become one candidate with a count."""
    counts = Counter(samples)
    candidates = tuple(
        Candidate(
            id=place, parent=None, token_ids=(), text=s.text, logprob=s.log_weight, log_weight=s.log_weight, count=n
        )
        for place, (s, n) in enumerate(counts.items())
    )
    unjudged = Step(
        candidates=candidates,
        masses=(),
        semantic_entropy=0.0,
        lexical_entropy=0.0,
        token_entropy=0.0,
        branching_factor=1,
        max_width=settings.width_limit,
        alpha=settings.alpha,
    )
    return rejudged(Case(unjudged, tuple(counts), settings, "samples"), settings, judge)


def clustering_of(samples: Sequence[Sample], settings: Settings, judge: Judge) -> Clustering:
    """Returns the request to cluster these samples.

    It uses a shortlist only if they are a user's own whole answers, there are many of them, and a model judges them.
    """
    is_slow = reads_whole_answers(settings) and judge_kind(settings.judge).model is not None
    are_many = len(samples) > _GROUPED_IN_FULL and all(sample.unordered for sample in samples)
    return Clustering(samples, judge, shortlist=is_slow and are_many)


def rejudged(case: Case, settings: Settings, judge: Judge) -> Case:
    """Returns the case with its samples clustered again by this judge, under these settings."""
    [judged] = partition_all([clustering_of(case.samples, settings, judge)])
    read = tuple(replace(c, reading=judge.reading(s)) for c, s in zip(case.step.candidates, case.samples, strict=True))
    step = replace(case.step, candidates=read, verdicts=judged.verdicts)
    return regrouped(replace(case, step=step, settings=settings), judged.labels)


def regrouped(case: Case, labels: Sequence[Hashable]) -> Case:
    """Returns the case with its samples in the clusters that `labels` give, weighed and promoted by SEMIE's rule."""
    step, settings = case.step, case.settings
    if len(labels) != len(step.candidates):
        raise SemieError(f"There are {len(step.candidates)} candidates but {len(labels)} cluster labels.")
    if len({(label, each.finished) for label, each in zip(labels, case.samples, strict=True)}) > len(set(labels)):
        raise SemieError("A finished sample cannot be merged with an unfinished one.")
    clusters = WEIGHTS[settings.weights].clusters(step.candidates, labels, settings)
    clusters = with_earlier_answers(clusters, step.candidates, step.ended)
    leaders = [step.candidates[place] for place in clusters.representatives]
    choices = Choices(leaders, clusters.semantic_entropy, _asked_width(case, clusters))
    promotion = by_meanings(settings).promote_within(step.max_width, choices, settings)
    # Outside a search nothing is dropped, though B_t still says how wide one would be.
    shown = replace(promotion, ranks=range(len(leaders))) if case.kind == "samples" else promotion
    weighed = replace(
        step,
        candidates=promoted(step.candidates, clusters, shown),
        masses=clusters.masses,
        semantic_entropy=clusters.semantic_entropy,
        lexical_entropy=clusters.lexical_entropy,
        branching_factor=promotion.width,
        alpha=settings.alpha,
        asked_width=choices.asked_width,
    )
    return replace(case, step=weighed, kind="samples" if case.kind == "samples" else "regrouped")


def _asked_width(case: Case, clusters: Clusters) -> int | None:
    """Returns the width that the user's own rule gives for these clusters, or None if there is no such rule.

    If the rule's function is not loaded, it returns the recorded width for unchanged clusters, and None for others.
    """
    if "width" not in case.settings.own_code:
        return None
    if case.width:
        return asked_width(case.width, clusters.masses, clusters.semantic_entropy)
    is_as_recorded = (clusters.masses, clusters.semantic_entropy) == (case.step.masses, case.step.semantic_entropy)
    return case.step.asked_width if is_as_recorded else None


def in_order_of_appearance(labels: Sequence[Hashable]) -> list[int]:
    """Renumbers the labels 0, 1, … in the order they first appear, so that equal partitions give equal lists."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def labels_of(step: Step) -> list[int]:
    """Returns each candidate's cluster, numbered in order of appearance."""
    return in_order_of_appearance([candidate.cluster for candidate in step.candidates])
