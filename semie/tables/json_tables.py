"""One JSON object that holds a whole table, as pandas and uqlm write them.

pandas' own reader must be told the layout, and turns "007" into 7.
"""

from collections.abc import Iterator
from typing import Any

from semie.errors import SemieError
from semie.tables.records import Record
from semie.tables.row import excerpt
from semie.tables.schema import Schema


def table_records(whole: dict[str, Any], name: str, schema: Schema) -> Iterator[Record] | None:
    """None if the object is one row."""
    members = list(whole.values())
    if isinstance(names := whole.get("columns"), list) and isinstance(rows := whole.get("data"), list):
        if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
            raise SemieError(f"{name}: each row of data must have one value for each of the {len(names)} columns")
        header = tuple(map(str, names))
        return ((number, header, row) for number, row in enumerate(rows, 1))
    if not schema.missing(whole):
        return None if is_one_row(whole, schema) else _by_column(whole, name, schema)
    if members and all(isinstance(row, dict) and is_one_row(row, schema) for row in members):
        return ((number, tuple(row), list(row.values())) for number, row in enumerate(members, 1))
    inner = [member for member in members if isinstance(member, dict) and not schema.missing(member)]
    return table_records(inner[0], name, schema) if len(inner) == 1 else None


def is_one_row(whole: dict[str, Any], schema: Schema) -> bool:
    """Whether it has one text, or one question, where a table would have a column of them."""
    subjects = (*schema.required, "question")
    return any(schema.column(key) in subjects and isinstance(member, str) for key, member in whole.items())


def _by_column(whole: dict[str, Any], name: str, schema: Schema) -> Iterator[Record] | None:
    """Columns as lists, or as objects from a row's label to its value. A single value holds for every row."""
    taken = {key: member for key, member in whole.items() if schema.column(key)}
    if all(isinstance(member, dict) for member in whole.values()):
        labels = list(dict.fromkeys(label for member in taken.values() for label in member))
        if {"choices", "body", "content"}.intersection(labels):
            return None
        schema.check_size(name, rows=len(labels))
        taken = {key: [member.get(label) for label in labels] for key, member in taken.items()}
    columns = {key: member for key, member in taken.items() if isinstance(member, list)}
    # The rest are one row's lists: its choices, its turns, or its samples beside its accepted answers.
    questions = [key for key in columns if schema.column(key) == "question"]
    lengths = {len(column) for column in columns.values()}
    if any(isinstance(columns[key][0], dict) for key in columns if columns[key]) and len(columns) == 1:
        return None
    if len(lengths) != 1:
        if questions and all(isinstance(item, str) for item in columns[questions[0]]):
            found = ", ".join(f"{excerpt(key)} {len(column)}" for key, column in list(columns.items())[:8])
            raise SemieError(f"{name}: its columns differ in length ({found})")
        return None
    names = tuple(whole)
    return (
        (at + 1, names, [columns[key][at] if key in columns else taken.get(key) for key in names])
        for at in range(lengths.pop())
    )
