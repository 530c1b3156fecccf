"""Refuses a `reference` column that may hold either the accepted answers or the sources."""

from collections.abc import Collection

from semie.tables.layouts import layout_of, spelling
from semie.tables.reader import Table
from semie.tables.row import excerpt
from semie.tables.schema import column_choice
from semie.tables.values import unwritten

_LONGEST_SHORT_ANSWER = 80  # characters


def check_reference(table: Table, chosen: Collection[str]) -> None:
    """Raises if a `reference` column holds mostly prose, and nothing shows whether that is gold or source.

    Ragas keeps the gold under this name, and Phoenix the source. Short answers can only be golds.
    """
    names = [name for name, column in table.names.items() if column == "gold" and "reference" in spelling(name)]
    has_sources = any(column == "context" or "context" in spelling(name) for name, column in table.names.items())
    if not names or "gold" in chosen or has_sources or layout_of(table.names).marks:
        return
    filled = [row for row in table.rows if row.cells.get("gold") is not None]
    if 2 * len(prose := [row for row in filled if _is_prose(row.cells["gold"])]) > len(filled):
        raise prose[0].error(
            f"{excerpt(names[0])} could hold the accepted answers or the sources; "
            f"say which with {column_choice('gold', names[0])} or {column_choice('context', names[0])}"
        )


def _is_prose(cell: object) -> bool:
    if isinstance(items := unwritten(cell), list):
        return any(map(_is_prose, items))
    text = str(cell).rpartition("####")[2].strip()  # of a worked solution, only the end is the gold
    is_sentence = text.endswith("。") or (text.endswith((".", "!", "?")) and len(text.split()) > 3)
    return is_sentence or len(text) > _LONGEST_SHORT_ANSWER
