"""Where a search stands. It follows from the steps alone, so any trace can be resumed at any step."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

from semie.trace.records import Beam, Step


@dataclass(frozen=True)
class State:
    beams: tuple[Beam, ...] = (Beam(),)  # not ended: the last step's, the heaviest cluster first, then any that wait
    answers: tuple[Beam, ...] = ()
    generated_tokens: int = 0
    next_id: int = 0
    settled: bool = False
    # By beam or answer, the summed weight of the cluster that it stands for. Carried weights hand it on.
    log_masses: Mapping[int | None, float] = field(default_factory=lambda: {None: 0.0})

    @staticmethod
    def replay(steps: Iterable[Step]) -> State:
        return reduce(State.after, steps, State())

    @property
    def final_beams(self) -> tuple[Beam, ...]:
        """If the run ended here."""
        return self.answers + tuple(beam for beam in self.beams if beam.id is not None)

    def live(self, max_tokens: int) -> list[Beam]:
        """Beams differ in length, so some may be cut at T while others go on."""
        return [beam for beam in self.beams if not beam.is_complete(max_tokens)]

    def parent(self, node: int | None) -> Beam:
        return next(beam for beam in self.beams if beam.id == node)

    def is_over(self, max_tokens: int) -> bool:
        return self.settled or not self.live(max_tokens)

    def after(self, step: Step) -> State:
        promoted = sorted((candidate for candidate in step.candidates if candidate.promoted), key=lambda c: c.cluster)
        beams = [self.parent(candidate.parent).extended(candidate) for candidate in promoted]
        # Whoever goes on from one node wants that node's answer, not an earlier one.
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
