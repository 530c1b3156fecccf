"""Parses gold answers. They are read more strictly than responses, since a misread gold fails every right answer."""

import re
from dataclasses import replace
from decimal import Decimal

from semie.answers.numeric import extract_number
from semie.tables import Row
from semie.tables.numbers import readings
from semie.tables.responses import accepted_answers
from semie.tables.row import excerpt

_AMOUNT = re.compile(r"[$€£]?\s*([-+−]?\.?\d(?:[\d.,]|[\s'’]\d)*(?:[eE][-+]?\d+)?)\s*(?:[%€]|\s[a-z]+)?")
_EXACT = re.compile(r"-?\d+(?:/[1-9]\d*)?")


def gold_text(row: Row, column: str = "answer") -> str:
    """Returns the row's single gold answer: the cell, or what follows "####" at the end of a worked solution."""
    answers = accepted_answers(row, column)
    if len(answers) != 1:
        raise row.error(f"{column} lists {len(answers)} answers; give one" if answers else f"{column} is empty")
    return answers[0]


def gold_number(row: Row, column: str = "answer", commas_group: bool = False) -> str | None:
    """Returns a gold like "$1,200.50", "3/4" or "18 kg" in the form that `extract_number` gives, or None if no number.

    With `commas_group`, "1,200" is 1200 unless other values in the file have decimal commas.
    """
    gold = gold_text(row, column)
    if _EXACT.fullmatch(gold):
        return extract_number(gold)
    if not ((amount := _AMOUNT.fullmatch(gold)) and readings(amount[1])):
        return None
    marks = {column: "."} if commas_group and "," in gold else {}
    number = replace(row, cells={column: amount[1]}, decimal_marks={**marks, **row.decimal_marks}).number(column)
    return extract_number(f"{Decimal(repr(number)):f}")


def required_number(row: Row, column: str = "answer") -> str:
    """Returns the row's gold as a number, or raises an error. Commas group thousands, as in the public data sets."""
    if (number := gold_number(row, column, commas_group=True)) is None:
        raise row.error(f"{column} is {excerpt(gold_text(row, column))}, which is not a number")
    return number
