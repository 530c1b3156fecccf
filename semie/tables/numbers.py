"""Parses numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5."""

import re
from collections.abc import Iterable

_THOUSANDS = " '’\u00a0\u2009\u202f"
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{other}{_THOUSANDS}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in [(".", ","), (",", ".")]
}


def readings(text: str) -> dict[str, float]:
    """Returns the value of `text` under each decimal mark that fits it. "1,234" has two values, and "0,234" has one."""
    text = text.strip().replace("−", "-").replace("–", "-")
    return {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(text)
    }


def decimal_mark(texts: Iterable[str], usual: str | None) -> str | None:
    """Returns the decimal mark of a column, or None if its values disagree or leave it open.

    If no value settles it, the mark is `usual`, unless some number has a comma: "1,234" stays ambiguous.
    """
    marked = [(text, readings(text)) for text in texts if len(text) < 50 and ("," in text or "." in text)]
    shown = {mark for _, values in marked if len(values) == 1 for mark in values}
    if shown:
        return shown.pop() if len(shown) == 1 else None
    return None if any(values and "," in text for text, values in marked) else usual
