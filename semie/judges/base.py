"""What the search asks of a judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from semie.trace import Verdict

Pair = tuple[int, int]


@dataclass(frozen=True)
class Sample:
    text: str
    prefix: str = ""  # what was generated before it
    question: str = ""
    log_weight: float = 0.0
    finished: bool = False
    every_claim: bool = False  # whether each of its sentences counts. In a vote, an added detail makes no other answer.


class Judge(Protocol):
    def reading(self, sample: Sample) -> str | None:
        """The text that this judge reads for a sample, or None if it reads nothing."""

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        """One verdict for each pair of places in `samples`."""
