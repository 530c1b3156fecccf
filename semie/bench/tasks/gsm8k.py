"""GSM8K: grade-school word problems with a number for an answer."""

from semie.bench.tasks.gold import required_number
from semie.bench.tasks.problem import STEP_BY_STEP, Problem
from semie.bench.tasks.source import Dataset, source_rows
from semie.bench.tasks.task import Task
from semie.tables import Row, Schema, TableFile
from semie.trace import AnswerForm

_SOURCE = Dataset("openai/gsm8k", "main", "test", "test.jsonl*", Schema(("question", "answer")))


def task(file: TableFile | None) -> Task:
    return Task(
        name="gsm8k",
        problems=lambda: [_problem(index, row) for index, row in enumerate(source_rows(_SOURCE, file))],
        answer_form=lambda _: AnswerForm("number"),
        gold=required_number,
    )


def _problem(index: int, row: Row) -> Problem:
    return Problem(id=str(index), prompt=f"{row.label('question')}\n\n{STEP_BY_STEP}", answer=required_number(row))
