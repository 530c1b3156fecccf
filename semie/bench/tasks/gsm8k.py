"""GSM8K: grade-school word problems with a number for an answer."""

import re
from pathlib import Path

from semie.bench.numeric import extract_number, is_correct
from semie.bench.problem import STEP_BY_STEP, Problem
from semie.bench.tasks.source import Source, source_rows
from semie.bench.tasks.task import Task
from semie.tables import Row, Schema
from semie.tables.row import excerpt

_SOURCE = Source("openai/gsm8k", "main", "test", "test.jsonl*", Schema(("question", "answer")))


def task(path: Path | None) -> Task:
    return Task(
        name="gsm8k",
        problems=lambda: [_problem(index, row) for index, row in enumerate(source_rows(_SOURCE, path))],
        grade=lambda problem, response: is_correct(response, problem.answer),
        vote_key=lambda _, response: extract_number(response),
        gold=_gold,
    )


def _problem(index: int, row: Row) -> Problem:
    return Problem(id=str(index), prompt=f"{row.label('question')}\n\n{STEP_BY_STEP}", answer=_gold(row))


def _gold(row: Row) -> str:
    """A bare number, or a worked solution that ends in "#### number"."""
    gold = row.label("answer").rpartition("####")[2].strip()
    if re.fullmatch(r"-?\d+,(?:\d{1,2}|\d{4,})", gold):
        return gold.replace(",", ".")  # these commas cannot mark thousands
    if (number := extract_number(gold)) is None:
        raise row.error(f"answer is {excerpt(gold)}, which is not a number")
    return number
