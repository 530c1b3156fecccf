"""Lesson 1: merging sentences can only lower their entropy (Lemma 3.1)."""

import math
from collections.abc import Sequence
from typing import Any

from semie.app.learn.lessons.toy import QUESTION, SENTENCES, meaning, meaning_masses
from semie.equations import cluster_masses, entropy
from semie.search.wording import difference


def merged(labels: Sequence[int]) -> dict[str, Any]:
    """Groups the toy model's sentences by their labels, and returns the groups and the entropy before and after."""
    masses = cluster_masses(labels, [math.log(probability) for probability in SENTENCES.values()])
    groups = []
    for label, mass in masses.items():
        texts = [text for text, own in zip(SENTENCES, labels, strict=True) if own == label]
        groups.append({"label": label, "mass": mass, "texts": texts, "mixed": len(set(map(meaning, texts))) > 1})
    words, grouped, meanings = map(entropy, (SENTENCES.values(), masses.values(), meaning_masses(SENTENCES).values()))
    printed = dict(zip(("words", "meanings", "wording"), difference(words, meanings), strict=True))
    decimals = len(printed["words"].partition(".")[2])
    return {
        "question": QUESTION,
        "groups": groups,
        "words": words,
        "grouped": grouped,
        "meanings": meanings,
        "printed": printed | {"grouped": f"{grouped:.{decimals}f}"},
    }
