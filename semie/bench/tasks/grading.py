"""Grades a file of responses that were generated elsewhere."""

from semie.answers.grader import Grade, GradingModel
from semie.bench.tasks import Task
from semie.bench.tasks.custom import as_one_set
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.tables import Row, Schema, TableFile
from semie.tables.questions import GOLD_NAMES, gold_rows
from semie.tables.responses import (
    accepted_answers,
    is_completion,
    is_plural,
    mostly_lists,
    responses_in,
    text_of,
    with_lists,
)
from semie.tables.row import excerpt, refuse_footer
from semie.tables.schema import names_for

_SCHEMA = Schema(
    required=("response",),
    optional=("answer", "gold", "problem", "question", "unit", "choices"),
    aliases=names_for(response="completion output", gold=GOLD_NAMES, problem="task_id"),
    guesses=names_for(response="text responses completions outputs generation generations prediction model_output"),
    instead=("choices",),
)


def grade_file(task: Task, file: TableFile, read: GradingModel) -> list[Grade]:
    """Returns a grade for each response. The data set is loaded only if some row names a problem and has no gold."""
    rows = gold_rows(file, _SCHEMA)
    refuse_footer(rows, "response", "problem", "question")
    if is_plural(rows, "response") or mostly_lists(rows, "response"):
        rows = [with_lists(row, "response") for row in rows]
    responses = [_responses(row) for row in rows]
    _SCHEMA.check_size(file.name, rows=sum(map(len, responses)))
    if len(rows) > 1 and not any(map(any, responses)):
        raise SemieError(f"{file.name}: every response is empty")
    stated = [_stated_problem(task, row) for row in rows]
    by_id = {} if all(stated) else {problem.id: problem for problem in task.problems()}
    problems = [problem or _named_problem(task, row, by_id) for row, problem in zip(rows, stated, strict=True)]
    problems = as_one_set(problems) if task.name == "custom" else problems
    return [
        task.grade(problem, text, read) for problem, texts in zip(problems, responses, strict=True) for text in texts
    ]


def _responses(row: Row) -> list[str]:
    """Returns the row's responses. A row with none gives one empty response, which is graded as wrong."""
    column = "response" if "response" in row.cells else "choices"
    if column == "choices":
        if not is_completion(row):
            raise row.error("no response column")
        row = with_lists(row, column)
    items = responses_in(row, column)
    texts = [text_of(row, column, item) for item in ([row.cells[column]] if items is None else items or [None])]
    return [text or "" for text in texts]


def _stated_problem(task: Task, row: Row) -> Problem | None:
    """Returns a problem built from the row's own gold answer, or None if the row names a problem by id instead."""
    if task.gold and accepted_answers(row, "answer"):
        question = asked if isinstance(asked := row.cells.get("question"), str) else ""
        return Problem(id=row.label("problem", ""), prompt=question, answer=task.gold(row), unit=row.label("unit", ""))
    if not row.label("problem", ""):
        gold = "answer (the gold value) or " if task.gold else ""
        raise row.error(f"{task.name} needs {gold}problem (its id) beside each response")
    return None


def _named_problem(task: Task, row: Row, by_id: dict[str, Problem]) -> Problem:
    if (name := row.identifier("problem")) not in by_id:
        raise row.error(f"{task.name} has no problem {excerpt(name)}; its ids look like {excerpt(next(iter(by_id)))}")
    return by_id[name]
