"""Makes untrusted text safe to print in a terminal."""

import re

# Escape sequences and direction overrides would let a model or a file rewrite the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Returns `text` with its control characters, except newline and tab, written out as escapes."""
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Returns `text` as one printable line, with symbols for its newlines and tabs."""
    return printable(text).replace("\n", "⏎").replace("\t", "⇥")
