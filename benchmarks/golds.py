"""Grades every gold answer of the public data sets, and wrong answers close to each. Fails on any misgraded one.

python -m benchmarks.golds gsm8k=PATH math500=PATH scibench=PATH humaneval=PATH
"""

import re
import sys
from collections.abc import Callable
from fractions import Fraction

from semie.bench.tasks import open_task
from semie.bench.tasks.problem import Problem

RightAndWrong = tuple[str, ...]  # a right response, then wrong ones


def _gsm8k(problem: Problem) -> RightAndWrong:
    return f"The answer is {problem.answer}.", f"The answer is {Fraction(problem.answer) + 1}."


def _math500(problem: Problem) -> RightAndWrong:
    """Returns the gold, then a wrong answer for each digit changed in turn.

    Every digit is tried, since it may be a base, an exponent or a far decimal.
    """
    gold = problem.answer
    digits = re.finditer(r"\d", re.sub(r"\\mbox\{[a-z ]+\}\^\d$", "", gold))  # units are not graded, nor their powers
    changed = [f"{gold[: digit.start()]}{int(digit[0]) % 9 + 1}{gold[digit.end() :]}" for digit in digits]
    return _boxed(gold), *map(_boxed, changed or ["7"])


def _scibench(problem: Problem) -> RightAndWrong:
    gold = float(Fraction(problem.answer))
    return _boxed(gold), _boxed(gold * 1.1 or 1)


def _humaneval(problem: Problem) -> RightAndWrong:
    return _fenced(problem.stub + problem.answer), _fenced(f"{problem.stub}    return None\n{problem.answer}")


def _boxed(answer: str | float) -> str:
    return rf"So the answer is $\boxed{{{answer}}}$."


def _fenced(code: str) -> str:
    return f"```python\n{code}\n```"


RESPONSES: dict[str, Callable[[Problem], RightAndWrong]] = {
    "gsm8k": _gsm8k,
    "math500": _math500,
    "scibench": _scibench,
    "humaneval": _humaneval,
}


def grades_well(spec: str) -> bool:
    """Prints a data set's misgraded responses, and returns whether there were none."""
    task = open_task(spec)
    problems = task.problems()
    rejected, accepted = [], []
    for problem in problems:
        right, *wrong = RESPONSES[task.name](problem)
        if not task.grade(problem, right).right:
            rejected.append(problem.id)
        accepted += [(problem.id, response) for response in wrong if task.grade(problem, response).right]
    print(f"{task.name}: {len(problems)} problems; golds rejected: {rejected}; wrong answers accepted: {accepted}")
    return not rejected and not accepted


if __name__ == "__main__":
    if not sys.argv[1:] or any(spec.partition("=")[0] not in RESPONSES for spec in sys.argv[1:]):
        sys.exit(__doc__)
    outcomes = [grades_well(spec) for spec in sys.argv[1:]]
    sys.exit(0 if all(outcomes) else 1)
