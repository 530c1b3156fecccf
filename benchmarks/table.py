"""The table that the speed and load commands print."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measurement: the work, what it is compared with, the result, and whether that meets its target."""

    work: str
    against: str
    measured: str
    target: str = ""
    met: bool | None = None


def print_table(rows: Iterable[Row]) -> None:
    print("| Work | Against | Measured | Target | Met |\n" + "| --- " * 5 + "|")
    for row in rows:
        met = {True: "yes", False: "**no**", None: ""}[row.met]
        print(f"| {row.work} | {row.against} | {row.measured} | {row.target} | {met} |", flush=True)
