"""Rows of JSON and JSON Lines files: objects one after another, in a list, or as a table within one object.

pandas' own reader is not used, because it must be told the layout, and turns "007" into 7.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from semie.errors import SemieError
from semie.tables.layouts import layout_of
from semie.tables.row import RawRow, Records, excerpt
from semie.tables.schema import Schema, both
from semie.tables.values import JsonObject, decode_at

_GAP = re.compile(r"[\s,\ufeff]*")  # files that were joined end to end keep a byte-order mark each


def json_records(text: str, name: str, schema: Schema) -> Records:
    values = list(json_values(text, name))
    if len(values) == 1 and isinstance(whole := values[0][1], dict) and not _is_one_row(whole, schema):
        tables = sorted(_tables(whole, name, schema), key=lambda table: schema.fit(list(table[1][0])), reverse=True)
        fits = [schema.fit(list(rows[0])) for _, rows in tables]
        if tables and (fits[0][0] == 0 or schema.missing(whole)):
            if fits[1:2] == fits[:1] and fits[0][0] == 0:
                raise SemieError(f"{name}: {both(tables[0][0], tables[1][0], 'rows', 'keep one')}")
            values = [(1, tables[0][1])]
    if any(isinstance(value, list) for _, value in values):
        rows = (row for _, value in values for row in (value if isinstance(value, list) else [value]))
        return Records(_records(enumerate(rows, 1), f"{name}, row", schema), "row")
    return Records(_records(values, f"{name}, line", schema))


def json_values(text: str, name: str) -> Iterator[tuple[int, object]]:
    """Yields each top-level JSON value in the text, with the number of the line on which it starts."""
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decode_at(text, start)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise SemieError(f"{name}, line {error.lineno}: not valid JSON: {cause[0].lower()}{cause[1:]}") from None
        yield line, value


def _records(values: Iterable[tuple[int, object]], where: str, schema: Schema) -> Iterator[RawRow]:
    for number, value in values:
        if type(value) is str and schema.plain:
            yield number, (schema.plain,), [value]
        elif isinstance(value, JsonObject):
            yield number, tuple(key for key, _ in value.pairs), [member for _, member in value.pairs]
        else:
            raise SemieError(f"{where} {number}: expected an object with {', '.join(schema.required)}")


def _is_one_row(whole: dict[str, Any], schema: Schema) -> bool:
    """Returns whether an object is a single row and not a whole table.

    It is if it is a completion or a known tool's record, or has one text or question where a table would have a column
    of them.
    """
    texts = [key for key, member in whole.items() if isinstance(member, str)]
    has_one = schema.fit(texts)[2] or "question" in map(schema.column, texts)
    return bool(has_one or "choices" in whole or layout_of(whole).marks)


def _tables(whole: dict[str, Any], name: str, schema: Schema) -> Iterator[tuple[str, list[Any]]]:
    """Yields every table nested in an object, as its key and its list of rows."""
    if rows := _by_column(whole, name, schema):
        yield "", rows
        return
    for key, member in whole.items():
        if isinstance(member, list) and member and isinstance(member[0], dict):
            yield key, member
        elif isinstance(member, dict) and not _is_one_row(member, schema):
            yield from _tables(member, name, schema)


def _by_column(whole: dict[str, Any], name: str, schema: Schema) -> list[JsonObject]:
    """Returns the rows of an object that stores a table by column, or an empty list if it does not.

    pandas and uqlm write each column as a list, or as an object keyed by row label. A single value applies to
    every row.
    """
    taken = {key: own for key, own in whole.items() if schema.fit([key])[1] and isinstance(own, list | dict)}
    shapes = {tuple(own) if isinstance(own, dict) else range(len(own)) for own in taken.values()}
    # Lists of objects are the rows themselves, and a completion belongs to one row.
    are_rows = all(own and isinstance(own, list) and isinstance(own[0], dict) for own in taken.values())
    if schema.missing(taken) or are_rows or any("choices" in shape for shape in shapes if isinstance(shape, tuple)):
        return []
    if len(shapes) > 1:
        if "question" in map(schema.column, taken):
            sizes = ", ".join(f"{excerpt(key)} {len(own)}" for key, own in taken.items())
            raise SemieError(f"{name}: its columns differ in length ({sizes})")
        return []
    schema.check_size(name, rows=len(labels := shapes.pop()))
    return [JsonObject([(key, own[at] if key in taken else own) for key, own in whole.items()]) for at in labels]
