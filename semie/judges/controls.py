"""Control judges, which never read the text: the paper's two (Table 4), and a third that merges everything."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from semie.judges.base import Pair, Sample
from semie.trace import Verdict


@dataclass(frozen=True)
class Control:
    """A judge that merges the samples to which `labels` gives the same number."""

    labels: Callable[[Sequence[Sample]], Sequence[int]]

    def reading(self, sample: Sample) -> None:
        return None

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        labels = self.labels(samples)
        return [Verdict(labels[a] == labels[b], "control", a, b) for a, b in pairs]


NO_CLUSTERING = Control(lambda samples: range(len(samples)))


def drawn_labels(seed: int, samples: Sequence[Sample]) -> list[int]:
    """Returns a random label for each sample, from 0 to len(samples) - 1. The seed and the samples fix the result."""
    generator = random.Random(ascii((seed, [(sample.prefix, sample.text) for sample in samples])))
    return [generator.randrange(len(samples)) for _ in samples]
