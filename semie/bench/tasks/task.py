"""What the harness, the page and `semie grade` need from a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass

from semie.bench.tasks.problem import Problem
from semie.tables import Row


@dataclass(frozen=True)
class Task:
    """Every function may be called from any thread."""

    name: str
    problems: Callable[[], list[Problem]]  # reads the whole data set; ids are unique
    grade: Callable[[Problem, str], bool]
    vote_key: Callable[[Problem, str], str | None]  # equal for equal final answers; None if there is none
    gold: Callable[[Row], str] | None  # checks and returns a row's `answer`; None where an answer alone cannot grade
