"""Labelled pairs to score judges on, in halves that share no question."""

import json
import zlib
from importlib.resources import files
from pathlib import Path

from scipy.stats import binomtest

from semie.debug.pairs import LabelledPair, labelled_pairs
from semie.judges.base import Sample
from semie.tables import TableFile
from semie.tables.samples import load_samples

FILES = {"fragments": "judge_pairs.jsonl", "sentences": "sentence_pairs.jsonl", "answers": "answer_pairs.jsonl"}

# Lines of NQ301 whose answer was accepted though it names another fact than the first gold. Model-labelled.
_SET_ASIDE = Path(__file__).with_name("nq301_set_aside.txt")


def shipped_pairs(name: str, split: str) -> list[LabelledPair]:
    data = (files("semie.assets") / name).read_bytes()
    groups = {row["group"] for row in map(json.loads, data.splitlines()) if row["split"] == split}
    return [pair for pair in labelled_pairs(load_samples(TableFile(name, data)).rows) if pair.group in groups]


def nq301_pairs(path: Path, split: str) -> list[LabelledPair]:
    """Each judged answer with its question's first gold."""
    set_aside = set(map(int, _SET_ASIDE.read_text().split()))
    pairs = []
    for line, row in enumerate(map(json.loads, path.read_bytes().splitlines()), 1):
        question = row["question"]
        if line not in set_aside and ("tune", "test")[zlib.crc32(question.encode()) % 2] == split:
            samples = Sample(row["golds"][0], question=question), Sample(row["response"], question=question)
            pairs.append(LabelledPair(f"nq301-{line}", samples, row["acceptable"]))
    return pairs


def rate(wrong: int, pairs: int) -> str:
    low, high = binomtest(wrong, pairs).proportion_ci(method="wilson")
    return f"{wrong} of {pairs}, {wrong / pairs:.1%} ({100 * low:.0f}–{100 * high:.0f})"
