"""Line 12 of Algorithm 1: from verdicts on pairs to clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

from semie.clusters import falling_weight
from semie.judges.base import Judge, Sample
from semie.trace import Verdict


@dataclass(frozen=True)
class Partition:
    labels: tuple[int, ...]  # the place of each sample's representative
    verdicts: tuple[Verdict, ...]

    @property
    def model_pairs(self) -> int:
        """Pairs that needed a model, whether or not its cache already held them."""
        parts = [part for verdict in self.verdicts for part in (verdict, verdict.history) if part]
        return sum(bool(part.forward or part.similarity is not None or part.reason == "function") for part in parts)


def partition(samples: Sequence[Sample], judge: Judge, order: Sequence[int] | None = None) -> Partition:
    """In falling weight, each sample joins the first cluster whose representative it matches.

    Asking about one representative and all who are left gives the same clusters from the same pairs, in batches.
    """
    left = list(falling_weight([sample.log_weight for sample in samples]) if order is None else order)
    labels: dict[int, int] = {}
    verdicts: list[Verdict] = []
    while left:
        leader = left[0]
        pairs = [(leader, other) for other in left[1:] if samples[other].finished == samples[leader].finished]
        asked = judge.verdicts(samples, pairs) if pairs else []
        labels |= {leader: leader} | {verdict.b: leader for verdict in asked if verdict.same}
        verdicts += [verdict for verdict in asked if verdict.reason != "control"]
        left = [place for place in left if place not in labels]
    return Partition(tuple(labels[place] for place in range(len(samples))), tuple(verdicts))
