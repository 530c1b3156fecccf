"""Splits a text into statements: sentences, list items and table rows, each with the headings above it."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from semie.answers.sentences import sentence_ends

LONGEST = 500  # bytes; a longer sentence is cut at spaces, so that a passage and a claim fit the model's window
_LONGEST_TITLE = 60  # a line of up to this many characters may be an unmarked title; a longer one may be wrapped prose
_LONGEST_HEADING = 120  # only this many characters from the end of a heading are kept

_LIST_MARK = re.compile(r"[> \t]*(?:[-*•+]|\d{1,2}[.)])[ \t]+")
_HASHES = re.compile(r" {0,3}(#{1,6}) +")
_LABEL = re.compile(r"[*_]{0,2}(?:\[[^\]\n]{1,12}\] ?)?[^\W\d][^:：,!?\n]{0,30}[:：](?!//|\d\d)")  # "Agent:", "Step 2:"
_CLOSED = re.compile(r"[.!?:;。！？：।۔؟][\W\d_]{0,12}$")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\(([^()\s]{1,300})\)")
_EMPHASIS = re.compile(r"\*\*|`|(?<![\w*])\*(?=\w)|(?<=\S)\*(?![\w*])|^[> \t]+")
_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?!\S)|\S{{1,{LONGEST // 4}}}", re.DOTALL)
_WIDE_PIECE = re.compile(rf"\S.{{0,{LONGEST // 3 - 1}}}(?!\S)|\S{{1,{LONGEST // 4}}}", re.DOTALL)


@dataclass(frozen=True)
class Statement:
    start: int  # character offsets in the text
    end: int
    plain: str  # without Markdown; a table's row has each column's name before its cell
    headings: tuple[str, ...] = ()  # outermost first: titles, a list's lead-in, a speaker, the keys of a JSON value
    line: int = 0  # the offset at which its line starts, which the sentences of one paragraph share
    is_code: bool = False


def statements_of(text: str) -> list[Statement]:
    """Splits the text into statements, dropping any with no letter or digit. Table rows include their column names."""
    found: list[Statement] = []
    outline = _Outline()
    lines = list(_unwrapped_lines(text))
    header: list[str] = []
    delimiter, in_code = "", False
    for at, (start, line) in enumerate(lines):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code:
            found += [Statement(a, b, text[a:b], outline.above(), start, True) for a, b in pieces(line, start)]
        elif header and len(cells := _cells(line, delimiter)) > 1:
            row = "; ".join(f"{name}: {cell}" if name else cell for name, cell in _named(header, cells) if cell)
            if any(map(str.isalnum, line)):
                end = start + len(line.rstrip())
                found += [Statement(start, end, row[a:b], outline.above(), start) for a, b in pieces(row, 0)]
        elif delimiter := _table_delimiter(line, lines[at + 1][1] if at + 1 < len(lines) else ""):
            header = _cells(line, delimiter)
        else:
            header = []
            found += _sentences(line, start, outline.enter(line))
    return [each for each in found if any(map(str.isalnum, each.plain))]


def without_markdown(written: str) -> str:
    mark = _HASHES.match(written) or _LIST_MARK.match(written)
    return " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1 (\2)", written[mark.end() if mark else 0 :])).split())


def sentence_spans(line: str, offset: int) -> Iterator[tuple[int, int]]:
    """Yields (start, end) for each sentence of `line`, shifted by `offset`. Long sentences are split further."""
    for start, end in itertools.pairwise([0, *sentence_ends(line), len(line)]):
        yield from pieces(line[start:end], offset + start)


def pieces(text: str, offset: int) -> Iterator[tuple[int, int]]:
    """Yields the text's (start, end) without outer spaces, shifted by `offset`, in pieces if it is over LONGEST."""
    is_wide = len(text.encode()) > 1.3 * len(text)
    for piece in (_WIDE_PIECE if is_wide else _PIECE).finditer(text):
        yield offset + piece.start(), offset + piece.start() + len(piece[0].rstrip())


