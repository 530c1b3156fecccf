"""Rows of JSON and JSON Lines files: objects one after another, in a list, or as a table inside one object."""

import json
import re
from collections.abc import Generator, Iterator

from semie.errors import SemieError
from semie.tables.json_tables import is_one_row, table_records
from semie.tables.records import Record, Records
from semie.tables.schema import Schema
from semie.tables.values import JsonObject, decode_at

_GAP = re.compile(r"(?:[\s,]+|(?://|#)[^\n]*)*")  # between rows: also stray commas and comment lines
_COLON = re.compile(r"\s*:\s*")


def json_records(text: str, name: str, schema: Schema) -> Records:
    first = _skip(text, 0)
    values = _values(text, first)
    if text.startswith("{", first):
        try:
            whole, end = decode_at(text, first)
        except json.JSONDecodeError as error:
            raise _invalid(name, error) from None
        if isinstance(whole, JsonObject) and _skip(text, end) == len(text):
            if (index := _wrapped(whole, schema)) is not None:
                values = _items(text, _member(text, first, index))
            elif records := table_records(whole, name, schema):
                return Records(records, "row")
    return Records(_records(values, text, name, schema))


def json_values(text: str, name: str) -> list[object]:
    """The values that stand one after another. A list among them may have comments and stray commas."""
    values: list[object] = []
    at = _skip(text, 0)
    try:
        while at < len(text):
            value, end = _list(text, at) if text[at] == "[" else decode_at(text, at)
            values.append(value)
            at = _skip(text, end)
        return values
    except json.JSONDecodeError as error:
        raise _invalid(name, error) from None


def _records(values: Iterator[tuple[int, object]], text: str, name: str, schema: Schema) -> Iterator[Record]:
    line, counted = 1, 0
    try:
        for start, value in values:
            line, counted = line + text.count("\n", counted, start), start
            if type(value) is str and schema.plain:
                yield line, (schema.plain,), [value]
            elif isinstance(value, JsonObject):
                yield line, tuple(key for key, _ in value.pairs), [member for _, member in value.pairs]
            else:
                raise SemieError(f"{name}, line {line}: expected an object with {', '.join(schema.required)}")
    except json.JSONDecodeError as error:
        raise _invalid(name, error) from None


def _invalid(name: str, error: json.JSONDecodeError) -> SemieError:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return SemieError(f"{name}, line {error.lineno}: not valid JSON: {cause[0].lower()}{cause[1:]}")


def _values(text: str, at: int) -> Iterator[tuple[int, object]]:
    """Each row with its offset. Rows are decoded one by one, since `json.loads` would forget where they were."""
    while at < len(text):
        if text[at] == "[":
            end = yield from _items(text, at)
        else:
            value, end = decode_at(text, at)
            yield at, value
        at = _skip(text, end)


def _items(text: str, at: int) -> Generator[tuple[int, object], None, int]:
    at = _skip(text, at + 1)
    while not text.startswith("]", at):
        value, end = decode_at(text, at)
        yield at, value
        at = _skip(text, end)
    return at + 1


def _list(text: str, at: int) -> tuple[list[object], int]:
    items, values = _items(text, at), []
    while True:
        try:
            values.append(next(items)[1])
        except StopIteration as stop:
            return values, stop.value


def _wrapped(whole: JsonObject, schema: Schema) -> int | None:
    """In `{"model": "…", "samples": […]}`, which member holds the rows."""
    lists = [(index, key, member) for index, (key, member) in enumerate(whole.pairs) if isinstance(member, list)]
    if len(lists) != 1:
        return None
    [(index, key, items)] = lists
    others = [other for other in whole if other != key]
    if schema.surely_named(others) or (schema.column(key) and is_one_row(whole, schema)):
        return None
    rows_fit = items and isinstance(items[0], dict) and not schema.missing(items[0])
    return index if rows_fit or schema.missing(whole) else None


def _member(text: str, at: int, index: int) -> int:
    """Where the value of an object's member starts."""
    at += 1
    for _ in range(2 * index + 1):  # keys and values in turn
        at = decode_at(text, _skip(text, at))[1]
        at = colon.end() if (colon := _COLON.match(text, at)) else at
    return at


def _skip(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at
