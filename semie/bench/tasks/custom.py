"""A user's own questions, with a number or a short text for an answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from semie.answers.grader import is_amount
from semie.bench.tasks.gold import gold_number
from semie.bench.tasks.problem import STEP_BY_STEP, Problem
from semie.bench.tasks.source import with_unique_ids
from semie.bench.tasks.task import Task
from semie.errors import SemieError
from semie.tables import Row, TableFile
from semie.tables.questions import question_rows
from semie.tables.responses import accepted_answers, parted_at_bars
from semie.trace import AnswerForm


def task(file: TableFile | None) -> Task:
    return Task("custom", partial(_problems, file), _answer_form, _gold)


def one_question(expected: str, question: str = "") -> tuple[Task, Problem]:
    """Returns a task and a problem for grading responses against one expected answer that a user typed."""
    # Read "." as the decimal mark, because models write 1,000 for a thousand.
    row = Row("expected", 1, {"answer": expected}, {"answer": "."})
    try:
        problem = Problem("0", question, _gold(row), in_prose=True)
    except SemieError as error:
        raise SemieError(f"The expected answer: {str(error).partition(': ')[2]}") from None
    return task(None), problem


def _problems(file: TableFile | None) -> list[Problem]:
    if file is None:
        raise SemieError("the data set custom needs a file of questions and answers, as custom=PATH")
    rows = question_rows(file, need_answers=True)
    problems = [
        Problem(row.identifier("id", str(index)), row.label("question"), _gold(row)) for index, row in enumerate(rows)
    ]
    return with_unique_ids(rows, as_one_set(problems))


def as_one_set(problems: Sequence[Problem]) -> list[Problem]:
    """Sets `in_prose` on every problem if any answer is not a number, so that a model helps to grade the whole set."""
    in_prose = any(_answer_form(problem).by_meaning for problem in problems)
    return [replace(problem, in_prose=in_prose) for problem in problems]


def with_added_line(problem: Problem) -> Problem:
    """Returns the problem in the form that some stored results folders used.

    That form has the step-by-step instruction after the question, and a numeric answer without its unit.
    """
    answer = re.sub(r"%$| [a-z]+$", "", problem.answer) if is_amount(problem.answer) else problem.answer
    return replace(problem, prompt=f"{problem.prompt}\n\n{STEP_BY_STEP}", answer=answer)


def _gold(row: Row) -> str:
    """Returns the row's accepted answers, joined by " | ". A number is normalised, and keeps its unit."""
    golds = []
    for gold in accepted_answers(row, "answer") or [""]:
        if not re.search(r"[^\W_]", gold):
            raise row.error("answer has no letter or digit to compare" if gold else "answer is empty")
        # How spreadsheets and pandas mark a missing value.
        if re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|NaN|nan|(?i:n/a)", gold):
            raise row.error(f"answer is {gold}, which stands for a missing value")
        number = gold_number(replace(row, cells={"answer": gold}))
        golds.append(number + "".join(re.findall(r"%$| [a-z]+$", gold)) if number else gold)
    return " | ".join(golds)


def _answer_form(problem: Problem) -> AnswerForm:
    return AnswerForm("number" if all(map(is_amount, parted_at_bars(problem.answer))) else "meaning")
