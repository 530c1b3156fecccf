"""Rows of CSV and TSV files. The header shows where the table starts and what separates its cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from semie.errors import SemieError
from semie.tables.schema import Schema
from semie.tables.spreadsheet import unguarded

_HEADER_WITHIN = 30  # lines
_NO_DELIMITER = "\0"  # decoding has refused every file that holds it


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    delimiter: str


def find_header(text: str, schema: Schema) -> Header:
    """The early line and the delimiter that name the most columns of the schema. Lines above it are titles."""
    headers = [
        Header(number, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)), delimiter)
        for number, line in islice(filled_lines(text), _HEADER_WITHIN)
        for delimiter in ",;\t|"
    ]

    def fit(header: Header) -> tuple[int, int, int, int]:
        columns = {schema.column(name) for name in header.names} - {None}
        return len(columns.intersection(schema.required)), len(columns), -header.line, len(header.names)

    return max(headers, key=fit)


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number."""
    return ((number, line.rstrip("\n")) for number, line in enumerate(io.StringIO(text), 1) if line.strip())


def delimited_records(text: str, name: str, schema: Schema, header: Header) -> Iterator[tuple[int, dict[str, object]]]:
    positions = schema.match(header.names, f"{name}, line {header.line}")
    width = len(header.names)
    for line, cells in _cells(text, name, header):
        if not any(cell.strip() for cell in cells) or [cell.lstrip() for cell in cells] == header.names:
            continue  # an empty row, or the header again where two files were joined
        if any(cell.strip() for cell in cells[width:]):
            raise SemieError(
                f"{name}, line {line}: {len(cells)} cells under a header of {width}; "
                f"put quotes around values that hold {header.delimiter!r}"
            )
        cells += [""] * (width - len(cells))
        yield line, {column: unguarded(cells[position]) or None for column, position in positions.items()}


def _cells(text: str, name: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    *_, header_text, body = (text + "\n").split("\n", header.line)
    # In a file of one column, a comma is part of the text.
    delimiter = header.delimiter if len(header.names) > 1 else _NO_DELIMITER
    if delimiter + " " in header_text:
        # This writer puts a space after each delimiter. Any further space belongs to the sample.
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
    """Spreadsheets quote the cells of a TSV file; scripts that join with tabs leave quotes as they fall."""
    try:
        for _ in csv.reader(io.StringIO(body), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True
