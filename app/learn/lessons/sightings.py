"""Where a recorded run shows each lesson's point."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sighting:
    """A link from a lesson to the step of a recorded run that shows its point."""

    recording: str
    step: int  # counted from 1
    note: str


SIGHTINGS = {
    "merging": Sighting("known-fact", 1, "A real model names the pancreas in three ways."),
    "pairs": Sighting(
        "judge-mistake",
        13,
        "This judge reads only the latest sentence, so it merges a branch that computed 20 with one that computed 29.",
    ),
    "width": Sighting("made-up-year", 1, "One meaning holds over 99% of the weight, and two branches go on."),
    "estimates": Sighting(
        "made-up-year", 1, "Three samples have three meanings, yet the paper's estimate of the entropy is nearly 0."
    ),
    "step": Sighting("long-search", 5, "One real step keeps five wordings, merges one and drops three."),
    "gain": Sighting(
        "made-up-year", 2, "The lookahead stops just before a made-up year. The doubt shows one step later."
    ),
    "hallucination": Sighting(
        "invention", 1, "Seven samples name seven people. You can compare it there with a fact that the model knows."
    ),
    "voting": Sighting("marbles", 1, "The branches end on different numbers. The right one has the most weight."),
    "regret": Sighting("long-search", 7, "The search has five branches here, and only one by step 17."),
    "cost": Sighting(
        "long-search",
        9,
        "Four branches draw three samples each: it takes 60 tokens to make the answer five tokens longer.",
    ),
}
