"""Tell a table's format and read its rows."""

import re
from dataclasses import dataclass
from pathlib import Path

from semie.errors import SemieError
from semie.files import gunzipped
from semie.sharing import sharing
from semie.tables.delimited import delimited_records, find_header
from semie.tables.encoding import decode, tidied
from semie.tables.json_records import json_records
from semie.tables.numbers import decimal_mark
from semie.tables.parquet import parquet_records
from semie.tables.plain import is_table, plain_records
from semie.tables.records import Records
from semie.tables.row import Row
from semie.tables.schema import Schema
from semie.tables.workbook import workbook_records

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"')


@dataclass(frozen=True)
class Table:
    rows: list[Row]  # at least one
    names: dict[str, str | None]  # the file's names, each with the column it was taken for
    warnings: list[str]


def read_file(path: str | Path, schema: Schema) -> bytes:
    """A file's bytes for `read_table`: at most one past the limit, so that a huge file is refused quickly."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(schema.max_bytes + 1)
    except OSError as error:
        raise SemieError(f"cannot read {path}: {error.strerror}") from None


def read_table(data: bytes | str, name: str, schema: Schema) -> list[Row]:
    return load_table(data, name, schema).rows


def load_table(data: bytes | str, name: str, schema: Schema) -> Table:
    """From a file's bytes, or from pasted text. `name` hints at the format and stands in messages."""
    found, warnings = _records(data, name, schema)
    rows: list[Row] = []
    taken: dict[str, str | None] = {}
    marks: dict[str, str] = {}
    matches: dict[tuple[str, ...], tuple[dict[str, int], dict[str, str]]] = {}  # most files repeat one set of names
    for line, names, values in found.records:
        sharing().make_way()
        if names not in matches:
            positions = schema.match(names, f"{name}, {found.counted_in} {line}")
            matches[names] = positions, {column: names[at] for column, at in positions.items()}
            taken |= {key: None for key in names if key not in taken}
            taken |= {names[at]: column for column, at in positions.items()}
        positions, labels = matches[names]
        cells = {column: values[at] for column, at in positions.items()}
        rows.append(Row(name, line, cells, marks, labels, found.counted_in))
        schema.check_size(name, rows=len(rows))
    if not rows:
        raise SemieError(f"{name} has no rows")
    for column in schema.required + schema.optional:
        texts = {cell for row in rows if type(cell := row.cells.get(column)) is str}
        if mark := decimal_mark(texts, found.usual_mark):
            marks[column] = mark
    return Table(rows, taken, warnings + found.warnings)


def _records(data: bytes | str, name: str, schema: Schema) -> tuple[Records, list[str]]:
    data = data if isinstance(data, str) else gunzipped(data, name, schema.max_bytes)
    schema.check_size(name, len(data))
    if isinstance(data, str):
        return _text_records(tidied(data), name, schema), []
    if data.startswith(b"PAR1\x15"):
        return parquet_records(data, name, schema), []
    if data.startswith(b"PK\x03\x04"):
        return workbook_records(data, name, schema), []
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SemieError(f"{name} is an old or encrypted Office file; save the table as CSV or xlsx")
    text, warnings = decode(data, name)
    return _text_records(tidied(text), name, schema), warnings


def _text_records(text: str, name: str, schema: Schema) -> Records:
    if not text.strip():
        raise SemieError(f"{name} is empty")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return json_records(text, name, schema)
    header = find_header(text, schema)
    if schema.plain and suffix not in (".csv", ".tsv") and not is_table(text, header, schema):
        return plain_records(text, name, schema, header, pasted=not suffix)
    return delimited_records(text, name, schema, header)
