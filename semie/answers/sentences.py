"""Splits text into sentences, for the search, the judges' views and the reader of marked answers."""

import itertools
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# A citation mark, such as [2], [1, 3], [^2], [Source 2], 【2】 or 【4:1†guide.pdf】.
_NUMBERED = r"[\[【]\^?(?:[^\W\d]{1,10}[ _]?)?\d{1,3}(?:[,;–-] ?\d{1,3}){0,9}[\]】]"
CITATION = rf"(?:{_NUMBERED}|【[\d:]{{1,9}}†[^】]{{0,80}}】)"
_CITED = rf"(?: ?{CITATION}){{1,9}}"
_STOP = re.compile(rf"""[。！？।॥۔؟](?:{_CITED})?|(?P<mark>[.!?])["'”’)\]*_]{{0,4}}(?:{_CITED})?(?=\s)""")
_NUMBERING = re.compile(r"[#>*_ \t]{0,12}(?:(?i:step) )?\d{1,2}\.")
_CODE_OR_FORMULA = re.compile(r"`[^`]{1,200}`|\\\(.{1,200}?\\\)")
_NEAR = 24  # only this many characters on each side of a stop are examined, which keeps the time linear


def sentence_ends(text: str) -> Iterator[int]:
    """Yields the offset of each sentence's end: every line end, and the boundaries within lines of prose.

    A full stop at the very end of the text does not count until whitespace follows it.
    """
    in_code = False
    for line in _LINE.finditer(text):
        in_code ^= line[0].lstrip().startswith("```")
        if not in_code:
            yield from (line.start() + end for end in _ends_within(line[0]))
        if line[0].endswith("\n"):
            yield line.end()


def sentences_of(text: str) -> list[str]:
    """Returns the text's sentences, stripped, leaving out any with no letter or digit."""
    pieces = (text[start:end].strip() for start, end in itertools.pairwise([0, *sentence_ends(text), len(text)]))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _ends_within(line: str) -> Iterator[int]:
    prose = _CODE_OR_FORMULA.sub(lambda code: "X" * len(code[0]), line)
    numbering = _NUMBERING.match(line)
    for stop in _STOP.finditer(prose, numbering.end() if numbering else 0):
        before = prose[max(0, stop.start() - _NEAR) : stop.start() + 1].replace("*", "").lstrip()
        # If no word follows yet, use one that typically starts a sentence.
        after = prose[stop.end() : stop.end() + _NEAR].replace("*", "").strip() or "Then"
        if not stop["mark"] or re.search(r"\d\.$", before) or _is_boundary(before, after):
            yield stop.end()


@lru_cache(maxsize=4096)
def _is_boundary(before: str, after: str) -> bool:
    """Returns whether the detector finds a sentence boundary between the two texts."""
    return len(before) in _detector().detect(f"{before} {after}")


@cache
def _detector() -> Any:
    """Loads yasbd's boundary detector, which handles abbreviations and initials but not Markdown or unfinished text."""
    from yasbd import BoundaryDetector  # slow to import

    return BoundaryDetector(lang="en", preserve_quote_and_paren=False)
