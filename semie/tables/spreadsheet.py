"""Writes CSV that a spreadsheet opens without running any of it as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Text that already starts with apostrophes gets one more, so that reading can always take exactly one off.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Returns the table as CSV in UTF-8, with the byte-order mark that Excel needs to recognize it.

    Text that looks like a formula gets an apostrophe in front.
    """
    out = io.StringIO()
    # Quoted text stays in one cell even where the spreadsheet splits at semicolons.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        writer.writerow("'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
    return out.getvalue().encode("utf-8-sig", "replace")


def unguarded(cell: str) -> str:
    """Removes the apostrophe that `write_csv` puts in front of text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
