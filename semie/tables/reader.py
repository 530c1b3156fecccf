"""Detects a table's format and reads its rows."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path

from semie.errors import SemieError
from semie.files import gunzipped, read_bytes
from semie.tables.delimited import delimited_records, find_header
from semie.tables.json_records import json_records
from semie.tables.layouts import layout_of, value_at
from semie.tables.numbers import decimal_mark
from semie.tables.parquet import parquet_records
from semie.tables.plain import is_table, plain_records
from semie.tables.row import Records, Row, excerpt
from semie.tables.schema import Found, Schema, choose
from semie.tables.text import cleaned, decode
from semie.tables.workbook import workbook_records

_gathered: ContextVar[list[str] | None] = ContextVar("gathered warnings", default=None)

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"')


@dataclass(frozen=True)
class TableFile:
    """A user's table, before it is read."""

    name: str  # hints at the format, and appears in messages
    data: bytes | str | None = None  # an upload or pasted text; if None, `name` is a path
    columns: Mapping[str, str] = field(default_factory=dict)  # the path that the user chose for each role

    def content(self, schema: Schema) -> bytes | str:
        return read_bytes(Path(self.name).expanduser(), schema.max_bytes) if self.data is None else self.data


@dataclass(frozen=True)
class Table:
    rows: list[Row]  # at least one
    names: dict[str, str | None]  # the file's names, each with the column it was taken for
    warnings: list[str]


def load_table(file: TableFile, schema: Schema) -> Table:
    """Reads a table in any supported format, and returns its rows with their cells under the schema's column names."""
    name, schema = file.name, schema.choosing(file.columns)
    found = _records(file.content(schema), name, schema)
    rows: list[Row] = []
    taken: dict[str, str | None] = {}
    paths: dict[str, tuple[str, str]] = {}  # for each path into a cell: (column, name of the cell)
    marks: dict[str, str] = {}
    # The matched columns for each set of names. Most files have only one set.
    matches: dict[tuple[str, ...], tuple[dict[str, Found], dict[str, str], str]] = {}
    for line, names, values in found.records:
        if not rows:
            first = dict(zip(names, values, strict=False))
        if names not in matches:
            columns = schema.match(names, f"{name}, {found.counted_in} {line}", values)
            matches[names] = columns, {column: at.name for column, at in columns.items()}, layout_of(names).repeated_for
            paths |= {at.name: (column, names[at.positions[0]]) for column, at in columns.items() if at.keys}
            used = {position for at in columns.values() for position in at.positions}
            taken |= {key: None for position, key in enumerate(names) if key not in taken and position not in used}
            # A name that fits two roles is listed under the surer one.
            taken |= {at.name: column for column, at in sorted(columns.items(), key=lambda each: -each[1].rank)}
        columns, labels, repeated_for = matches[names]
        if repeated_for and repeated_for in names and values[names.index(repeated_for)] != first.get(repeated_for):
            continue
        cells = {
            column: [values[each] for each in at.positions]
            if len(at.positions) != 1
            else value_at(values[at.positions[0]], at.keys)
            for column, at in columns.items()
        }
        rows.append(Row(name, line, cells, marks, labels, found.counted_in))
        schema.check_size(name, rows=len(rows))
    if not rows:
        raise SemieError(f"{name} has no rows")
    for column, path in schema.chosen.items():
        if all(row.cells.get(column) is None for row in rows):
            raise SemieError(f"{name} has nothing at {excerpt(path)}; {choose(column, [*first], [*first.values()])}")
    for path, (column, head) in paths.items():
        if all(row.cells.get(column) is None for row in rows):  # this tool's log keeps nothing there
            del taken[path]
            if not any(other.startswith(f"{head}.") for other in taken):
                taken.setdefault(head, None)
    for column in schema.required + schema.optional:
        texts = {cell for row in rows if type(cell := row.cells.get(column)) is str}
        if mark := decimal_mark(texts, found.usual_mark):
            marks[column] = mark
    return Table(rows, taken, found.warnings)


def log_warnings(warnings: Iterable[str]) -> None:
    """Reports warnings for a reader whose result has no place for them.

    They go to standard error, or to the list of an enclosing `gathering_warnings`.
    """
    gathered = _gathered.get()
    for warning in warnings:
        if gathered is None:
            logging.getLogger("semie").warning(warning)
        else:
            gathered.append(warning)


@contextmanager
def gathering_warnings() -> Iterator[list[str]]:
    """Collects the readers' warnings, for a user who does not see standard error."""
    warnings: list[str] = []
    token = _gathered.set(warnings)
    try:
        yield warnings
    finally:
        _gathered.reset(token)


def _records(data: bytes | str, name: str, schema: Schema) -> Records:
    data = data if isinstance(data, str) else gunzipped(data, name, schema.max_bytes)
    schema.check_size(name, len(data))
    if isinstance(data, bytes) and data.startswith(b"PAR1\x15"):
        return parquet_records(data, name, schema)
    if isinstance(data, bytes) and data.startswith(b"PK\x03\x04"):
        return workbook_records(data, name, schema)
    text, warnings = (data, []) if isinstance(data, str) else decode(data, name)
    records = _text_records(cleaned(text, name), name, schema)
    return replace(records, warnings=warnings + records.warnings)


def _text_records(text: str, name: str, schema: Schema) -> Records:
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return json_records(text, name, schema)
    header = find_header(text, schema)
    if schema.plain and not schema.chosen and suffix not in (".csv", ".tsv") and not is_table(text, header, schema):
        return plain_records(text, name, schema, header, pasted=not suffix)
    return delimited_records(text, name, schema, header)
