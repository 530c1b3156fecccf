"""Where sentences end: for the search, the judges' views and the graders."""

import itertools
import re
from collections.abc import Iterator

_END = re.compile(r"""\n|[。！？]|[.!?]["')\]*]*(?=\s)""")
_TITLES = {"mr", "mrs", "ms", "dr", "st", "vs", "e.g", "i.e", "approx"}
_PART_OF_A_NAME = re.compile(r"\b(?:[A-Z]|Mt|Ft|Jr|Sr)$")


def sentence_ends(text: str, initials: bool = True) -> Iterator[int]:
    """Not inside "3.5", after "Dr." or after a list's number. With `initials`, not within "J. Smith" either."""
    for match in _END.finditer(text):
        line = text[max(0, match.start() - 12) : match.start()].rpartition("\n")[2]
        is_list_number = line.strip().isdigit() and len(line.strip()) <= 2
        is_short_form = line.rpartition(" ")[2].lower() in _TITLES or (initials and _PART_OF_A_NAME.search(line))
        if match.group() != "." or not (is_list_number or is_short_form):
            yield match.end()


def sentences_of(text: str, start: int = 0) -> list[str]:
    """From `start` on, without the marks that end them. Some may be blank."""
    bounds = [start, *(end for end in sentence_ends(text) if end > start), len(text)]
    return [re.sub(r"[.!?。！？]$", "", text[a:b].rstrip()).lstrip() for a, b in itertools.pairwise(bounds)]
