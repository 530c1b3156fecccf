"""Where sentences end: for the search, the judges' views and the reader of marked answers."""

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
_NEAR = 24  # characters on each side of a stop that decide it, so that the time stays linear


def sentence_ends(text: str) -> Iterator[int]:
    """At each line's end, and within lines of prose. A final full stop counts only once a space follows it."""
    in_code = False
    for line in _LINE.finditer(text):
        in_code ^= line[0].lstrip().startswith("```")
        if not in_code:
            yield from (line.start() + end for end in _ends_within(line[0]))
        if line[0].endswith("\n"):
            yield line.end()


def sentences_of(text: str) -> list[str]:
    """Those that hold a letter or a digit."""
    pieces = (text[start:end].strip() for start, end in itertools.pairwise([0, *sentence_ends(text), len(text)]))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _ends_within(line: str) -> Iterator[int]:
    prose = _CODE_OR_FORMULA.sub(lambda code: "X" * len(code[0]), line)
    numbering = _NUMBERING.match(line)
    for stop in _STOP.finditer(prose, numbering.end() if numbering else 0):
        before = prose[max(0, stop.start() - _NEAR) : stop.start() + 1].replace("*", "").lstrip()
        # Where unfinished text has no next word yet, one that opens sentences stands in.
        after = prose[stop.end() : stop.end() + _NEAR].replace("*", "").strip() or "Then"
        if not stop["mark"] or re.search(r"\d\.$", before) or _parts_them(before, after):
            yield stop.end()


@lru_cache(maxsize=4096)
def _parts_them(before: str, after: str) -> bool:
    return len(before) in _detector().detect(f"{before} {after}")


@cache
def _detector() -> Any:
    """It knows abbreviations and initials, but not Markdown, code or unfinished text."""
    from yasbd import BoundaryDetector  # slow to import

    return BoundaryDetector(lang="en", preserve_quote_and_paren=False)
