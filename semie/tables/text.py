"""Turns a file's bytes into text."""

import re

import chardet

from semie.errors import SemieError
from semie.tables.row import excerpt

# The encodings to guess among: every alphabet, as Windows and a Mac save it. The code pages of DOS and mainframes are
# left out, since they would only win by chance.
_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_TWO_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]{2}")


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """Returns the text, and a warning if its encoding had to be guessed."""
    guess, *others = chardet.detect_all(
        data, ignore_threshold=True, encoding_era=_IN_USE, max_bytes=len(data) + 1, prefer_superset=True
    )
    encoding = guess["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise SemieError(f"{name} is not a text file; save the table as CSV, xlsx or JSON Lines") from None
    if encoding.lower().startswith(("utf-8", "utf-16", "utf-32")) or not (found := _BEYOND_ASCII.search(text)):
        return text, []
    # A tie goes to Western Europe's page. That suits a lone accent, but garbles the words of other alphabets.
    is_tie = any(other["confidence"] > 0.9 * guess["confidence"] for other in others)
    if is_tie and encoding.lower() == "windows-1252" and (run := _TWO_BEYOND_ASCII.search(text)):
        line = text.count("\n", 0, run.start()) + 1
        raise SemieError(f"{name} is not Unicode, and the alphabet on line {line} cannot be told; save it as UTF-8")
    # A few letters fit several code pages, so the user is shown some to check.
    line, start = text.count("\n", 0, found.start()) + 1, text.rfind("\n", 0, found.start()) + 1
    words = text[max(start, found.start() - 12) : found.start() + 24].splitlines()[0]
    return text, [
        f"{name} is not Unicode, so it was read as {encoding}, which gives {excerpt(words)} on line {line}. "
        "If that is wrong, save it as UTF-8."
    ]


def cleaned(text: str, name: str) -> str:
    """Returns the text with plain line ends, and without the code fence that a chat puts around a file."""
    text = re.sub("\r\r?\n|\r", "\n", text)
    if text.count("```") == 2:
        text = re.sub(r"(?s)\A```\w*(\n.*)\n```\s*\Z", r"\1", text)
    if not text.strip():
        raise SemieError(f"{name} is empty")
    return text
