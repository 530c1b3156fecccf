"""Write CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Text that already starts with apostrophes gets one more, so that reading can always take exactly one off.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel guesses. Text that looks like a formula gains an apostrophe."""
    out = io.StringIO()
    # Quoted text stays in one cell even where the spreadsheet splits at semicolons.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        writer.writerow("'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
    return out.getvalue().encode("utf-8-sig", "replace")


def unguarded(cell: str) -> str:
    """The text that `write_csv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
