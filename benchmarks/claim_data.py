"""Reads RAGTruth (Niu et al., 2024) and WikiBio (Manakul et al., 2023), and splits them. Neither is shipped.

FOLDER/ragtruth/sources.jsonl has a source a line: `source_id`, `task`, `question`, `context`, and `answers`, each with
its `text` and the `spans` that human annotators found unbacked. FOLDER/wikibio/passages.jsonl has a passage a line: its
`answer`, that answer's `sentences` with human annotators' `labels`, ten `samples` and a `source`.
"""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Split = Literal["train", "tune", "test"]
# A source's split follows from its id, so all of its answers are in the same split.
_RAGTRUTH_SPLITS = ["test"] * 3 + ["tune"] * 2 + ["train"] * 9 + ["test"]
_WIKIBIO_SPLITS = ["train", "test", "tune", "test"]


@dataclass(frozen=True)
class LabelledAnswer:
    """An answer with its source, and the spans that the data set's annotators marked as unbacked."""

    group: str  # answers of one group share a source, so their errors are correlated
    task: str
    question: str
    answer: str
    source: str
    unbacked: tuple[tuple[int, int], ...]  # spans of the answer
    samples: tuple[str, ...] = ()

    def is_unbacked(self, start: int, end: int) -> bool:
        """Returns whether a marked span overlaps this range by at least one letter or digit."""
        shared = (self.answer[max(start, first) : min(end, last)] for first, last in self.unbacked)
        return any(character.isalnum() for text in shared for character in text)


def ragtruth(folder: Path, split: Split) -> list[LabelledAnswer]:
    rows = map(json.loads, (folder / "ragtruth" / "sources.jsonl").read_bytes().splitlines())
    return [
        LabelledAnswer(
            group, row["task"], row["question"], answer["text"], row["context"], tuple(map(tuple, answer["spans"]))
        )
        for row in rows
        if _RAGTRUTH_SPLITS[zlib.crc32((group := str(row["source_id"])).encode()) % len(_RAGTRUTH_SPLITS)] == split
        for answer in row["answers"]
    ]


def wikibio(folder: Path, split: Split) -> list[LabelledAnswer]:
    rows = map(json.loads, (folder / "wikibio" / "passages.jsonl").read_bytes().splitlines())
    passages = []
    for line, row in enumerate(rows):
        if _WIKIBIO_SPLITS[line % len(_WIKIBIO_SPLITS)] == split:
            answer, spans = "", []
            for sentence, label in zip(row["sentences"], row["labels"], strict=True):
                spans += [(len(answer), len(answer) + len(sentence))] * (label != "accurate")
                answer += sentence + " "
            passages.append(
                LabelledAnswer(row["id"], "biography", "", answer, row["source"], tuple(spans), tuple(row["samples"]))
            )
    return passages