class _Outline:
    """Tracks the headings above the current line, as a stack. A lower rank is an outer heading."""

    # Ranks 1 to 6 are Markdown's "#" levels. A list item's rank grows with its indent.
    _TITLE, _LEAD_IN, _ITEM = 10, 20, 30

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self._is_in_list = False

    def above(self) -> tuple[str, ...]:
        return tuple(heading for _, heading in self._open[-3:])

    def enter(self, line: str) -> tuple[str, ...]:
        """Returns the headings above this line, and records the line as a heading for later ones if it can be one."""
        if not (plain := without_markdown(line)):
            return ()
        is_item, indent = bool(_LIST_MARK.match(line)), len(line) - len(line.lstrip())
        is_title = len(plain) <= _LONGEST_TITLE and not _CLOSED.search(plain) and not _LABEL.match(plain)
        if hashes := _HASHES.match(line):
            rank = len(hashes[1])
        elif is_item or (indent and self._is_in_list):
            rank = self._ITEM + indent
        elif is_title:
            rank = self._TITLE
        else:
            # Prose stays under a lead-in (a line that ends in a colon), unless it follows a list or is a lead-in
            # itself.
            rank = self._LEAD_IN if self._is_in_list or plain.endswith((":", "：")) else self._ITEM
        self._open = [(own, heading) for own, heading in self._open if own < rank]
        headings = self.above()
        if hashes or is_item or is_title or plain.endswith((":", "：")):
            last = [plain[a:b] for a, b in sentence_spans(plain, 0)][-1]
            self._open.append((rank, last[-_LONGEST_HEADING:]))
        self._is_in_list = is_item or (self._is_in_list and indent > 0)
        return headings


def _sentences(line: str, offset: int, headings: tuple[str, ...]) -> Iterator[Statement]:
    """Yields a line's sentences.

    A label at its start, such as a speaker's name, becomes a heading of the later ones.
    """
    label = _LABEL.match(without_markdown(line[:80]))
    for at, (start, end) in enumerate(sentence_spans(line, offset)):
        plain = without_markdown(line[start - offset : end - offset])
        yield Statement(start, end, plain, (*headings, label[0]) if label and at else headings, offset)


def _unwrapped_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields (offset, line) for each line.

    Hard-wrapped prose is rejoined with spaces, so that offsets do not change.
    """
    start, joined, in_code = 0, list[str](), False
    for line in text.replace("\r", " ").split("\n"):
        if joined and (in_code or not _is_wrapped(joined[-1], line)):
            yield start, (whole := " ".join(joined))
            start, joined = start + len(whole) + 1, []
        joined.append(line)
        in_code ^= line.lstrip().startswith("```")
    yield start, " ".join(joined)


def _is_wrapped(line: str, following: str) -> bool:
    """Returns whether `following` continues `line` as hard-wrapped prose."""
    line, opening = line.strip(), following.strip()
    if not line or not opening[:1].isalnum() or line.startswith(("#", "```")) or line.endswith((":", "：")):
        return False
    if _LIST_MARK.match(following) or _LABEL.match(opening) or _table_delimiter(line, following):
        return False
    return " " in line and (opening[0].islower() or (len(line) > _LONGEST_TITLE and not _CLOSED.search(line)))


def _table_delimiter(line: str, following: str) -> str:
    """Returns the cell delimiter if these lines look like two rows of a table, and otherwise an empty string.

    A comma or semicolon that is followed by a space, or a thousands separator, is taken as a sign of prose.
    """
    for delimiter in "|\t,;":
        is_prose = delimiter in ",;" and re.search(rf"{delimiter} |\d,\d{{3}}", line)
        if (
            delimiter in line.strip()
            and not is_prose
            and 1 < len(_cells(line, delimiter)) == len(_cells(following, delimiter))
        ):
            return delimiter
    return ""


def _cells(line: str, delimiter: str) -> list[str]:
    row = line.strip().removeprefix("|").removesuffix("|") if delimiter == "|" else line
    is_quoted = '"' in row and delimiter != "|" and len(row) < csv.field_size_limit()
    cells = next(csv.reader([row], delimiter=delimiter)) if is_quoted else row.split(delimiter)
    return [" ".join(_EMPHASIS.sub("", cell).split()) for cell in cells]


def _named(header: list[str], cells: list[str]) -> Iterator[tuple[str, str]]:
    return itertools.zip_longest(header, cells, fillvalue="")
