"""Answers whose meaning lies in a mark that math-verify drops: a numeral's base, and a.m. or p.m."""

import re

_LAYOUT = re.compile(r"\\(?:boxed|text\w*|mathrm|mbox|rm)\b|\\[,;:! ]|[\s{}$~]")
_NUMERAL = re.compile(r"\(?(-?[0-9A-F]+(?:\.[0-9A-F]+)?)\)?(?:_([0-9]{1,2}))?")
_TIME = re.compile(r"([0-9]{1,2})(?::([0-9]{2}))?(?:([ap])\.?m\.?)?", re.IGNORECASE)


def notations(latex: str) -> list[tuple[str, str | None]]:
    """Its value and any mark, as a numeral and as a time of day, where it can be read so."""
    text = _LAYOUT.sub("", latex)
    found = [(numeral[1], numeral[2])] if (numeral := _NUMERAL.fullmatch(text)) else []
    if time := _TIME.fullmatch(text):
        half = "p" if int(time[1]) > 12 and time[2] else time[3] and time[3].lower()
        found.append((f"{int(time[1]) % 12}:{time[2] or '00'}", half))
    return found
