"""The final answer of a response of any kind: a chosen option, a marked answer or the result of some working."""

import re

from semie.answers.numeric import extract_number
from semie.answers.sentences import sentences_of
from semie.answers.symbolic import last_boxed

_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Ja-j])[).:]\s+")
_NAMED_LETTER = re.compile(
    r"(?:(?i:\b(?:answer|option|choice)(?: is| would be)?:?|\b(?:pick|choose|so|it is|it's))\s+\(?|^\(?|\()"
    r"([A-Ja-j])(?=[).:,]|\s*$|\s*\n| (?:is (?:correct|right)|because|since)\b)"
)
_MARKER = re.compile(r"(?i)\banswer(?: is\b:?|:)\s*|####(?= ?-?[$€£]?\d[\d,./]*\s*$) ?")
_EQUATION = re.compile(r"[\w)%] ?= ?[-−]?[$€£]?\d")
_SEVERAL_RESULTS = re.compile(r"\d,? (?:or|and) \$?[a-z] ?=|\d, [a-z] ?=")
_WANTS_WORDS = re.compile(
    r"(?i)(?:^|[.?!]\s+)(?:is|are|was|were|do|does|did|can|will|who|why|where|explain|write|describe|prove)\b[^.?!]*\W*$"
)
_CODE = re.compile(r"```|^\s*(?:def|return|import) |[;{]$", re.MULTILINE)
_DIGITS = re.compile(r"\d[\d,.]*")
_AMOUNT = re.compile(
    r"(?:(?<![\d)] )(?<![\d)])[-−])?"
    r"(?:[$€£]\.?\d(?:[\d,./]| (?=\d{3}\b))*(?<=\d)(?: [mb]illion)?"
    r"|\.?\d(?:[\d,./:]| (?=\d{3}\b|\d+/))*(?<=\d)(?:%| ?[A-Za-z°][A-Za-z/]*)?)"
)
_LONGEST = 200  # characters of a marked answer; more is an explanation
_END = 2000  # characters in which a result is looked for


def final_answer(response: str, question: str = "") -> str | None:
    """None if the response singles nothing out. It must hold no thinking."""
    text = response.replace("**", "").strip()
    marked = _marked(text)
    if option := _chosen_option(marked or text, _options(question)):
        return option
    if marked:
        return (_result(marked) if _EQUATION.search(marked) else None) or marked
    return _result(text[-_END:]) if _is_working(text, question) else None


def _marked(text: str) -> str | None:
    if boxed := last_boxed(text):
        plain = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1", boxed)
        return re.sub(r"(?<!\d)\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", plain)
    *before, rest = _MARKER.split(text)
    # A marker that opens a long text is a label, and one that opens a list leaves the answer to its items.
    if not before or (before == [""] and len(rest) > _LONGEST) or re.match(r"(?:1[.)]|[-*•]) ", rest):
        return None
    marked, *after = sentences_of(text, len(text) - len(rest))
    is_yet_to_come = marked.endswith(":") or (any(after) and marked[:1].islower())  # "The answer is complicated. It…"
    return marked if 0 < len(marked) <= _LONGEST and not is_yet_to_come else None


def _options(question: str) -> dict[str, str]:
    _, *parts = _OPTION.split(question)
    options: dict[str, str] = {}
    for letter, text in zip(parts[::2], parts[1::2], strict=True):
        if letter.upper() == "A":
            options = {}
        if ord(letter.upper()) == ord("A") + len(options):
            options[letter.upper()] = text.strip().partition("\n")[0].rstrip(",;.?")
    return options if len(options) > 1 and all(options.values()) else {}


def _chosen_option(text: str, options: dict[str, str]) -> str | None:
    letters = {letter.upper() for letter in _NAMED_LETTER.findall(text)} & options.keys()
    if not letters and not re.search(r"(?i)\bnot\b|n't", text):
        letters = {
            letter
            for letter, option in options.items()
            if re.search(rf"(?<![\w.-]){re.escape(option)}(?!\w|[.,]\d)", text, re.IGNORECASE)
        }
    return next(f"{letter}) {options[letter]}" for letter in letters) if len(letters) == 1 else None


def _is_working(text: str, question: str) -> bool:
    if _CODE.search(text) or _WANTS_WORDS.search(question[-_LONGEST:]):
        return False
    given, asks_how = len(_DIGITS.findall(question)), re.search(r"(?i)\bhow (?!do|can|to)", question)
    if _EQUATION.search(text):
        return bool(given or asks_how or not question)  # else it is an example in an explanation
    return bool(given > 1 and asks_how and len(_DIGITS.findall(text)) > 1)


def _result(working: str) -> str | None:
    """The last result, with its currency or the word after it, which may be its unit."""
    closing = next((part for part in reversed(sentences_of(working)) if re.search(r"\d", part)), "")
    if _SEVERAL_RESULTS.search(closing):
        return closing.strip()
    if re.search(r"[\\^√π]|\d[a-z]\b", result := closing.rpartition("=")[2]):
        return result.strip(" $")  # a formula, which no one number stands for
    # "4 + 5 = 9 points in 40 minutes" ends on its sum.
    if "=" in closing and not re.search(r", |\b(?:so|and|which|then)\b", result) and (first := _AMOUNT.search(result)):
        return first[0]
    number = extract_number(working)
    return next((amount for amount in reversed(_AMOUNT.findall(closing)) if extract_number(amount) == number), number)
