"""From a file's bytes to its text, whatever program saved it."""

import re

import chardet

from semie.errors import SemieError

_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")  # by their structure, or by a byte-order mark
_GUESSED = ("utf-16-le", "utf-16-be", "cp1252")


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding is a guess."""
    encoding = chardet.detect(data, include_encodings=_CERTAIN + _GUESSED, max_bytes=len(data) + 1)["encoding"]
    try:
        text = encoding and data.decode(encoding)
    except UnicodeDecodeError:
        text = None
    if encoding is None or text is None or "\0" in text:
        raise SemieError(
            f"{name} is not a text file, or holds NUL bytes or many control characters; "
            "save the table as CSV or JSON Lines, in UTF-8"
        )
    guess = f"Read as {encoding}. If letters look wrong, save the file as UTF-8."
    return text, [] if encoding.lower() in _CERTAIN else [guess]


def tidied(text: str) -> str:
    """Every kind of line break becomes "\\n", and lines keep their numbers."""
    text = re.sub("\r\r?\n?", lambda match: "\n\n" if match[0] == "\r\r" else "\n", text)
    # Files joined end to end keep a byte-order mark each, and DOS programs end theirs with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    # A table copied from a chat often comes inside a Markdown fence.
    if text.startswith("```") and text.rstrip().endswith("\n```") and text.count("\n```") == 1:
        return text[text.index("\n") : text.rindex("\n```")]
    return text
