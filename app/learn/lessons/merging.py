"""Lesson 1: merging sentences can only lower their entropy (Lemma 3.1)."""

import math
from collections.abc import Sequence
from typing import Any

from semie.app.learn.lessons.toy import QUESTION, SENTENCES, meaning, meaning_masses
from semie.search.equations import cluster_masses, entropy


def merged(labels: Sequence[int]) -> dict[str, Any]:
    """The toy model's sentences, where those with equal labels are one group."""
    masses = cluster_masses(labels, [math.log(probability) for probability in SENTENCES.values()])
    groups = []
    for label, mass in masses.items():
        texts = [text for text, own in zip(SENTENCES, labels, strict=True) if own == label]
        groups.append({"label": label, "mass": mass, "texts": texts, "mixed": len(set(map(meaning, texts))) > 1})
    return {
        "question": QUESTION,
        "groups": groups,
        "words": entropy(SENTENCES.values()),
        "grouped": entropy(masses.values()),
        "meanings": entropy(meaning_masses(SENTENCES).values()),
    }
