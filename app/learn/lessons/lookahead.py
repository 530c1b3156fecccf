"""Lesson 5: one step of Algorithm 1, and the information that its lookahead buys (equation 5)."""

import math
from typing import Any

from semie.app.learn.lessons.toy import CITIES, SENTENCES, WORDS, meaning_masses, toy_run
from semie.equations import entropy
from semie.search.wording import difference
from semie.settings import Settings
from semie.view.frame_types import AllFrames
from semie.view.frames import Frames

ROLLOUTS = 8


def one_step(seed: int) -> AllFrames:
    """Runs one step on the toy model, and returns its frames for Explore's figure."""
    run = toy_run(Settings(rollouts=ROLLOUTS, lookahead=WORDS, seed=seed))
    next(run)
    return Frames().whole(run.trace)


def information_gain(lookahead: int) -> dict[str, Any]:
    """Returns how far seeing the first `lookahead` words lowers the semantic entropy.

    The value is exact, because it sums over every prefix that the toy model can write.
    """
    endings: dict[str, dict[str, float]] = {}
    for text, probability in SENTENCES.items():
        endings.setdefault(" ".join(text.split()[:lookahead]), {})[text] = probability
    openings: list[dict[str, Any]] = []
    for opening, sentences in endings.items():
        masses = meaning_masses(sentences)
        chance = math.fsum(sentences.values())
        openings.append({"text": opening, "chance": chance, "masses": masses, "entropy": entropy(masses.values())})
    before = entropy(meaning_masses(SENTENCES).values())
    after = math.fsum(opening["chance"] * opening["entropy"] for opening in openings)
    printed = dict(zip(("before", "after", "gain"), difference(before, after, least=3), strict=True))
    readout = "SIG = {before} before − {after} after = {gain} nats".format(**printed)
    return {
        "openings": openings,
        "cities": CITIES,
        "before": before,
        "after": after,
        "gain": max(0.0, before - after),
        "printed": printed | {"readout": readout},
    }
