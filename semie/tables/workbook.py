"""Rows of an xlsx workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

from semie.errors import SemieError
from semie.tables.delimited import HEADER_WITHIN, table_body
from semie.tables.row import Records, excerpt
from semie.tables.schema import Schema, both
from semie.tables.values import as_cell

_Rows = Iterator[tuple[int, list[str]]]
_LAST_ROW = 1_048_576  # the most rows that Excel allows


def workbook_records(data: bytes, name: str, schema: Schema) -> Records:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if {"header.json", "_journal/start.json"} & set(archive.namelist()):
                raise SemieError(
                    f"{name} is a packed Inspect log; run `inspect log convert --to json --output-dir logs-json` "
                    "on it, and give the JSON file"
                )
            schema.check_size(name, sum(member.file_size for member in archive.infolist()))
        # openpyxl warns of the styles and extensions that it drops.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            names, rows = _table([sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], name, schema)
            records = list(islice(table_body(rows, names), schema.max_rows + 1))
            # A number that is stored as text may come from any country, so no decimal mark is assumed.
            return Records(iter(records), "row", usual_mark=None)
    except SemieError:
        raise
    except Exception:  # zip, XML and openpyxl errors share no base class
        raise SemieError(f"{name} is a zip file but no readable xlsx workbook; save the table as CSV") from None


def _table(sheets: list[Any], name: str, schema: Schema) -> tuple[list[str], _Rows]:
    """Returns the header and the rows under it, from the one sheet that has the required columns."""
    tables = []
    for sheet in sheets:
        rows = _filled_rows(sheet, name, schema)
        if top := list(islice(rows, HEADER_WITHIN)):
            header = max(top, key=lambda row: schema.fit(row[1]))
            tables.append((sheet.title, header, chain(top[top.index(header) + 1 :], rows)))
    if not tables:
        raise SemieError(f"{name} is empty")
    fitting = [table for table in tables if not schema.missing(table[1][1])]
    if len(fitting) > 1:
        raise SemieError(f"{name}: {both(fitting[0][0], fitting[1][0], 'sheet to read', 'hide or delete one')}")
    title, (number, names), body = (fitting or tables)[0]
    schema.match(names, f"{name}, sheet {excerpt(title)}, row {number}")
    return names, body


def _filled_rows(sheet: Any, name: str, schema: Schema) -> _Rows:
    sheet.reset_dimensions()  # some programs state a wrong size
    size = 0
    for number, row in enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1):
        cells = ["" if cell.value is None else _text(cell) for cell in row]
        # Count the size as the cells are read, because the file stores a repeated text once and stores no empty cells.
        size += sum(map(len, cells)) + len(cells)
        schema.check_size(name, size)
        if any(map(str.strip, cells)):
            yield number, cells


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    if cell.data_type == "n":
        return f"{100 * cell.value:.12g}%" if cell.number_format.endswith("%") else as_cell(cell.value)
    return unescape(str(cell.value)).replace("\r\n", "\n")
