"""What the search asks of a judge, and what a judge asks of the part that compares two texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from semie.trace import Verdict

Pair = tuple[int, int]
Texts = tuple[str, str]


@dataclass(frozen=True)
class Sample:
    text: str
    prefix: str = ""  # what was generated before it
    question: str = ""
    log_weight: float = 0.0
    finished: bool = False  # it has ended, in a search that keeps such samples apart from those that go on
    unordered: bool = False  # it is one of a user's, whose order means nothing


class Judge(Protocol):
    def reading(self, sample: Sample) -> str | None:
        """The text that this judge reads for a sample, or None if it reads nothing."""

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        """One verdict for each pair of places in `samples`."""


def verdicts_on(pairs: Sequence[tuple[Sample, Sample]], judge: Judge) -> list[Verdict]:
    """One verdict for each of these unrelated pairs, from one call to the judge."""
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
