"""The paper's two controls (Table 4), and a third that merges everything. None reads the text."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from semie.judges.base import Pair, Sample
from semie.trace import Verdict


class NoClustering:
    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        return [Verdict(False, "control", a, b) for a, b in pairs]


class OneCluster:
    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        return [Verdict(True, "control", a, b) for a, b in pairs]


@dataclass(frozen=True)
class RandomClustering:
    """Each sample draws one of as many labels as there are samples."""

    seed: int

    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        generator = random.Random(ascii((self.seed, [(sample.prefix, sample.text) for sample in samples])))
        labels = [generator.randrange(len(samples)) for _ in samples]
        return [Verdict(labels[a] == labels[b], "control", a, b) for a, b in pairs]
