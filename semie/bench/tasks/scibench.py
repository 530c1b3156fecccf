"""SciBench: college science problems with a number for an answer, in a stated unit."""

import math
import re
from collections import Counter
from pathlib import Path

from semie.answers import symbolic
from semie.bench.tasks.gold import required_number
from semie.bench.tasks.problem import Problem
from semie.bench.tasks.source import Source, source_rows
from semie.bench.tasks.task import Task
from semie.tables import Schema

TOLERANCE = 0.05

_SCHEMA = Schema(("problem_text", "answer_number"), ("unit", "source"))
_SOURCE = Source("xw27/scibench", None, "train", "*.json", _SCHEMA)
_INSTRUCTION = r"Work it out briefly, step by step, and put the final number, without its unit, in \boxed{}."

_POWER = r"10\s*\^\s*[{(]?\s*(?P<power>[-+]?\d{1,3})(?!\d)\s*[})]?"
_QUANTITY = re.compile(
    rf"""\s*(?: (?P<sign>[-+]?)(?=10\s*\^)
              | (?P<digits>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?+) \s*
                (?:(?:\\times|\\cdot|[×x*·])\s*(?=10\s*\^))? )
        (?:{_POWER})?+
        # Nothing but a unit may follow.
        \s* (?: $ | \\?% | \^\s*\{{?\\circ | \\(?:text|mathrm|rm|mu|Omega|AA)\b | (?!e\s*\^)[A-Za-z°µμΩÅ] )
    """,
    re.VERBOSE | re.ASCII,
)


def task(path: Path | None) -> Task:
    return Task("scibench", lambda: _problems(path), _grade, _vote_key, required_number)


def _problems(path: Path | None) -> list[Problem]:
    rows = source_rows(_SOURCE, path)
    if path and path.is_dir():  # the authors' *_sol.json files hold worked examples for few-shot prompts
        rows = [row for row in rows if not row.source.endswith("_sol.json")] or rows
    # `problemid` repeats, so an id is the textbook and the position in it.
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
    """With a unit of 10^4 N and a gold of 3, both 3 and 3 × 10^4 are right."""
    answer, gold = _answer(response), _number(problem.answer)
    if answer is None or gold is None:
        return False
    power = re.search(_POWER, problem.unit)
    golds = [gold, gold * float(f"1e{power['power']}")] if power else [gold]
    return any(abs(answer - gold) <= TOLERANCE * abs(gold) * (1 + 1e-9) for gold in golds)


def _vote_key(_: Problem, response: str) -> str | None:
    """Three significant figures, since the same answer is rarely rounded the same way twice."""
    answer = _answer(response)
    return None if answer is None else f"{answer + 0.0:.3g}"


def _answer(response: str) -> float | None:
    boxed = symbolic.last_boxed(response)
    return None if boxed is None else _number(re.split(r"=|\\approx|≈", boxed)[-1])


def _number(latex: str) -> float | None:
    text = re.sub(r"\\[,;:! ]|\\?\$|~", "", latex).replace("−", "-").replace("{,}", ",")
    text = re.sub(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    number: float | None
    if quantity := _QUANTITY.match(text):
        number = float(quantity["digits"] or quantity["sign"] + "1") * float(f"1e{quantity['power'] or 0}")
    else:
        number = symbolic.value(text) if text.strip() else None
    return number if number is not None and math.isfinite(number) else None
