"""Grade responses that were made elsewhere."""

import re
from pathlib import Path

from semie.bench.tasks import Task
from semie.bench.tasks.problem import Problem
from semie.tables import Row, Schema, read_file, read_table
from semie.tables.row import excerpt, refuse_footer

_SCHEMA = Schema(
    required=("response",),
    optional=("answer", "problem", "unit"),
    aliases={"completion": "response", "output": "response", "gold": "answer", "task_id": "problem"},
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")  # a terminal's log holds these, and their digits would pass for answers


def grade_file(task: Task, path: str | Path) -> list[bool]:
    """One verdict per row. The data set is loaded only if some row names a problem and gives no gold answer."""
    rows = read_table(read_file(path, _SCHEMA), str(path), _SCHEMA)
    refuse_footer(rows, "response", "problem")
    stated = [_stated_problem(task, row) for row in rows]
    by_id = {} if all(stated) else {problem.id: problem for problem in task.problems()}
    problems = [problem or _named_problem(task, row, by_id) for row, problem in zip(rows, stated, strict=True)]
    responses = [_COLOUR_CODE.sub("", row.text("response", "")) for row in rows]
    return [task.grade(problem, response) for problem, response in zip(problems, responses, strict=True)]


def _stated_problem(task: Task, row: Row) -> Problem | None:
    if task.gold and row.label("answer", ""):
        return Problem(id=row.label("problem", ""), prompt="", answer=task.gold(row), unit=row.label("unit", ""))
    if not row.label("problem", ""):
        gold = "answer (the gold value) or " if task.gold else ""
        raise row.error(f"{task.name} needs {gold}problem (its id) beside each response")
    return None


def _named_problem(task: Task, row: Row, by_id: dict[str, Problem]) -> Problem:
    if (name := row.identifier("problem")) not in by_id:
        raise row.error(f"{task.name} has no problem {excerpt(name)}; its ids look like {excerpt(next(iter(by_id)))}")
    return by_id[name]
