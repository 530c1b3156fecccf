"""What a cell may hold: text, a number as it was written, a flag, or a list or an object of these."""

import json
import math
from decimal import Decimal
from typing import Any

from semie.tables.literals import as_json

MAX_DEPTH = 32


class JsonNumber(str):
    """A number from a typed format such as JSON, kept as its text.

    So an id keeps its digits, and a point is never taken for a thousands mark.
    """


class JsonObject(dict[str, Any]):
    """A JSON object that also keeps its key-value pairs as they were written."""

    __slots__ = ("pairs",)  # a dict alone would hide a repeated key

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


_DECODER = json.JSONDecoder(
    object_pairs_hook=JsonObject, parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonNumber, strict=False
)


def decode_at(text: str, at: int) -> tuple[object, int]:
    """Returns the JSON value that starts at this offset, and the offset at which it ends."""
    too_deep = f"Nested deeper than the limit of {MAX_DEPTH} levels"
    try:
        value, end = _DECODER.raw_decode(text, at)
    except RecursionError:
        raise json.JSONDecodeError(too_deep, text, at) from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [item for item in level if isinstance(item, list | dict)]):
            return value, end
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    raise json.JSONDecodeError(too_deep, text, at)


def unwritten(cell: object) -> object:
    """Parses a cell whose text is a list or an object. Any other cell is returned as it is."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{")) and (text := as_json(cell))):
        return cell
    try:
        value, end = decode_at(text, 0)
    except json.JSONDecodeError:
        return cell
    return value if end == len(text) else cell


def as_cell(value: object) -> Any:
    """Converts a value from pyarrow or openpyxl to the form that the JSON reader gives."""
    if isinstance(value, list | tuple):
        return [as_cell(item) for item in value]
    if isinstance(value, dict):
        return {key: as_cell(member) for key, member in value.items()}
    if isinstance(value, float) and math.isnan(value):
        return None
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return JsonNumber(value) if isinstance(value, int | float | Decimal) else str(value)
