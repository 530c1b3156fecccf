"""The table that the speed and load commands print."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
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
