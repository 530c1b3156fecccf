"""What a caller expects of a table: its columns and its size."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from semie.errors import SemieError
from semie.tables.layouts import layout_of, parse_columns, paths_in, spelling, value_at
from semie.tables.row import excerpt, first_few

_column_choice = ContextVar("column_choice", default="--column {}")


class Found(NamedTuple):
    """Where a table has a column."""

    rank: int  # the lowest wins: the user's choice, a tool's layout, its own name, an alias, and then the guesses
    name: str
    positions: tuple[int, ...]  # several if the columns are numbered, as in answer_1, answer_2
    keys: Sequence[str] = ()  # the path within the cell


@dataclass(frozen=True)
class Schema:
    """The columns that a reader looks for in a table, and the limits on its size.

    Names match in any letter case and spelling ("Log Prob", "log_prob"). Other columns are ignored.
    """

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # another name -> the column; its own name comes first
    guesses: Mapping[str, str] = field(default_factory=dict)  # as aliases, but these come last, in this order
    instead: tuple[str, ...] = ()  # optional columns, any of which makes up for the first required one
    numbered: str | None = None  # the column that collects numbered ones, such as answer_1 and answer_2
    plain: str | None = None  # the column that a line of plain text fills; None if such files make no sense
    has_questions: bool = False  # whether plain lines are questions, so that a title can be told from them by form
    max_megabytes: int = 100
    max_rows: int = 500_000
    chosen: Mapping[str, str] = field(default_factory=dict)  # the user's path for a column

    def choosing(self, paths: Mapping[str, str]) -> "Schema":
        """Returns this schema with the paths that the user chose for some of its columns."""
        for role in (role for role in paths if not self.column(role)):
            raise SemieError(
                f"No column can be chosen for {excerpt(role)}. Columns can be chosen for "
                f"{', '.join(self.required + self.optional)}."
            )
        return replace(self, chosen={str(self.column(role)): path for role, path in paths.items()})

    @property
    def max_bytes(self) -> int:
        return self.max_megabytes * 1_000_000

    def check_size(self, name: str, size: int = 0, rows: int = 0) -> None:
        if size > self.max_bytes:
            raise SemieError(f"{name} is over the limit of {self.max_megabytes} MB")
        if rows > self.max_rows:
            raise SemieError(f"{name} is over the limit of {self.max_rows:,} rows")

    def column(self, name: str) -> str | None:
        """Returns the schema's column that a file's `name` stands for, or None."""
        return self._columns.get(spelling(name), (0, None))[1]

    def missing(self, names: Iterable[str]) -> list[str]:
        """Returns the required columns that `names` lack."""
        return self._lacking(self._candidates(list(names)))

    def fit(self, names: Sequence[str]) -> tuple[int, int, int]:
        """Scores how much `names` look like the header, as a tuple that sorts higher for a better fit.

        It holds minus the number of missing columns, the number of matched columns, and the number of required columns
        matched without guessing. So a title such as "Output" loses to the "text" under it.
        """
        rivals = self._candidates(names)
        sure = sum(rivals[column][0].rank <= 1 for column in self.required if column in rivals)
        return -len(self._lacking(rivals)), len(rivals), sure

    def match(self, names: Sequence[str], where: str, values: Sequence[object] = ()) -> dict[str, Found]:
        """Returns where each of the schema's columns is among `names`.

        Raises if one is missing or ambiguous. A row's `values` let the error list the paths within its cells.
        """
        rivals = self._candidates(names, values)
        if not self.chosen and (refusal := layout_of(names).refusal):
            raise SemieError(f"{where}: {refusal}")
        for column, (first, second, *_) in ((column, own) for column, own in rivals.items() if len(own) > 1):
            # Between two guesses at a required column, the order of our list must not decide.
            if first.rank == second.rank or (column in self.required and first.rank >= 2):
                raise SemieError(f"{where}: {both(first.name, second.name, f'{column} column', choose(column))}")
        if missing := self._lacking(rivals):
            raise SemieError(f"{where}: no {missing[0]} column; {choose(missing[0], names, values)}")
        return {column: own[0] for column, own in rivals.items()}

    def _lacking(self, columns: Collection[str]) -> list[str]:
        needed = self.required[any(column in columns for column in self.instead) :]
        return [column for column in needed if column not in columns]

    def _candidates(self, names: Sequence[str], values: Sequence[object] = ()) -> dict[str, list[Found]]:
        """Returns the candidate places of each column, the best first."""
        known = parse_columns(layout_of(names).columns.split())
        placed = [(self.column(role), _first_filled(paths.split("|"), names, values)) for role, paths in known.items()]
        if "text" in known and not _at(known["text"], names, -1):  # a failed request's row has no text
            placed.append((self.column("text"), Found(-1, known["text"], ())))
        chosen = [(column, _at(path, names, -2)) for column, path in self.chosen.items()]
        used = {found.name for _, found in chosen if found}
        # Once the user has chosen the required column, no other stands in for it.
        passed_over = {*self.chosen, *(self.instead if self.required[0] in self.chosen else ())}
        placed += [
            (column, Found(rank, name, (at,)))
            for at, name in enumerate(names)
            for rank, column in [self._columns.get(spelling(name), (0, ""))]
        ]
        texts = (self.required[0], *self.instead)
        stems = [self.column(re.sub(r"\d+\W*$", "", name)) for name in names] if self.numbered else []
        series = [at for at, stem in enumerate(stems) if stem in texts and self.column(names[at]) != texts[0]]
        if any(not self.column(names[at]) for at in series):
            placed = [(column, found) for column, found in placed if found and not {*found.positions} & {*series}]
            placed.append((self.numbered, Found(0, ", ".join(names[at] for at in series), tuple(series))))
        rivals: dict[str, list[Found]] = {}
        for column, found in chosen + [(c, f) for c, f in placed if c not in passed_over and f and f.name not in used]:
            if column and found:
                rivals.setdefault(column, []).append(found)
        return {column: sorted(own, key=lambda found: found.rank) for column, own in rivals.items()}

    @cached_property
    def _columns(self) -> dict[str, tuple[int, str]]:
        """Maps each known spelling to its rank and column."""
        ranked = {name: (rank, column) for rank, (name, column) in enumerate(self.guesses.items(), 2)}
        ranked |= {name: (1, column) for name, column in self.aliases.items()}
        ranked |= {column: (0, column) for column in self.required + self.optional}
        return {spelling(name): entry for name, entry in ranked.items()}


def names_for(**columns: str) -> dict[str, str]:
    """Builds a schema's aliases or guesses. Each keyword is a column, and its value has its names between spaces."""
    return {name: column for column, names in columns.items() for name in names.split()}


