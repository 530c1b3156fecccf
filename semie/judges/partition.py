"""Groups samples into clusters by a judge's verdicts on pairs. This is line 12 of Algorithm 1."""

import heapq
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from semie.judges.base import Judge, Pair, Sample
from semie.judges.likeness import WordLikeness
from semie.judges.meaning import MeaningJudge
from semie.judges.whole_answers import AnswerJudge
from semie.sharing import sharing
from semie.trace import Verdict

# With a shortlist, a sample is compared with the first few meanings, then with those most like it in their words.
_FIRST_MEANINGS = 3
_LIKELIEST_MEANINGS = 3


@dataclass(frozen=True)
class Partition:
    labels: tuple[int, ...]  # for each sample, the index of its cluster's representative
    verdicts: tuple[Verdict, ...]

    @property
    def model_pairs(self) -> int:
        """The number of compared pairs that needed a model or a user's function, including those found in a cache."""
        parts = [part for verdict in self.verdicts for part in (verdict, verdict.history) if part]
        found = [(part.trained or part.forward or part.backward, part.similarity, part.reply) for part in parts]
        unscored = sum(part.reason == "function" for part in parts)
        return sum(each != (None, None, None) for each in found) + unscored


@dataclass(frozen=True)
class Clustering:
    """A request to partition these samples."""

    samples: Sequence[Sample]
    judge: Judge
    order: Sequence[int] | None = None  # the order in which samples are taken; the heaviest first if not given
    shortlist: bool = False  # compare each sample with only a few meanings, so that the pairs grow linearly


def partition(samples: Sequence[Sample], judge: Judge, order: Sequence[int] | None = None) -> Partition:
    return partition_all([Clustering(samples, judge, order)])[0]


def partition_all(requests: Sequence[Clustering]) -> list[Partition]:
    """Returns a partition for each request. Each sample joins the first cluster whose representative it matches.

    The work goes in rounds, each of which compares one representative with all the samples that are left. That asks
    about the same pairs as taking one sample at a time, but in batches. The requests take their rounds together, so
    that many runs fill one batch.
    """
    states = [_Shortlisted(request) if request.shortlist else _PartialPartition(request) for request in requests]
    while unfinished := [state for state in states if state.left]:
        for group in _sharing_a_judge(unfinished):
            sharing().make_way()
            _next_round(group)
    return [Partition(tuple(state.labels), tuple(state.verdicts)) for state in states]


class _PartialPartition:
    """A partition in progress. `left` holds the samples that are not yet in a cluster."""

    def __init__(self, request: Clustering) -> None:
        self.samples, self.judge = request.samples, request.judge
        # Among a user's samples the text breaks ties, so that the order of the rows cannot change the clusters.
        keys = [(-sample.log_weight, sample.text if sample.unordered else "") for sample in self.samples]
        self.left = list(request.order or sorted(range(len(keys)), key=keys.__getitem__))
        self.labels = list(range(len(self.samples)))
        self.verdicts: list[Verdict] = []

    def pairs(self) -> list[Pair]:
        """Returns the pairs to judge in the next round."""
        leader, *others = self.left
        return [(leader, other) for other in others if self.samples[other].finished == self.samples[leader].finished]

    def settle(self, verdicts: Sequence[Verdict]) -> None:
        """Records a round's verdicts, and removes from `left` the samples that now have a cluster."""
        for verdict in verdicts:
            if verdict.same:
                self.labels[verdict.b] = verdict.a
        self.verdicts += [verdict for verdict in verdicts if verdict.reason != "control"]
        self.left = [place for place in self.left[1:] if self.labels[place] == place]


class _Shortlisted(_PartialPartition):
    """A partition in progress that compares each sample with only a few clusters.

    The first `_FIRST_MEANINGS` rounds are the usual ones. Each later round places one sample, by comparing it with the
    later clusters that are most like it in their words.
    """

    def __init__(self, request: Clustering) -> None:
        super().__init__(request)
        self.full_rounds = _FIRST_MEANINGS
        self.later: dict[int, list[int]] = {}  # the members of each later meaning, by its representative
        self.likeness = WordLikeness(self.samples)

    def pairs(self) -> list[Pair]:
        if self.full_rounds:
            return super().pairs()
        place = self.left[0]
        likeness = {leader: max(self.likeness(place, other) for other in own) for leader, own in self.later.items()}
        likeliest = heapq.nlargest(_LIKELIEST_MEANINGS, likeness, key=likeness.__getitem__)
        return [(leader, place) for leader in self.later if leader in likeliest]

    def settle(self, verdicts: Sequence[Verdict]) -> None:
        if self.full_rounds:
            self.full_rounds -= 1
            super().settle(verdicts)
            return
        place = self.left.pop(0)
        self.labels[place] = next((verdict.a for verdict in verdicts if verdict.same), place)
        self.later.setdefault(self.labels[place], []).append(place)
        self.verdicts += verdicts


def _sharing_a_judge(states: Sequence[_PartialPartition]) -> Iterable[list[_PartialPartition]]:
    """Groups the partitions whose pairs can go to one judge in one call."""
    groups: dict[object, list[_PartialPartition]] = {}
    for state in states:
        # Other judges may look at the whole list of samples, as the random one does.
        shared = len(states) > 1 and isinstance(state.judge, MeaningJudge | AnswerJudge)
        groups.setdefault(state.judge if shared else state, []).append(state)
    return groups.values()


def _next_round(group: Sequence[_PartialPartition]) -> None:
    """Runs one round of every partition in the group, with a single call to their judge."""
    starts = list(itertools.accumulate((len(state.samples) for state in group), initial=0))
    own_pairs = [state.pairs() for state in group]
    samples = [sample for state in group for sample in state.samples]
    pairs = [(start + a, start + b) for start, own in zip(starts, own_pairs, strict=False) for a, b in own]
    verdicts = iter(group[0].judge.verdicts(samples, pairs) if pairs else [])
    for state, own in zip(group, own_pairs, strict=True):
        state.settle([replace(next(verdicts), a=a, b=b) for a, b in own])
