"""Where a search stands. It follows from the steps alone, so any trace can be resumed at any step."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from semie.trace.records import Beam, Step


@dataclass(frozen=True)
class State:
    beams: tuple[Beam, ...] = (Beam(),)  # live, the heaviest cluster first
    answers: tuple[Beam, ...] = ()
    generated_tokens: int = 0
    next_id: int = 0

    @staticmethod
    def replay(steps: Iterable[Step]) -> State:
        return reduce(State.after, steps, State())

    @property
    def position(self) -> int:
        """Tokens in each live beam."""
        return len(self.beams[0].token_ids)

    def parent(self, node: int | None) -> Beam:
        return next(beam for beam in self.beams if beam.id == node)

    def is_over(self, max_tokens: int) -> bool:
        return not self.beams or self.position >= max_tokens

    def after(self, step: Step) -> State:
        promoted = sorted((candidate for candidate in step.candidates if candidate.promoted), key=lambda c: c.cluster)
        beams = [self.parent(candidate.parent).extended(candidate) for candidate in promoted]
        # Whoever goes on from one node wants that node's answer, not an earlier one.
        earlier = () if step.edit and step.edit.node is not None else self.answers
        return State(
            beams=tuple(beam for beam in beams if not beam.finished),
            answers=earlier + tuple(beam for beam in beams if beam.finished),
            generated_tokens=self.generated_tokens + step.cost.generated_tokens,
            next_id=self.next_id + len(step.candidates),
        )
