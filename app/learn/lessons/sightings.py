"""Where a recorded run shows each lesson's point."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sighting:
    recording: str
    step: int  # counted from 1
    note: str


SIGHTINGS = {
    "merging": Sighting("one-meaning", 1, "A real model says what a thermometer is for in five ways."),
    "pairs": Sighting(
        "judge-mistake", 13, "The plain rule reads one sentence, and merges a branch that got 20 with one at 29."
    ),
    "width": Sighting("ambiguous", 1, "One meaning holds 99% of the mass, and two branches go on."),
    "estimates": Sighting("made-up", 1, "Three samples have three meanings, yet the weighted estimate is nearly 0."),
    "step": Sighting("fork", 5, "One real step keeps four rollouts, merges two and prunes three."),
    "gain": Sighting("made-up", 2, "The lookahead stops just before a made-up year. The doubt shows one step later."),
    "hallucination": Sighting("invented", 1, "Seven tries name seven composers. A known fact is linked beside it."),
    "voting": Sighting(
        "close-vote", 4, "Some branches end on 10 and some on 13. The right answer, 13, has more weight."
    ),
    "regret": Sighting("fork", 6, "The search is four wide here, and down to one branch by step 17."),
    "cost": Sighting("fork", 7, "Four branches draw three rollouts each: 60 tokens to move five tokens on."),
}
