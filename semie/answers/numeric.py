"""Find the number that a response gives as its final answer."""

import re
from decimal import Decimal, Inexact, localcontext
from fractions import Fraction

from semie.answers.sentences import sentence_ends

# A model stuck in a loop can print more digits than int() accepts.
_LONGEST = 100

_NUMBER = re.compile(
    r"""
    (?P<minus>(?<![\w)%])(?<![\d)%][ ])-[$€£]?)?    # a sign, unless it subtracts from what came before
    (?<![A-Za-z\d_^])(?<!\^\{)(?<!\d\.)             # not the 2 of H2O or of cm^2
    (?: (?:(?P<whole>\d+)[ ])? (?P<top>\d+)/(?P<bottom>0*[1-9]\d*) (?!\d|[.,]\d)
      | (?P<plain>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,2}(?!\d))?|(?<![\w.])\.\d+) )
    """,
    re.VERBOSE | re.ASCII,
)
_MARKER = re.compile(
    r"""
    (?: \#\#\#\#(?![ ]*\d+[.)][ ]+\S)               # not a numbered Markdown heading
      | \\boxed\{
      | \banswer\b(?:[ ]to[ ][a-z ]{1,30}?)?\s*(?:is\b|would[ ]be\b|will[ ]be\b|:|=) )
    (?:[\s:$€£{(\[]|\\[(\[]|\\text\{|about|approximately){0,12}
    (?=-?[$€£]?\.?\d)(?!\d+[.)][ ]+[A-Z][^\n]*\n+\s*\d+[.)][ ])   # nor a numbered list of steps
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SUM = re.compile(r"[-+*/×÷x\d\s.,()$€£%]{1,200}=\s*[$€£]?")


def extract_number(response: str) -> str | None:
    """The final answer, written so that equal numbers give equal strings: "$1,250.50" gives "1250.5".

    The last marked answer wins (`#### 7`, `\\boxed{7}`, "the answer is 7"); without one, the last sentence decides.
    """
    text = _without_markup(response)
    numbers = [match for match in _NUMBER.finditer(text) if len(match[0]) <= _LONGEST]
    if not numbers:
        return None
    return _canonical(_value(_marked(text, numbers) or _concluded(text, numbers)))


def is_correct(response: str, gold: str) -> bool:
    """Whether the final answer of `response` equals the number in `gold`."""
    answer = extract_number(response)
    return answer is not None and answer == extract_number(gold)


def _without_markup(text: str) -> str:
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u00a0\u2009\u202f]| (?=000))(?=\d{3}(?!\d))", ",", text)
    text = re.sub(r"(\d?)\\[dt]?frac\{(\d+)\}\{(\d+)\}", lambda m: f"{m[1]} {m[2]}/{m[3]}".lstrip(), text)
    for markup, plain in [("−", "-"), ("–", "-"), ("\\$", "$"), ("**", ""), ("\\times", "×"), ("\\div", "÷")]:
        text = text.replace(markup, plain)
    return text


def _marked(text: str, numbers: list[re.Match[str]]) -> re.Match[str] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    start = markers[-1].end()
    sentence_end = next((end for end in sentence_ends(text) if end > start), len(text))
    while working := _SUM.match(text, start, sentence_end):  # "the answer is 3 + 4 = 7"
        start = working.end()
    return next((number for number in numbers if number.end() > start), None)


def _concluded(text: str, numbers: list[re.Match[str]]) -> re.Match[str]:
    """The last number, unless the closing sentence reports the last sum and then only repeats earlier numbers.

    "4 × 3 = 12. So there are 12 pens in the 3 boxes." ends on 3 and means 12.
    """
    results = [
        number for number in numbers if text[max(0, number.start() - 4) : number.start()].rstrip(" $€£")[-1:] == "="
    ]
    if not results:
        return numbers[-1]
    result = results[-1]
    earlier = {_value(number) for number in numbers if number.start() < result.start()}
    closing = max((end for end in sentence_ends(text) if end <= numbers[-1].start()), default=0)
    for number in reversed(numbers):
        if number.end() <= closing:
            break
        if _value(number) == _value(result):
            return number
        if _value(number) not in earlier:
            break
    return numbers[-1]


def _value(number: re.Match[str]) -> Fraction:
    if number["plain"]:
        size = Fraction(number["plain"].replace(",", ""))
    else:
        size = int(number["whole"] or 0) + Fraction(int(number["top"]), int(number["bottom"]))
    return -size if number["minus"] else size


def _canonical(value: Fraction) -> str:
    with localcontext(prec=4 * _LONGEST) as context:
        context.clear_flags()
        decimal = (Decimal(value.numerator) / value.denominator).normalize()
        return str(value) if context.flags[Inexact] else f"{decimal:f}"
