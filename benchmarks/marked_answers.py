"""Counts the answers in which just the expected sentences are in doubt: python -m benchmarks.marked_answers FILE

FILE is JSON Lines that `semie cluster` reads. An answer's row also has its `kind`, and `doubtful`: a few words of each
sentence that must be in doubt. No other sentence may be.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from semie.models import Models
from semie.questions.doubt import FLAG_FROM
from semie.questions.judged import Judged, completed, judge_questions
from semie.questions.question import questions_of, settings_for
from semie.tables import TableFile
from semie.tables.samples import load_samples


def is_right(judged: Judged, doubtful: list[str]) -> bool:
    """Returns whether exactly the expected sentences are in doubt. `doubtful` has a few words of each."""
    doubts = [(each.text, each.doubt) for each in judged.sentences] or [(judged.question.answer, judged.doubt)]
    doubted = [text for text, doubt in doubts if (doubt or 0) >= FLAG_FROM]
    are_found = all(any(words in text for text in doubted) for words in doubtful)
    are_expected = all(any(words in text for words in doubtful) for text in doubted)
    return are_found and are_expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file, models = parser.parse_args().file, Models()
    marked = [row for row in map(json.loads, file.read_bytes().splitlines()) if "doubtful" in row]
    rows = load_samples(TableFile(str(file))).rows
    settings, right, flags = settings_for(rows), Counter[str](), 0
    for row, judged in zip(marked, judge_questions(questions_of(rows), settings, models.judge(settings)), strict=True):
        checked = completed(judged, models)
        right[row["kind"]] += (has_right_sentences := is_right(checked, row["doubtful"]))
        flags += has_right_sentences and checked.flagged is bool(row["doubtful"])
    for kind, total in Counter(row["kind"] for row in marked).items():
        print(f"{kind}: {right[kind]} of {total}")
    print(f"Right: {right.total()} of {len(marked)} ({right.total() / len(marked):.1%})")
    print(f"With the answer's own flag right too: {flags} ({flags / len(marked):.1%})")


if __name__ == "__main__":
    main()
