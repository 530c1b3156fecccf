"""Scores the grader against people's verdicts: python -m benchmarks.grader FILE [tune|test]

FILE holds the Natural Questions half of EVOUNA (Wang et al., 2023; wangcunxiang/QA-Eval), which is not shipped: one
JSON object a line, with `question`, `golds`, `response`, and the human annotators' `correct`. An eighth of its
questions chose the grader's thresholds, and another eighth tests them.
"""

import json
import sys
import zlib
from collections import Counter
from pathlib import Path

from benchmarks.pairs import rate
from semie.answers.grader import grade
from semie.models import Models


def main(file: str, split: str = "test") -> None:
    eighth, models = ("tune", "test").index(split), Models()
    counts = Counter(
        (row["correct"], grade(row["response"], row["golds"], row["question"], models.read).right)
        for row in map(json.loads, Path(file).read_bytes().splitlines())
        if zlib.crc32(row["question"].encode()) % 8 == eighth
    )
    right, wrong = (sum(counts[truth, said] for said in (True, False, None)) for truth in (True, False))
    print("Right answers not accepted:", rate(right - counts[True, True], right))
    print("Wrong answers accepted:", rate(counts[False, True], wrong))
    print("Cannot tell:", rate(counts[True, None] + counts[False, None], right + wrong))


if __name__ == "__main__":
    main(*sys.argv[1:])
