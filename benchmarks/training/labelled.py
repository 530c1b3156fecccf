"""Reads the labelled examples: ours from this folder and assets/, and people's from files that are not shipped.

Prompts are split three ways. `train` trains the adapters, `check` calibrates them and shows what to add next, and
`test` is only ever scored.
"""

import itertools
import json
import zlib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

from semie.judges.base import Sample
from semie.judges.reader import Kind

Split = Literal["train", "check", "test"]

FOLDER = Path(__file__).parent
LOOK_ALIKES: dict[Kind, str] = {
    "fragments": "judge_pairs.jsonl",
    "sentences": "sentence_pairs.jsonl",
    "answers": "answer_pairs.jsonl",
}
# Lines of NQ301 whose answer was accepted though it names another fact than the first gold. Model-labelled.
_SET_ASIDE = FOLDER / "nq301_set_aside.txt"


class Labelled(NamedTuple):
    """A labelled pair of samples. `same` and `conflict` are about their current sentences, and None is unknown."""

    kind: Kind
    split: Split
    group: str  # pairs of one group share their samples, so their errors are correlated
    samples: tuple[Sample, Sample]
    same: bool
    conflict: bool | None = None
    earlier_conflict: bool | None = None

    @property
    def should_merge(self) -> bool:
        return self.same and not self.earlier_conflict


class Graded(NamedTuple):
    """A response to a question, labelled as right or wrong."""

    split: Split
    question: str
    response: str
    golds: list[str]
    right: bool


def drawn_steps() -> Iterator[Labelled]:
    """Yields every pair of every step that draw_steps.py drew."""
    for line, step in enumerate(_rows(FOLDER / "steps.jsonl")):
        split = _split(step["split"], step["question"].partition(" Answer in")[0])
        members = zip(step["samples"], step["groups"], strict=True)
        for ((ours, first), a), ((theirs, second), b) in itertools.combinations(members, 2):
            yield Labelled(
                step["kind"],
                split,
                f"step {line}",
                (
                    Sample(first, step["prefixes"][ours], step["question"]),
                    Sample(second, step["prefixes"][theirs], step["question"]),
                ),
                same=a == b,
                conflict="".join(sorted(a + b)) in step["conflicts"],
                earlier_conflict=sorted((ours, theirs)) in step["conflicting_prefixes"],
            )


def look_alikes(foreign: bool = False) -> Iterator[Labelled]:
    """Yields the shipped pairs, most of which were picked for their similar wording."""
    for kind, name in LOOK_ALIKES.items():
        rows = _rows(Path(str(files("semie.assets")), name))
        for first, second in zip(rows[::2], rows[1::2], strict=True):
            if first["split"].startswith("foreign") == foreign:
                a, b = (Sample(row["text"], row.get("prefix", ""), row["question"]) for row in (first, second))
                split = _split(first["split"].removeprefix("foreign-"), first["question"] or first["group"])
                yield Labelled(kind, split, first["group"], (a, b), first["same"])


def near_misses() -> Iterator[Labelled]:
    """Yields model-written pairs: rewordings, and texts that differ in a name, number, sign, order or denial."""
    for line, item in enumerate(_rows(FOLDER / "near_misses.jsonl")):
        split = _split("tune", item["question"] or str(line))
        yield from pairs_of(item["meanings"], item["question"], item["kind"], split, item["conflict"])


def solutions() -> Iterator[Labelled]:
    """Yields pairs of drawn solutions, which mean the same if they end on the same number."""
    for item in _rows(FOLDER / "solutions.jsonl"):
        split = _split(item["split"], item["question"])
        yield from pairs_of([*item["solutions"].values()], item["question"], "answers", split, True)


def nq301(path: Path) -> Iterator[Labelled]:
    """Yields each judged answer of NQ301, paired with its question's first gold."""
    set_aside = set(map(int, _SET_ASIDE.read_text().split()))
    for line, row in enumerate(_rows(path), 1):
        question = row["question"]
        if line not in set_aside:
            split: Split = "test" if zlib.crc32(question.encode()) % 2 else "check"
            samples = Sample(row["golds"][0], question=question), Sample(row["response"], question=question)
            yield Labelled("answers", split, question, samples, row["acceptable"])


def evouna(path: Path) -> Iterator[Graded]:
    """Yields EVOUNA's graded responses. An eighth of its questions is the check split, and another eighth the test."""
    splits: dict[int, Split] = {0: "check", 1: "test"}
    for row in _rows(path):
        split = splits.get(zlib.crc32(row["question"].encode()) % 8, "train")
        yield Graded(split, row["question"], row["response"], row["golds"], row["correct"])


def written_grades() -> Iterator[Graded]:
    """Yields model-written responses of the kinds that EVOUNA lacks."""
    for item in _rows(FOLDER / "grades.jsonl"):
        for label in ("right", "wrong"):
            for response in item[label]:
                yield Graded(
                    _split("tune", item["question"]), item["question"], response, [item["gold"]], label == "right"
                )


def graded_solutions() -> Iterator[Graded]:
    for item in _rows(FOLDER / "solutions.jsonl"):
        split = _split(item["split"], item["question"])
        for number, texts in item["solutions"].items():
            yield from (Graded(split, item["question"], text, [item["gold"]], number == item["gold"]) for text in texts)


def pairs_of(
    meanings: list[list[str]], question: str, kind: Kind, split: Split, conflict: bool | None
) -> Iterator[Labelled]:
    """Yields every pair of these texts, labelled as the same if both are in one of the `meanings`."""
    members = [(Sample(text, question=question), place) for place, texts in enumerate(meanings) for text in texts]
    for (first, a), (second, b) in itertools.combinations(members, 2):
        yield Labelled(kind, split, f"{question} {members[0][0].text}", (first, second), a == b, a != b and conflict)


def _split(half: str, prompt: str) -> Split:
    """Returns a prompt's split. Test prompts stay in the test, and a sixth of the others go to the check split."""
    return "test" if half == "test" else "train" if zlib.crc32(prompt.encode()) % 6 else "check"


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
