"""What the reader of each format hands on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

Record = tuple[int, tuple[str, ...], Sequence[object]]  # its line, the file's names for its cells, and the cells


@dataclass(frozen=True)
class Records:
    records: Iterator[Record]
    counted_in: str = "line"  # "row", where a record has no line of its own
    usual_mark: str | None = "."  # the decimal mark, where no value shows it
    warnings: list[str] = field(default_factory=list)
