"""Tells a title from the questions under it in a plain text file, by punctuation and layout alone."""

import re
from itertools import pairwise
from statistics import median_low

from semie.tables.row import excerpt

Line = tuple[int, str]  # its number in the file, and its text

_MOST_TITLE_LINES = 4
_SENTENCE_END = re.compile(r"""[.?!…。？！؟।]["'”’»」)*_]*\s*$""")
_ANSWER_MARK = re.compile(r"\S\s*(?:\||\t|=>)\s*\S")
_UNDERLINE = re.compile(r"\s*[-=_*~#]{3,}\s*")
_MARKDOWN_HEADING = re.compile(r"#+ ")


def without_title(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """Returns a file's filled lines without their title, and a warning if there is a title or may be one.

    A title is left out only if it is set apart from the lines below and does not look like a question. A first line
    with only one of these two signs may be a real question, so it is kept.
    """
    if len(lines) < 2:
        return lines, []
    marked = _marked_title_length(lines)
    length = marked or _first_block_length(lines)
    if length > 1 and not marked and any(_is_complete(text) for _, text in lines[:length]):
        length = 0  # the first block is a group of questions, though its first line may still be a title
    title, rest = lines[: length or 1], lines[length or 1 :]
    is_unlike_a_question = not any(_is_complete(text) for _, text in title)
    is_unlike_the_rest = is_unlike_a_question and 2 * sum(_is_complete(text) for _, text in rest) > len(rest)
    number, text = next((line for line in title if not _UNDERLINE.fullmatch(line[1])), title[0])
    if (marked and is_unlike_a_question) or (length and is_unlike_the_rest):
        place = f"Line {number}, {excerpt(text)},"
        if len(title) > 1:
            place = f"The text on lines {title[0][0]} to {title[-1][0]}, {excerpt(text)},"
        return rest, [f"{place} was taken for a title. If it is a question, end it with a question mark."]
    stands_alone = length == 1 and len(rest) > 1 and not _ANSWER_MARK.search(text)
    if marked or stands_alone or is_unlike_the_rest:
        return lines, [f"Line {number}, {excerpt(text)}, was read as a question. Delete it if it is a title."]
    return lines, []


def _is_complete(text: str) -> bool:
    """Returns whether a line ends as a sentence does, or has an answer."""
    return bool(_SENTENCE_END.search(text) or _ANSWER_MARK.search(text))


def _marked_title_length(lines: list[Line]) -> int:
    """Returns how many lines at the top are underlined or a Markdown heading, or 0 if none are.

    A mark that comes again further down does not count, since it may be how the file separates or lists its questions.
    """
    for is_mark in (_UNDERLINE.fullmatch, _MARKDOWN_HEADING.match):
        ends = [end for end, (_, text) in enumerate(lines, 1) if is_mark(text)]
        if ends and ends[-1] <= min(_MOST_TITLE_LINES, len(lines) - 1):
            return ends[-1]
    return 0


def _first_block_length(lines: list[Line]) -> int:
    """Returns how many lines at the top come before a wider gap than is usual below, or 0 if there is no such gap."""
    gaps = [below - above for (above, _), (below, _) in pairwise(lines)]
    for length, gap in enumerate(gaps[:_MOST_TITLE_LINES], 1):
        if gap > median_low(gaps[length:] or [1]):
            return length
    return 0
