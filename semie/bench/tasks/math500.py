"""MATH-500: competition problems whose answers are LaTeX expressions."""

from semie.answers import symbolic
from semie.bench.tasks.problem import Problem
from semie.bench.tasks.source import Dataset, source_rows, with_unique_ids
from semie.bench.tasks.task import Task
from semie.tables import Row, Schema, TableFile
from semie.trace import AnswerForm

_SOURCE = Dataset("HuggingFaceH4/MATH-500", None, "test", "test.jsonl*", Schema(("problem", "answer"), ("unique_id",)))
_INSTRUCTION = r"Work it out briefly, step by step, and put the final answer in \boxed{}."


def task(file: TableFile | None) -> Task:
    return Task(
        name="math500",
        problems=lambda: _problems(source_rows(_SOURCE, file)),
        is_right=lambda problem, response: symbolic.equivalent(problem.answer, symbolic.final_expression(response)),
        answer_form=lambda _: AnswerForm("latex"),
        gold=_gold,
    )


def _problems(rows: list[Row]) -> list[Problem]:
    problems = [
        Problem(row.label("unique_id", str(index)), f"{row.label('problem')}\n\n{_INSTRUCTION}", _gold(row))
        for index, row in enumerate(rows)
    ]
    return with_unique_ids(rows, problems)


def _gold(row: Row) -> str:
    gold = row.label("answer")
    return gold.strip("$") if gold.startswith("$") and gold.endswith("$") else gold
