"""Answers whose meaning lies in a mark that math-verify drops: a numeral's base, and a.m. or p.m."""

import re
from dataclasses import dataclass

_LAYOUT = re.compile(r"\\(?:boxed|text\w*|mathrm|mbox|rm)\b|\\[,;:! ]|[\s{}$~]")
_NUMERAL = re.compile(r"\(?(-?[0-9A-F]+(?:\.[0-9A-F]+)?)\)?(?:_([0-9]{1,2}))?")
_TIME = re.compile(r"([0-9]{1,2})(?::([0-9]{2}))?(?:([ap])\.?m\.?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Marked:
    value: str
    mark: str | None

    def accepts(self, other: "Marked") -> bool:
        """The question names the base or the half of the day, so an answer may leave it out."""
        return self.value == other.value and other.mark in (None, self.mark)


def numeral(latex: str) -> Marked | None:
    match = _NUMERAL.fullmatch(_LAYOUT.sub("", latex))
    return Marked(match[1], match[2]) if match else None


def time_of_day(latex: str) -> Marked | None:
    if not (match := _TIME.fullmatch(_LAYOUT.sub("", latex))):
        return None
    hour, half = int(match[1]), match[3] and match[3].lower()
    return Marked(f"{hour % 12}:{match[2] or '00'}", "p" if hour > 12 and match[2] else half)


def by_mark(gold: str, answer: str) -> bool | None:
    """Whether `answer` is `gold`, if that has such a mark and both can be read so."""
    for read in (numeral, time_of_day):
        if (wanted := read(gold)) and wanted.mark and (given := read(answer)):
            return wanted.accepts(given)
    return None


def marked_form(latex: str) -> str | None:
    """For a vote, in which two bases or two halves of the day must not count together."""
    marked = (found for read in (numeral, time_of_day) if (found := read(latex)) and found.mark)
    return next((f"{each.value} ({each.mark})" for each in marked), None)
