"""From a file's bytes to its text, whatever program saved it."""

import math
import re

from charset_normalizer import CharsetMatch, from_bytes

from semie.errors import SemieError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding is a guess."""
    # A model's text may look like noise, or name an encoding that is not the file's.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min((each for match in matches for each in (match, *match.submatch)), key=_unlikely, default=None)
    if match is None or "\0" in str(match):
        raise SemieError(
            f"{name} is not a text file, or holds NUL bytes; save the table as CSV or JSON Lines, in UTF-8"
        )
    if match.bom or match.encoding == "utf_8":
        return str(match), []
    return str(match), [f"Read as {match.encoding}. If letters look wrong, save the file as UTF-8."]


def _unlikely(match: CharsetMatch) -> tuple[bool, ...]:
    """Orders the valid readings. The library's own order takes UTF-8 such as "−0.5 €" for Windows-1252."""
    full_of_nuls = 8 * str(match).count("\0") > len(str(match))
    return full_of_nuls, match.encoding != "utf_8", match.encoding != "cp1252"


def tidied(text: str) -> str:
    """Every kind of line break becomes "\\n", and lines keep their numbers."""
    text = re.sub("\r\r?\n?", lambda match: "\n\n" if match[0] == "\r\r" else "\n", text)
    # Files joined end to end keep a byte-order mark each, and DOS programs end theirs with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    # A table copied from a chat often comes inside a Markdown fence.
    if text.startswith("```") and text.rstrip().endswith("\n```") and text.count("\n```") == 1:
        return text[text.index("\n") : text.rindex("\n```")]
    return text
