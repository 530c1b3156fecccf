"""Reads a user's labelled pairs, from a table with one pair in each row or with two rows in each group."""

from dataclasses import replace

from semie.tables import Row, TableFile, load_table
from semie.tables.sample_columns import SCHEMA
from semie.tables.sample_notes import pair_columns_taken
from semie.tables.samples import SampleFile, load_samples, samples_of
from semie.tables.schema import choose, names_for

_STEMS = "text sentence sent question answer response sample string".split()
_SCHEMA = replace(
    SCHEMA,
    required=("first",),
    optional=("second", *SCHEMA.required, *SCHEMA.optional),
    instead=(*SCHEMA.required, *SCHEMA.instead),
    guesses={
        **SCHEMA.guesses,
        **{f"{stem}_{mark}": "first" for stem in _STEMS for mark in "1a"},
        **{f"{stem}_{mark}": "second" for stem in _STEMS for mark in "2b"},
        **names_for(
            first="a left #1_string",
            second="b right #2_string",
            same="is_same is_duplicate duplicate is_paraphrase paraphrase equivalent label labels quality",
        ),
    },
    numbered=None,
    plain=None,
)


def load_pairs(file: TableFile) -> SampleFile:
    """Returns two rows for each pair, which share a `group`."""
    file = replace(file, data=file.content(SCHEMA))  # a pipe can be read only once
    table = load_table(file, _SCHEMA)
    if "text" in file.columns or not any("first" in row.cells for row in table.rows):
        labels = {column: name for name, column in table.names.items() if column == "same"}
        return replace(load_samples(replace(file, columns=labels | dict(file.columns))), notes=[])
    for column in (column for column in ("second", "same") if column not in table.names.values()):
        raise table.rows[0].error(f"no {column} column; {choose(column, list(table.names))}")
    rows = [_half(row, half, number) for number, row in enumerate(table.rows, 1) for half in ("first", "second")]
    return replace(samples_of(replace(table, rows=rows), file.name), notes=pair_columns_taken(table))


def _half(row: Row, half: str, number: int) -> Row:
    """Returns the first or second text of a pair, as a row of a table of samples."""
    row.text(half)  # raises for an empty text, naming the pair's own column
    shared = {column: row.cells.get(column) for column in ("question", "prefix", "same")}
    return replace(row, cells=shared | {"group": str(number), "text": row.cells[half]})