def both(first: str, second: str, role: str, remedy: str) -> str:
    """Returns the message for two names that could both fill one role."""
    return f"both {excerpt(first)} and {excerpt(second)} could be the {role}; {remedy}"


def choose(column: str, names: Sequence[str] = (), values: Sequence[object] = ()) -> str:
    """Returns advice to choose a column, which lists the paths that the table offers."""
    paths = [path for name, value in zip(names, values or names, strict=False) for path in paths_in(name, value)]
    among = f", where PATH is {first_few([excerpt(path) for path in paths], 'or', 30)}" if paths else ""
    return f"choose one with {column_choice(column, 'PATH')}{among}"


def column_choice(role: str, path: str) -> str:
    """Returns what the user must write to read `role` from `path`. By default that is a command's flag."""
    return _column_choice.get().format(f"{role}={path}")


@contextmanager
def columns_chosen_by(template: str) -> Iterator[None]:
    """Makes messages word a choice of column as `template`, whose {} stands for ROLE=PATH."""
    token = _column_choice.set(template)
    try:
        yield
    finally:
        _column_choice.reset(token)


def _first_filled(paths: Sequence[str], names: Sequence[str], values: Sequence[object]) -> Found | None:
    """Returns the first of a layout's paths at which the row has a value, or else the first that its names have."""
    places = [found for path in paths if (found := _at(path, names, -1))]
    filled = [at for at in places if values and value_at(values[at.positions[0]], at.keys) not in (None, [], "[]")]
    return next(iter(filled or places), None)


def _at(path: str, names: Sequence[str], rank: int) -> Found | None:
    """Finds a dotted path among the column names, or returns None.

    A column's own name may hold dots, so the longest name that the path starts with wins.
    """
    keys, spellings = path.split("."), list(map(spelling, names))
    for length in range(len(keys), 0, -1):
        if (head := spelling(".".join(keys[:length]))) in spellings:
            at = spellings.index(head)
            return Found(rank, ".".join([names[at], *keys[length:]]), (at,), keys[length:])
    return None
