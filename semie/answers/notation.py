"""Parses the notations that math-verify ignores, though they change an answer: a numeral's base, and a.m. or p.m."""

import re

_LAYOUT = re.compile(r"\\(?:boxed|text\w*|mathrm|mbox|rm)\b|\\[,;:! ]|[\s{}$~]")
_NUMERAL = re.compile(r"\(?(-?[0-9A-F]+(?:\.[0-9A-F]+)?)\)?(?:_([0-9]{1,2}))?")
_TIME = re.compile(r"([0-9]{1,2})(?::([0-9]{2}))?(?:([ap])\.?m\.?)?", re.IGNORECASE)


def notations(latex: str) -> list[tuple[str, str | None]]:
    """Returns a (value, mark) pair for each way that `latex` can be read: as a numeral, and as a time of day.

    The mark is the numeral's base, or "a" or "p" for a time. It is None if the text does not give one.
    """
    text = _LAYOUT.sub("", latex)
    found = [(numeral[1], numeral[2])] if (numeral := _NUMERAL.fullmatch(text)) else []
    if time := _TIME.fullmatch(text):
        half = "p" if int(time[1]) > 12 and time[2] else time[3] and time[3].lower()
        found.append((f"{int(time[1]) % 12}:{time[2] or '00'}", half))
    return found
