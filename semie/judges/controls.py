"""The paper's two controls (Table 4), and a third that merges everything. None reads the text."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from semie.judges.base import Pair, Sample
from semie.trace import Verdict


@dataclass(frozen=True)
class Control:
    labels: Callable[[Sequence[Sample]], Sequence[int]]

    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        labels = self.labels(samples)
        return [Verdict(labels[a] == labels[b], "control", a, b) for a, b in pairs]


NO_CLUSTERING = Control(lambda samples: range(len(samples)))


def drawn_labels(seed: int, samples: Sequence[Sample]) -> list[int]:
    """Each sample draws one of as many labels as there are samples."""
    generator = random.Random(ascii((seed, [(sample.prefix, sample.text) for sample in samples])))
    return [generator.randrange(len(samples)) for _ in samples]
