"""The interfaces: a `Judge` gives verdicts on samples, and a `Comparison` gives verdicts on pairs of texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from semie.trace import Verdict

Pair = tuple[int, int]
Texts = tuple[str, str]


@dataclass(frozen=True)
class Sample:
    """A text to be judged, with its context and its weight."""

    text: str
    prefix: str = ""  # what was generated before it
    question: str = ""
    log_weight: float = 0.0
    finished: bool = False  # True if it has ended and must not merge with samples that go on
    unordered: bool = False  # True for a user's own samples, whose order must not affect the clusters


class Judge(Protocol):
    def reading(self, sample: Sample) -> str | None:
        """Returns the text that this judge reads for a sample, or None if it reads nothing."""

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        """Returns one verdict for each pair of indices into `samples`."""


def verdicts_on(pairs: Sequence[tuple[Sample, Sample]], judge: Judge) -> list[Verdict]:
    """Returns one verdict for each pair of samples, using a single call to the judge."""
    samples = [sample for pair in pairs for sample in pair]
    return judge.verdicts(samples, [(place, place + 1) for place in range(0, len(samples), 2)])


class Compared(NamedTuple):
    """Two texts, and the question that they answer."""

    first: str
    second: str
    question: str = ""

    @property
    def texts(self) -> Texts:
        return self.first, self.second


Comparison = Callable[[Sequence[Compared]], list[Verdict]]
