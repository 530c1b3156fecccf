"""Lesson 2: pairs that a real NLI model scored, and what each rule makes of them."""

from dataclasses import asdict, dataclass
from typing import Any

from semie.app.server.recordings import Recordings
from semie.judges.entailment import rule_holds
from semie.settings import RULES


@dataclass(frozen=True)
class RecordedPair:
    """Where a pair is in a recording, and whether its two texts mean the same."""

    recording: str
    step: int  # counted from 1
    places: tuple[int, int]
    same: bool  # model-labelled


PAIRS = {
    "paraphrase": RecordedPair("wordings", 2, (0, 1), same=True),
    "years": RecordedPair("made-up", 3, (0, 1), same=False),
    "one-way": RecordedPair("wordings", 1, (0, 2), same=False),
    "rewording": RecordedPair("ambiguous", 2, (0, 1), same=True),
    "digit": RecordedPair("wordings", 5, (0, 2), same=False),
}


def judged_pair(name: str) -> dict[str, Any]:
    """Returns a recorded pair's texts, its NLI scores in both directions, and whether each rule merges it."""
    pair = PAIRS[name]
    step = Recordings(None).trace(pair.recording).steps[pair.step - 1]
    verdict = next(verdict for verdict in step.verdicts if (verdict.a, verdict.b) == pair.places)
    assert verdict.forward and verdict.backward, "Recordings keep both directions of every pair."
    return {
        "texts": [step.candidates[place].reading for place in pair.places],
        "directions": [asdict(scores) | {"label": scores.label} for scores in (verdict.forward, verdict.backward)],
        "merges": {rule: rule_holds(rule, verdict.forward, verdict.backward) for rule in RULES},
        "same": pair.same,
    }
