"""SciBench: college science problems with a number for an answer, in a stated unit."""

import re
from collections import Counter
from pathlib import Path

from semie.answers.quantity import POWER_OF_TEN, boxed_quantity, quantity_in
from semie.bench.tasks.gold import required_number
from semie.bench.tasks.problem import Problem
from semie.bench.tasks.source import Dataset, source_rows
from semie.bench.tasks.task import Task
from semie.tables import Schema, TableFile
from semie.trace import AnswerForm

TOLERANCE = 0.05

_SCHEMA = Schema(("problem_text", "answer_number"), ("unit", "source"))
_BOOKS = ("atkins", "calculus", "chemmc", "class", "diff", "fund", "matter", "quan", "stat", "thermo")
_SOURCE = Dataset("xw27/scibench", None, "train", "*.json", _SCHEMA, tuple(f"{book}.json" for book in _BOOKS))
_INSTRUCTION = r"Work it out briefly, step by step, and put the final number, without its unit, in \boxed{}."


def task(file: TableFile | None) -> Task:
    return Task("scibench", lambda: _problems(file), lambda _: AnswerForm("quantity"), required_number, _grade)


def _problems(file: TableFile | None) -> list[Problem]:
    rows = source_rows(_SOURCE, file)
    if file and Path(file.name).is_dir():  # the authors' *_sol.json files hold worked examples for few-shot prompts
        rows = [row for row in rows if not row.source.endswith("_sol.json")] or rows
    # The data's `problemid` is not unique, so an id is made from the textbook and the position in it.
    seen: Counter[str] = Counter()
    problems = []
    for row in rows:
        book, unit = row.label("source", "scibench"), " ".join(row.text("unit", "").split())
        in_unit = f" The unit of the answer is {unit}." if unit else ""
        prompt = f"{row.label('problem_text')}{in_unit}\n\n{_INSTRUCTION}"
        problems.append(Problem(f"{book}/{seen[book]}", prompt, required_number(row, "answer_number"), unit))
        seen[book] += 1
    return problems


def _grade(problem: Problem, response: str) -> bool:
    """Returns whether the boxed number is within TOLERANCE of the gold.

    A power of ten in the unit is optional: with a unit of 10^4 N and a gold of 3, both 3 and 3 × 10^4 are right.
    """
    answer, gold = boxed_quantity(response), quantity_in(problem.answer)
    if answer is None or gold is None:
        return False
    power = re.search(POWER_OF_TEN, problem.unit)
    golds = [gold, gold * float(f"1e{power['power']}")] if power else [gold]
    return any(abs(answer - gold) <= TOLERANCE * abs(gold) * (1 + 1e-9) for gold in golds)
