"""What the harness, the page and `semie grade` need from a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass

from semie.answers.ballots import ballot
from semie.answers.conclusion import graded_part
from semie.answers.response import answering_part
from semie.bench.tasks.problem import Problem
from semie.tables import Row
from semie.trace import AnswerForm


@dataclass(frozen=True)
class Task:
    """Every function may be called from any thread."""

    name: str
    problems: Callable[[], list[Problem]]  # reads the whole data set; ids are unique
    is_right: Callable[[Problem, str], bool]  # given the part of a response that answers
    answer_form: Callable[[Problem], AnswerForm]  # how a vote reads the final answer
    gold: Callable[[Row], str] | None  # checks and returns a row's `answer`; None where an answer alone cannot grade

    def grade(self, problem: Problem, response: str) -> bool:
        return self.is_right(problem, answering_part(response))

    def reading(self, problem: Problem, response: str) -> str | None:
        """The final answer that the grader finds, if any."""
        form = self.answer_form(problem)
        return graded_part(answering_part(response)) or None if form.kind == "words" else ballot(form, response)
