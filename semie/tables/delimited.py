"""Rows of CSV and TSV files. The header shows where the table starts and what separates its cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from semie.errors import SemieError
from semie.tables.row import RawRow, Records
from semie.tables.schema import Schema
from semie.tables.spreadsheet import unguarded

HEADER_WITHIN = 30  # lines
_NO_DELIMITER = "\0"
_Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class HeaderLine:
    """A table's header: its line number, its column names and the delimiter between them."""

    line: int
    names: list[str]
    delimiter: str


def find_header(text: str, schema: Schema) -> HeaderLine:
    """Returns the line near the top that names the most columns of the schema, with the delimiter that splits it so.

    Any lines above it are titles.
    """
    headers = [
        HeaderLine(number, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)), delimiter)
        for number, line in islice(filled_lines(text), HEADER_WITHIN)
        for delimiter in ",;\t|"
    ]

    return max(headers, key=lambda header: (*schema.fit(header.names), -header.line, len(header.names)))


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line that is not blank, with its number."""
    return ((number, line.rstrip("\n")) for number, line in enumerate(io.StringIO(text), 1) if line.strip())


def delimited_records(text: str, name: str, schema: Schema, header: HeaderLine) -> Records:
    schema.match(header.names, f"{name}, line {header.line}")
    # Semicolons come from countries where 1.234 may be a whole number.
    usual_mark = None if header.delimiter == ";" else "."
    return Records(
        table_body(_checked_for_width(header, name, _cells(text, name, header)), header.names), usual_mark=usual_mark
    )


def table_body(rows: _Rows, header: list[str]) -> Iterator[RawRow]:
    """Yields the rows under a header, padded to its width. Empty rows and repeats of the header are skipped."""
    names = tuple(header)
    for line, cells in rows:
        if not any(cell.strip() for cell in cells) or [cell.lstrip(" \ufeff") for cell in cells] == header:
            continue  # an empty row, or the header again where two files were joined
        yield line, names, [unguarded(cell) or None for cell in cells] + [None] * (len(names) - len(cells))


def _checked_for_width(header: HeaderLine, name: str, rows: _Rows) -> _Rows:
    width = len(header.names)
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise SemieError(
                f"{name}, line {line}: {len(cells)} cells under a header of {width}; "
                f"put quotes around values that hold {header.delimiter!r}"
            )
        yield line, cells


def _cells(text: str, name: str, header: HeaderLine) -> _Rows:
    *_, header_text, body = (text + "\n").split("\n", header.line)
    # In a file of one column, a comma is part of the text.
    delimiter = header.delimiter if len(header.names) > 1 else _NO_DELIMITER
    if delimiter + " " in header_text:
        # The program that wrote this file put a space after each delimiter. Any further space belongs to the sample.
        mark = re.escape(delimiter)
        body = re.sub(rf'(?m)(?:^|({mark}) *)("(?:[^"]|"")*+")|({mark}) ', r"\1\2\3", body)
    literal = delimiter == "\t" and '"' not in header_text and not _quotes_are_csv(body)
    reader = csv.reader(
        io.StringIO(body), delimiter=delimiter, quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL, strict=True
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or its quote never closes"
        else:
            cause = 'a quote does not close at the end of its cell; inside quotes, write " as ""'
        raise SemieError(f"{name}, line {line}: {cause}") from None


def _quotes_are_csv(body: str) -> bool:
    """Returns whether the quotes in a TSV body are valid CSV quoting.

    Spreadsheets quote their cells, but scripts that join cells with tabs leave quotes as ordinary characters.
    """
    try:
        for _ in csv.reader(io.StringIO(body), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True
