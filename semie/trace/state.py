"""The state of a search. It is computed from the steps alone, so any trace can be resumed at any step."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

from semie.trace.records import Beam, Step


@dataclass(frozen=True)
class State:
    # The paths that have not ended: those of the last step, the heaviest cluster first, and then any that wait.
    beams: tuple[Beam, ...] = (Beam(),)
    answers: tuple[Beam, ...] = ()
    generated_tokens: int = 0
    next_id: int = 0
    settled: bool = False
    # For each beam's or answer's id, the log of its cluster's total weight. Carried weights pass this to its children.
    log_masses: Mapping[int | None, float] = field(default_factory=lambda: {None: 0.0})

    @staticmethod
    def replay(steps: Iterable[Step]) -> State:
        """Returns the state after these steps."""
        return reduce(State.after, steps, State())

    @property
    def final_beams(self) -> tuple[Beam, ...]:
        """The paths that the run would choose its answer from if it ended here."""
        return self.answers + tuple(beam for beam in self.beams if beam.id is not None)

    def live(self, max_tokens: int) -> list[Beam]:
        """Returns the beams that can go on. Beams differ in length, so some may be cut at T while others are not."""
        return [beam for beam in self.beams if not beam.is_complete(max_tokens)]

    def parent(self, node: int | None) -> Beam:
        return next(beam for beam in self.beams if beam.id == node)

    def is_over(self, max_tokens: int) -> bool:
        return self.settled or not self.live(max_tokens)

    def after(self, step: Step) -> State:
        """Returns the state after one more step."""
        promoted = sorted((candidate for candidate in step.candidates if candidate.promoted), key=lambda c: c.cluster)
        beams = [self.parent(candidate.parent).extended(candidate) for candidate in promoted]
        # A user who continues from one node wants that node's answer, so earlier answers and waiting beams are dropped.
        alone = step.edit is not None and step.edit.node is not None
        earlier, waiting = ((), ()) if alone else (self.answers, tuple(map(self.parent, step.waiting)))
        weights: dict[int, list[float]] = {}
        for candidate in step.candidates:
            weights.setdefault(candidate.cluster, []).append(candidate.log_weight)
        return State(
            beams=tuple(beam for beam in beams if not beam.finished) + waiting,
            answers=earlier + tuple(beam for beam in beams if beam.finished),
            generated_tokens=self.generated_tokens + step.cost.generated_tokens,
            next_id=self.next_id + len(step.candidates),
            settled=step.settled,
            log_masses={beam.id: self.log_masses[beam.id] for beam in earlier + waiting}
            | {candidate.id: _log_sum(weights[candidate.cluster]) for candidate in promoted},
        )


def _log_sum(logs: list[float]) -> float:
    largest = max(logs)
    return largest + math.log(math.fsum(math.exp(each - largest) for each in logs))
