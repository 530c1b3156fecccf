"""One row of a table, and its cells as text, numbers and flags."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from semie.errors import SemieError
from semie.tables.numbers import readings
from semie.tables.values import JsonNumber

# What R, pandas, SQL and spreadsheets write for an empty number or flag.
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_FLAGS = dict.fromkeys(["true", "yes", "y", "t", "1", "1.0", "right", "correct", "pass"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "f", "0", "0.0", "wrong", "incorrect", "fail"], False)

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")  # a terminal's log holds these, and their digits would pass for answers
_FOOTER = re.compile(r"(?i)(?:(?:grand )?totals?|sum|average|mean):?")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as Chinese and Japanese keyboards type ASCII

RawRow = tuple[int, tuple[str, ...], Sequence[object]]  # (line number, the file's column names, cells)


@dataclass(frozen=True)
class Records:
    """The raw rows that the reader of each format returns, before they are matched to a schema."""

    records: Iterator[RawRow]
    counted_in: str = "line"  # the unit for messages: "row" where a record has no line of its own
    usual_mark: str | None = "."  # the decimal mark to assume where no value shows it
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table. Its methods parse its cells, and their errors name the file and the line."""

    source: str
    line: int  # where the row starts in the file, from 1
    cells: Mapping[str, object]  # by the schema's names; None if empty
    decimal_marks: Mapping[str, str]  # per column, where some value in the file shows it
    names: Mapping[str, str] = field(default_factory=dict)  # the file's name for each column
    counted_in: str = "line"

    @property
    def place(self) -> str:
        return f"{self.counted_in} {self.line}"

    def name(self, column: str) -> str:
        return self.names.get(column, column)

    def error(self, cause: str) -> SemieError:
        return SemieError(f"{self.source}, {self.place}: {cause}")

    def text(self, column: str, default: str | None = None) -> str:
        """Returns a cell's text with its spaces kept. An empty cell is an error unless there is a default."""
        cell = self.cells.get(column)
        if cell is None:
            if default is None:
                raise self.error(f"{column} is empty")
            return default
        if isinstance(cell, bool):
            return str(cell).lower()
        if not isinstance(cell, str):
            raise self.error(f"{column} holds a list or an object, not one value")
        cell = _COLOUR_CODE.sub("", cell).rstrip("\0")  # fixed-width exports fill a field with NULs
        # JSON can spell half of a surrogate pair, which nothing downstream could encode.
        return re.sub("[\ud800-\udfff]", "\ufffd", cell)

    def label(self, column: str, default: str | None = None) -> str:
        """Returns a cell's text stripped and in Unicode NFC, so that names which look the same compare equal."""
        if (label := self.text(column, "").strip() or default) is None:
            raise self.error(f"{column} is empty")
        return unicodedata.normalize("NFC", label)

    def identifier(self, column: str, default: str | None = None) -> str:
        """Returns a cell as a label, with 17.0 read as 17. pandas writes whole numbers so in a column with gaps."""
        return re.sub(r"^(\d+)\.0$", r"\1", self.label(column, default))

    def number(self, column: str) -> float | None:
        """Returns a cell as a number, or None if it is blank. Raises if its decimal mark is ambiguous."""
        text = self.label(column, "").translate(_FULL_WIDTH)
        if text.casefold() in _BLANKS:
            return None
        values = {".": float(text)} if isinstance(self.cells[column], JsonNumber) else readings(text)
        if not values or not all(map(math.isfinite, values.values())):
            raise self.error(f"{column} is {excerpt(text)}, which is not a finite number")
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        if column not in self.decimal_marks:
            either = " or ".join(f"{value:g}" for value in values.values())
            raise self.error(
                f"{column} is {excerpt(text)}, which could mean {either}; "
                "remove the separator if it marks thousands, or write a fourth decimal if it marks decimals"
            )
        return values[self.decimal_marks[column]]

    def flag(self, column: str) -> bool | None:
        """Returns a cell as true or false, or None if it is blank."""
        text = self.label(column, "").translate(_FULL_WIDTH)
        if text.casefold() in _BLANKS:
            return None
        if text.casefold() not in _FLAGS:
            raise self.error(f"{column} is {excerpt(text)}; write true or false")
        return _FLAGS[text.casefold()]


def refuse_footer(rows: Sequence[Row], *columns: str) -> None:
    """Raises if the last row looks like a spreadsheet's total, which would otherwise be read as data."""
    for cell in map(rows[-1].cells.get, columns):
        if len(rows) > 1 and isinstance(cell, str) and _FOOTER.fullmatch(cell.strip()):
            raise rows[-1].error(f"{excerpt(cell)} looks like a footer; delete the row, or move it up if it is data")


def excerpt(text: str) -> str:
    """Quotes part of a file for a message: short, on one line, and with no control characters."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def first_few(items: list[str], word: str = "and", most: int = 6) -> str:
    """Joins items for a message, as in "a, b and c". A list longer than `most` ends in a count of the rest."""
    shown = items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} {word} {shown[-1]}" if len(shown) > 1 else "".join(shown)
