"""One clustering decision under the glass: a step of a run, or a user's own samples."""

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
    step: Step
    samples: tuple[Sample, ...]
    settings: Settings
    kind: Literal["step", "regrouped", "samples"] = "step"  # as its run made it, weighed anew, or of no run
    flow: float = 1.0  # the part of its run's weight that it shares out
    width: WidthFunction | None = None  # the user's own rule for B_t, if they have named it again

    @property
    def rule(self) -> WidthRule:
        """The rule that made these clusters, and can explain them."""
        if self.kind == "step":
            return width_rule(self.settings, self.step)
        return OwnSamples() if self.kind == "samples" else by_meanings(self.settings)


def case_of_step(trace: Trace, index: int) -> Case:
    if not 0 <= index < len(trace.steps):
        raise SemieError(f"This run has no step {index + 1}.")
    step = trace.steps[index]
    state = State.replay(trace.steps[:index])
    samples = samples_of(step.candidates, state, trace.prompt, trace.settings)
    return Case(step, tuple(samples), trace.settings, flow=flow_into(step.candidates, state, trace.settings))


def sample_of(row: SampleRow) -> Sample:
    """Stray spaces and the way an accent is encoded do not make another sample. After a prefix, a space counts."""
    text = row.text.rstrip(" ") if row.prefix else row.text.strip()
    return Sample(
        unicodedata.normalize("NFC", text), row.prefix, row.question, row.logprob or 0.0, unordered=not row.prefix
    )


def defaults_for(rows: Sequence[SampleRow]) -> Settings:
    """Rows with a prefix are continuations, and are judged as the search judges them."""
    return Settings() if any(row.prefix for row in rows) else WHOLE_ANSWERS


def groups_of(rows: Sequence[SampleRow], limit: int = MAX_DISTINCT_SAMPLES) -> dict[str, list[Sample]]:
    groups: dict[str, list[Sample]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(sample_of(row))
    for name, samples in groups.items():
        if len(set(samples)) > limit:
            where = f"Group {name!r:.60}" if name else "The input"
            raise SemieError(f"{where} has {len(set(samples)):,} distinct samples; the limit is {limit} in a group.")
    return groups


def case_of_samples(samples: Sequence[Sample], settings: Settings, judge: Judge) -> Case:
    """Repeated samples become one candidate with a count, as in a search."""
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
    """The request to group these. Only a user's many whole answers, read by a model, get a shortlist."""
    is_slow = reads_whole_answers(settings) and judge_kind(settings.judge).model is not None
    are_many = len(samples) > _GROUPED_IN_FULL and all(sample.unordered for sample in samples)
    return Clustering(samples, judge, shortlist=is_slow and are_many)


def rejudged(case: Case, settings: Settings, judge: Judge) -> Case:
    """The same samples under another judge or other settings."""
    [judged] = partition_all([clustering_of(case.samples, settings, judge)])
    read = tuple(replace(c, reading=judge.reading(s)) for c, s in zip(case.step.candidates, case.samples, strict=True))
    step = replace(case.step, candidates=read, verdicts=judged.verdicts)
    return regrouped(replace(case, step=step, settings=settings), judged.labels)


def regrouped(case: Case, labels: Sequence[Hashable]) -> Case:
    """The same samples in these clusters, weighed and promoted by SEMIE's rule."""
    step, settings = case.step, case.settings
    if len(labels) != len(step.candidates):
        raise SemieError(f"There are {len(step.candidates)} candidates but {len(labels)} cluster labels.")
    if len({(label, each.finished) for label, each in zip(labels, case.samples, strict=True)}) > len(set(labels)):
        raise SemieError("A sample that has ended cannot share a meaning with one that goes on.")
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
    """What the user's own rule gives for these clusters. Without the function, only the recorded answer is known."""
    if "width" not in case.settings.own_code:
        return None
    if case.width:
        return asked_width(case.width, clusters.masses, clusters.semantic_entropy)
    is_as_recorded = (clusters.masses, clusters.semantic_entropy) == (case.step.masses, case.step.semantic_entropy)
    return case.step.asked_width if is_as_recorded else None


def in_order_of_appearance(labels: Sequence[Hashable]) -> list[int]:
    """The same partition, numbered 0, 1, … as its clusters first appear. Equal partitions give equal lists."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def labels_of(step: Step) -> list[int]:
    return in_order_of_appearance([candidate.cluster for candidate in step.candidates])
