"""What a caller expects of a table: its columns and its size."""

import re
from collections.abc import Iterable, Mapping, Sequence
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
    guesses: Mapping[str, str] = field(default_factory=dict)  # as aliases, but these come last, in this order
    instead: tuple[str, ...] = ()  # optional columns, any of which makes up for the first required one
    plain: str | None = None  # the column that a line of plain text fills; None if such files make no sense
    max_megabytes: int = 100
    max_rows: int = 500_000

    @property
    def max_bytes(self) -> int:
        return self.max_megabytes * 1_000_000

    def check_size(self, name: str, size: int = 0, rows: int = 0) -> None:
        if size > self.max_bytes:
            raise SemieError(f"{name} is over the limit of {self.max_megabytes} MB")
        if rows > self.max_rows:
            raise SemieError(f"{name} is over the limit of {self.max_rows:,} rows")

    def column(self, name: str) -> str | None:
        """The column that a file means by `name`, if any."""
        return self._columns.get(_spelling(name), (0, None))[1]

    def missing(self, names: Iterable[str]) -> list[str]:
        """The required columns that `names` lack."""
        columns = set(map(self.column, names))
        return [column for column in self.required[not columns.isdisjoint(self.instead) :] if column not in columns]

    def surely_named(self, names: Iterable[str]) -> int:
        """How many required columns `names` hold without a guess."""
        known = (self._columns.get(_spelling(name), (2, "")) for name in names)
        return len({column for rank, column in known if rank <= 1 and column in self.required})

    def fit(self, names: Sequence[str]) -> tuple[int, int, int]:
        """How much `names` look like the header. A title such as "Output" loses to the "text" under it."""
        return -len(self.missing(names)), len(set(map(self.column, names)) - {None}), self.surely_named(names)

    def match(self, names: Sequence[str], where: str) -> dict[str, int]:
        """The position among `names` of each column that they hold."""
        found: dict[str, list[tuple[int, int]]] = {}
        for position, spelling in enumerate(map(_spelling, names)):
            if spelling in self._columns:
                rank, column = self._columns[spelling]
                # Between two guesses at a required column, the order of our list must not decide.
                found.setdefault(column, []).append((min(rank, 2) if column in self.required else rank, position))
        for column, rivals in found.items():
            rivals.sort()
            if len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
                raise SemieError(f"{where}: {both(names[rivals[0][1]], names[rivals[1][1]], f'{column} column')}")
        if missing := self.missing(names):
            seen = ", ".join(excerpt(name) for name in names[:8]) or "none"
            raise SemieError(f"{where}: no {missing[0]} column (found {seen})")
        return {column: rivals[0][1] for column, rivals in found.items()}

    @cached_property
    def _columns(self) -> dict[str, tuple[int, str]]:
        """Each spelling's rank and column. The lowest rank wins."""
        ranked = {name: (rank, column) for rank, (name, column) in enumerate(self.guesses.items(), 2)}
        ranked |= {name: (1, column) for name, column in self.aliases.items()}
        ranked |= {column: (0, column) for column in self.required + self.optional}
        return {_spelling(name): entry for name, entry in ranked.items()}


def names_for(**columns: str) -> dict[str, str]:
    """Aliases or guesses, from each column's names with spaces between them."""
    return {name: column for column, names in columns.items() for name in names.split()}


def both(first: str, second: str, role: str, remedy: str = "rename") -> str:
    return f"both {excerpt(first)} and {excerpt(second)} could be the {role}; {remedy} one"


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
