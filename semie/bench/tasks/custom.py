"""A user's own questions, with a number or a short text for an answer."""

from dataclasses import replace
from pathlib import Path

from semie.answers.conclusion import graded_part, words_of
from semie.answers.numeric import extract_number
from semie.answers.stating import only_denies
from semie.bench.tasks.gold import gold_number, gold_text
from semie.bench.tasks.problem import STEP_BY_STEP, Problem
from semie.bench.tasks.question_file import SCHEMA, question_rows
from semie.bench.tasks.source import with_unique_ids
from semie.bench.tasks.task import Task
from semie.errors import SemieError
from semie.tables import Row, read_file
from semie.trace import AnswerForm


def task(path: Path | None) -> Task:
    def problems() -> list[Problem]:
        if path is None:
            raise SemieError("custom needs a file of questions and answers, as custom=PATH")
        return _problems(read_file(path, SCHEMA), str(path))

    return Task("custom", problems, _grade, _answer_form, _gold)


def custom_task(data: bytes | str, name: str = "questions") -> Task:
    """From an upload, or from pasted lines of the form "question | answer". Mistakes are reported at once."""
    return replace(task(None), problems=_problems(data, name).copy)


def one_question(expected: str) -> tuple[Task, Problem]:
    """For grading against one answer that a user typed."""
    # The models write 1,000 for a thousand, and it is their answer that is expected.
    row = Row("expected", 1, {"answer": expected}, {"answer": "."})
    try:
        problem = Problem("0", f"?\n\n{STEP_BY_STEP}", _gold(row))
    except SemieError as error:
        raise SemieError(f"The expected answer: {str(error).partition(': ')[2]}") from None
    return task(None), problem


def _problems(data: bytes | str, name: str) -> list[Problem]:
    rows = question_rows(data, name, need_answers=True)
    problems = [
        Problem(row.identifier("id", str(index)), f"{row.label('question')}\n\n{STEP_BY_STEP}", _gold(row))
        for index, row in enumerate(rows)
    ]
    return with_unique_ids(rows, problems)


def _gold(row: Row) -> str:
    """A number in the form that `extract_number` gives, or the text as it stands."""
    if not words_of(gold := gold_text(row)):
        raise row.error("answer has no letter or digit to compare")
    return gold_number(row) or gold


def _grade(problem: Problem, response: str) -> bool:
    if _is_numeric(problem):
        return extract_number(response) == problem.answer
    said = graded_part(response)
    is_named = f" {words_of(problem.answer)} " in f" {words_of(said)} "
    return is_named and not only_denies(said, problem.answer, problem.prompt)


def _answer_form(problem: Problem) -> AnswerForm:
    return AnswerForm("number" if _is_numeric(problem) else "words")


def _is_numeric(problem: Problem) -> bool:
    return extract_number(problem.answer) == problem.answer
