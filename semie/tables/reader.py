"""Tell a table's format and read its rows."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from semie.errors import SemieError
from semie.tables.delimited import delimited_records, filled_lines, find_header
from semie.tables.encoding import decode
from semie.tables.json_records import json_records
from semie.tables.numbers import decimal_mark
from semie.tables.row import Row
from semie.tables.schema import Schema

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"')


def read_file(path: str | Path, schema: Schema) -> bytes:
    """A file's bytes for `read_table`: at most one past the limit, so that a huge file is refused quickly."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(schema.max_megabytes * 1_000_000 + 1)
    except OSError as error:
        raise SemieError(f"cannot read {path}: {error.strerror}") from None


def read_table(data: bytes, name: str, schema: Schema) -> list[Row]:
    """The rows of a file, at least one. `name` hints at the format and stands in messages."""
    text = _unfenced(decode(data, name, schema.max_megabytes))
    if not text.strip():
        raise SemieError(f"{name} is empty")
    found, usual_mark = _records(text, name, schema)
    records = list(islice(found, schema.max_rows + 1))
    if not records:
        raise SemieError(f"{name} has no rows")
    if len(records) > schema.max_rows:
        raise SemieError(f"{name} is over the limit of {schema.max_rows:,} rows")
    marks = {}
    for column in schema.required + schema.optional:
        texts = {cell for _, cells in records if type(cell := cells.get(column)) is str}
        if mark := decimal_mark(texts, usual_mark):
            marks[column] = mark
    return [Row(name, line, cells, marks) for line, cells in records]


def _unfenced(text: str) -> str:
    """A table copied from a chat often comes inside a Markdown fence. Its lines keep their numbers."""
    if text.startswith("```") and text.rstrip().endswith("\n```") and text.count("\n```") == 1:
        return text[text.index("\n") : text.rindex("\n```")]
    return text


def _records(text: str, name: str, schema: Schema) -> tuple[Iterator[tuple[int, dict[str, object]]], str | None]:
    """Each row's line and cells, and the decimal mark that is usual in the format."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return json_records(text, name, schema), "."
    header = find_header(text, schema)
    if schema.plain and suffix not in (".csv", ".tsv"):
        # Excel saves tab-separated tables as .txt, and pasted cells have no name, so a header still counts.
        named = [cell for cell in header.names if schema.column(cell)]
        alone = header.line == next(filled_lines(text))[0] and len(header.names) == 1
        tabbed = header.delimiter == "\t" and len(header.names) > 1
        if len(named) < 2 and not (named and (tabbed or (alone and named[0].casefold() == schema.plain))):
            return ((line, {schema.plain: content.rstrip()}) for line, content in filled_lines(text)), "."
    # Semicolons come from countries where 1.234 may be a whole number.
    return delimited_records(text, name, schema, header), None if header.delimiter == ";" else "."
