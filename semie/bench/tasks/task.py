"""Defines Task, the interface through which the harness, the page and `semie grade` use a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass

from semie.answers.grader import Grade, GradingModel, by_value, grade
from semie.answers.marked import answering_part
from semie.bench.tasks.problem import Problem
from semie.search.vote import ballot
from semie.tables import Row
from semie.tables.responses import parted_at_bars
from semie.trace import AnswerForm


@dataclass(frozen=True)
class Task:
    """A benchmark: its problems, and how to read and grade answers. Its functions may be called from any thread."""

    name: str
    problems: Callable[[], list[Problem]]  # reads the whole data set; ids are unique
    answer_form: Callable[[Problem], AnswerForm]  # how a vote reads the final answer
    # Validates and returns a row's `answer`; None if an answer alone is not enough to grade.
    gold: Callable[[Row], str] | None
    is_right: Callable[[Problem, str], bool] | None = None  # the data set's own test, which replaces the general grader

    def grade(self, problem: Problem, response: str, read: GradingModel | None = None) -> Grade:
        if self.is_right is None:
            return grade(response, parted_at_bars(problem.answer), problem.question, read if problem.in_prose else None)
        form, right = self.answer_form(problem), self.is_right(problem, answering_part(response))
        if form.kind == "program":
            return Grade(right, "It passes the tests." if right else "It does not pass the tests.")
        return by_value(right, ballot(form, response))
