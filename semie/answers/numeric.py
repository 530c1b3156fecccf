"""Extracts the number that a response gives as its final answer."""

import re
from decimal import Decimal, Inexact, localcontext
from fractions import Fraction
from typing import NamedTuple

from semie.answers.marked import marked_answers, plain_fractions
from semie.answers.sentences import sentence_ends
from semie.answers.words import SCALES, UNITS, in_base_units, words_of

_LONGEST = 100  # the most characters in a number; a model stuck in a loop can print more digits than int() accepts
_END = 4000  # an unmarked number is looked for in this many characters at the end of the response

_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![\w)%])(?<![\d)%][ ])-)?[$€£]?    # a sign, unless it subtracts from what came before
    (?<![A-Za-z\d_^])(?<!\^\{{)(?<!\d\.)            # not the 2 of H2O or of cm^2
    (?: (?:(?P<whole>\d+)[ ])? (?P<top>\d+)/(?P<bottom>0*[1-9]\d*) (?!\d|[.,]\d)
      | (?P<plain>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{{1,2}}(?!\d))?|(?<![\w.])\.\d+) )
    (?:[ ](?P<scale>{"|".join(name for name in SCALES if name != "dozen")})\b)?
    """,
    re.VERBOSE | re.ASCII,
)
# Numbers that are never the answer: those of steps and list items, and the 8 in "4 of the 8".
_NO_ANSWER = re.compile(
    r"(?im)\bstep \d+|^[#> ]{0,9}\d{1,2}[.)](?= +\S)|(?<=\n)\d\.\Z|(?<=\d) (?:out )?of (?:the )?\d+\b"
)
_SUM = re.compile(r"(?:(?:[-+*/×÷\d\s.,()$€£%]|\b[a-z]\b){1,200}?= ?(?=[-$€£]*\.?\d))+")
_RIVAL = re.compile(r"(?: [a-z]+)?,? or (?:[a-z] ?= ?)?")


class Number(NamedTuple):
    value: Fraction
    unit: str = ""
    start: int = 0
    is_result: bool = False  # it follows an equals sign
    has_rival: bool = False  # it is one of two alternatives, as in "12 or 15"

    def equals(self, other: "Number") -> bool:
        """Returns whether the amounts are equal. Units are converted if both have one, and are otherwise ignored."""
        amounts = [in_base_units([each.value, each.unit]) for each in (self, other)]
        return amounts[0] == amounts[1] if self.unit and other.unit else self.value == other.value


def extract_number(response: str, question: str = "") -> str | None:
    """Returns the final number in a normal form ("$1,250.50" gives "1250.5"), or None if it is missing or hedged."""
    number = marked_number(response) or last_number(response, question)
    return canonical(number.value) if number and not number.has_rival else None


def marked_number(response: str) -> Number | None:
    """Returns the number of the last marked answer that starts with a number, or with a calculation and its result."""
    for marked in map(_without_markup, marked_answers(response)):
        start = working.end() if (working := _SUM.match(marked)) else 0
        numbers = numbers_in(marked[start:])
        if numbers and len(re.findall(r"\w+", marked[start : start + numbers[0].start])) <= 1:
            return numbers[0]
    return None


def last_number(response: str, question: str = "") -> Number | None:
    """Returns the last number in the last sentence that has one, preferring numbers that were not given earlier.

    For example, "4 × 3 = 12. So there are 12 pens in the 3 boxes." gives 12, because the 3 only repeats an input.
    """
    text = _NO_ANSWER.sub(" ", _without_markup(response[-_END:]))
    numbers, given = numbers_in(text), {number.value for number in numbers_in(question)}
    result = next((number for number in reversed(numbers) if number.is_result), None)
    if result:
        given = (given | {number.value for number in numbers if number.start < result.start}) - {result.value}
    closing = max((end for end in sentence_ends(text) if end <= numbers[-1].start), default=0) if numbers else 0
    spelt = [] if numbers else [Number(word) for word in words_of(text) if isinstance(word, Fraction)]
    last = [number for number in numbers if number.start >= closing] or spelt
    return next(reversed([number for number in last if number.value not in given] or last), None)


def worked_result(response: str, question: str = "") -> Number | None:
    """Returns the result after the last equals sign if it is also the response's last number, and otherwise None.

    If a question is given, it must contain some other number to calculate from.
    """
    results = [number for number in numbers_in(response[-_END:]) if number.is_result]
    given = {number.value for number in numbers_in(question)}
    last = last_number(response, question) if results and (given - {results[-1].value} or not question) else None
    return last if last and last.value == results[-1].value else None


def numbers_in(text: str) -> list[Number]:
    text = _without_markup(text)
    matches = [match for match in _NUMBER.finditer(text) if len(match[0]) <= _LONGEST]
    numbers: list[Number] = []
    for match, before in zip(matches, [None, *matches], strict=False):
        is_result = text[max(0, match.start() - 4) : match.start()].rstrip().endswith("=")
        number = Number(_value(match), _unit(match), match.start(), is_result)
        if before and _RIVAL.fullmatch(text, before.end(), match.start()) and _are_rivals(numbers[-1], number):
            numbers[-1], number = numbers[-1]._replace(has_rival=True), number._replace(has_rival=True)
        numbers.append(number)
    return numbers


def canonical(value: Fraction) -> str:
    """Writes a number as an exact decimal if it has one, and otherwise as a fraction."""
    with localcontext(prec=4 * _LONGEST) as context:
        context.clear_flags()
        decimal = (Decimal(value.numerator) / value.denominator).normalize()
        return str(value) if context.flags[Inexact] else f"{decimal:f}"


def _unit(number: re.Match[str]) -> str:
    currency = number[0].lstrip("-")[0].strip("0123456789.")
    after = words_of(f"{currency}1{number.string[number.end() : number.end() + 24]}")[1:]
    return next((str(word) for word in [word for word in after if word != "degrees"][:1] if word in UNITS), "")


def _are_rivals(first: Number, second: Number) -> bool:
    """Returns whether two numbers joined by "or" are different answers.

    "0.5 or 1/2", "0.5 or 50%" and "1 mile or 1.6 km" are not: each gives one answer in two forms.
    """
    units, values = {first.unit, second.unit} - {""}, {first.value, second.value}
    return len(units) < 2 and len(values) == 2 and max(values) != 100 * min(values)


def _without_markup(text: str) -> str:
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u00a0\u2009\u202f]| (?=000))(?=\d{3}(?!\d))", ",", text)
    for markup, plain in [("−", "-"), ("–", "-"), ("\\$", "$"), ("**", ""), ("\\times", "×"), ("\\div", "÷")]:
        text = text.replace(markup, plain)
    return plain_fractions(text)


def _value(number: re.Match[str]) -> Fraction:
    if number["plain"]:
        size = Fraction(number["plain"].replace(",", ""))
    else:
        size = int(number["whole"] or 0) + Fraction(int(number["top"]), int(number["bottom"]))
    return (-size if number["minus"] else size) * SCALES.get(number["scale"], 1)
