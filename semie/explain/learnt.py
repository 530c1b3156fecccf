"""Records which pairs a judge's file has learnt from, so that teaching it further counts no label twice."""

import hashlib
import json
from pathlib import Path

from semie.explain.pairs import LabelledPair
from semie.files import read_bytes
from semie.judges.fitted import LARGEST_FILE, Weights


def fingerprint(pair: LabelledPair) -> str:
    """Returns a short hash of the pair's texts, in either order, and of its label."""
    texts = sorted((sample.question, sample.prefix, sample.text) for sample in pair.samples)
    return hashlib.sha256(json.dumps([texts, pair.same]).encode()).hexdigest()[:12]


def judge_file(weights: Weights, learnt: set[str]) -> bytes:
    """Returns the bytes of a judge's file with these weights and the fingerprints of the pairs it has learnt from."""
    return json.dumps(json.loads(weights.text) | {"pairs": " ".join(sorted(learnt))}).encode() + b"\n"


def learnt_in(path: Path) -> set[str]:
    """Returns the fingerprints in a valid judge's file. One that the page saved has none."""
    return set(str(json.loads(read_bytes(path, LARGEST_FILE)).get("pairs", "")).split())
