"""What a caller expects of a table: its columns and its size."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from semie.errors import SemieError
from semie.tables.row import excerpt


@dataclass(frozen=True)
class Schema:
    """Names match in any letter case and spelling ("Log Prob", "log_prob"). Other columns are ignored."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # another name -> the column; its own name comes first
    plain: str | None = None  # the column that a line of plain text fills; None if such files make no sense
    max_megabytes: int = 100
    max_rows: int = 500_000

    def column(self, name: str) -> str | None:
        """The column that a file means by `name`, if any."""
        return self._columns.get(_spelling(name))

    def match(self, names: Iterable[str], where: str) -> dict[str, int]:
        """The position among `names` of each column that they hold."""
        names = list(names)
        found: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            if column := self.column(name):
                found.setdefault(column, []).append(position)
        for column, positions in found.items():
            if len(positions) > 1:
                positions[:] = [p for p in positions if _spelling(names[p]) == _spelling(column)] or positions
            if len(positions) > 1:
                first, second = (excerpt(names[position]) for position in positions[:2])
                raise SemieError(f"{where}: both {first} and {second} could be the {column} column; rename one")
        if missing := [column for column in self.required if column not in found]:
            seen = ", ".join(excerpt(name) for name in names[:8]) or "none"
            raise SemieError(f"{where}: no {missing[0]} column (found {seen})")
        return {column: positions[0] for column, positions in found.items()}

    @cached_property
    def _columns(self) -> dict[str, str]:
        names = {**self.aliases, **{column: column for column in self.required + self.optional}}
        return {_spelling(name): column for name, column in names.items()}


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
