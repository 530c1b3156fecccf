"""Rows of JSON and JSON Lines files: objects one after another, in a list, or in a list inside one object."""

import json
import re
from collections.abc import Generator, Iterator

from semie.errors import SemieError
from semie.tables.row import JsonNumber
from semie.tables.schema import Schema

MAX_DEPTH = 32

_GAP = re.compile(r"(?:[\s,]+|(?://|#)[^\n]*)*")  # between rows: also stray commas and comment lines
_COLON = re.compile(r"\s*:\s*")


class _Pairs(tuple[tuple[str, object], ...]):
    """An object's members. A dict would hide a repeated key."""


_DECODER = json.JSONDecoder(
    object_pairs_hook=_Pairs, parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonNumber, strict=False
)


def json_records(text: str, name: str, schema: Schema) -> Iterator[tuple[int, dict[str, object]]]:
    line, counted = 1, 0
    matches: dict[tuple[str, ...], dict[str, int]] = {}  # most files repeat one set of keys
    try:
        for start, value in _values(text, schema):
            line, counted = line + text.count("\n", counted, start), start
            if type(value) is str and schema.plain:
                yield line, {schema.plain: value}
            elif not isinstance(value, _Pairs):
                raise SemieError(f"{name}, line {line}: expected an object with {', '.join(schema.required)}")
            else:
                keys = tuple(key for key, _ in value)
                if keys not in matches:
                    matches[keys] = schema.match(keys, f"{name}, line {line}")
                yield line, {column: value[position][1] for column, position in matches[keys].items()}
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise SemieError(f"{name}, line {error.lineno}: not valid JSON: {cause[0].lower()}{cause[1:]}") from None


def _values(text: str, schema: Schema) -> Iterator[tuple[int, object]]:
    """Each row with its offset. Rows are decoded one by one, since `json.loads` would forget where they were."""
    at = first = _skip(text, 0)
    while at < len(text):
        if text[at] == "[":
            end = yield from _items(text, at)
        else:
            value, end = _decode(text, at)
            if at == first and _skip(text, end) == len(text) and (key := _wrapped(value, schema)) is not None:
                yield from _items(text, _member(text, at, key))
            else:
                yield at, value
        at = _skip(text, end)


def _items(text: str, at: int) -> Generator[tuple[int, object], None, int]:
    at = _skip(text, at + 1)
    while not text.startswith("]", at):
        value, end = _decode(text, at)
        yield at, value
        at = _skip(text, end)
    return at + 1


def _wrapped(value: object, schema: Schema) -> int | None:
    """In `{"model": "…", "samples": […]}`, which member holds the rows."""
    if not isinstance(value, _Pairs) or any(schema.column(key) for key, _ in value):
        return None
    lists = [index for index, (_, member) in enumerate(value) if isinstance(member, list)]
    return lists[0] if len(lists) == 1 else None


def _member(text: str, at: int, index: int) -> int:
    """Where the value of an object's member starts."""
    at += 1
    for _ in range(2 * index + 1):  # keys and values in turn
        at = _decode(text, _skip(text, at))[1]
        at = colon.end() if (colon := _COLON.match(text, at)) else at
    return at


def _decode(text: str, at: int) -> tuple[object, int]:
    too_deep = f"Nested deeper than the limit of {MAX_DEPTH} levels"
    try:
        value, end = _DECODER.raw_decode(text, at)
    except RecursionError:
        raise json.JSONDecodeError(too_deep, text, at) from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [item for item in level if isinstance(item, list | _Pairs)]):
            return value, end
        level = [child[1] if isinstance(item, _Pairs) else child for item in level for child in item]
    raise json.JSONDecodeError(too_deep, text, at)


def _skip(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at
