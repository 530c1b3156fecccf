"""Generates a few records, writes them as a table, JSON, lists or prose, and states true and false facts about them."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.training.claims.values import Value, near_miss, value_of

KINDS = tomllib.loads(Path(__file__).with_name("records.toml").read_text(encoding="utf-8"))["kind"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # the kind of its values; empty for a yes-or-no column
    wordings: list[str]  # templates that state a value; for a yes-or-no column, those that say yes
    denials: list[str]
    question: str
    values: list[Any]  # a Value or a bool for each record


class Records:
    def __init__(self, draw: Random, count: int) -> None:
        self._draw, kind = draw, draw.choice(KINDS)
        self.title, self.pronoun = (
            draw.choice(each.split("|")) for each in (kind["title"], kind.get("pronouns", "It"))
        )
        self.names = draw.sample(kind["names"].split("|"), count)
        # Take two neighbouring fields, because those are often of one kind, and so easy to mix up.
        first = draw.randrange(len(kind["fields"]) - 1)
        near, rest = kind["fields"][first : first + 2], kind["fields"][:first] + kind["fields"][first + 2 :]
        *others, absent = draw.sample(rest, draw.randint(1, 2))
        self.columns = [self._field(*field) for field in near + others]
        self.columns += [self._flag(*flag) for flag in draw.sample(kind["flags"], draw.choice([0, 1, 1, 2]))]
        draw.shuffle(self.columns)
        self.absent = self._field(*absent)  # a column that the source leaves out

    def sentence(self, column: Column, subject: str, value: str | bool) -> str:
        wordings = column.denials if value is False else column.wordings
        if subject == self.pronoun:
            opening = [each for each in wordings if each.startswith("{e}")]
            wordings, subject = (opening, subject) if opening else (wordings, subject.lower())
        text = self._draw.choice(wordings).format(e=subject, v=value)
        return text[0].upper() + text[1:] + "."

    def true_value(self, column: Column, row: int) -> str | bool:
        return self._draw.choice(column.values[row]) if column.kind else column.values[row]

    def false_value(self, column: Column, row: int) -> str | bool:
        """Returns a wrong value for a cell, mostly one that the source does hold in another row or column."""
        draw = self._draw
        if not column.kind:
            return not column.values[row]
        beside = [other.values[row] for other in self.columns if other.kind == column.kind]
        fresh = [value_of(column.kind, draw) for _ in range(20)]
        for values in (draw.choice([beside, beside, column.values, []]), draw.choice([column.values, []]), fresh):
            if wrong := [value for value in values if not set(value) & set(column.values[row])]:
                missed = near_miss(draw.choice(column.values[row]), draw)
                return missed if missed and draw.random() < 0.2 else draw.choice(draw.choice(wrong))
        return "unknown"

    def as_table(self, rows: list[list[str]] | None = None) -> str:
        draw = self._draw
        marks = draw.choice([("Yes", "No"), ("yes", "no"), ("true", "false"), ("Y", "N")])
        table = [[self.title, *(column.name for column in self.columns)]]
        table += rows or [
            [name.removeprefix("the "), *(self._cell(column, row, marks) for column in self.columns)]
            for row, name in enumerate(self.names)
        ]
        if draw.random() < 0.2:
            table = [list(column) for column in zip(*table, strict=True)]
        if draw.random() < 0.3:
            return "\n".join("\t".join(row) for row in table)
        return "\n".join(f"| {' | '.join(row)} |" for row in [table[0], ["---"] * len(table[0]), *table[1:]])

    def as_json(self) -> str:
        draw, names = self._draw, [name.removeprefix("the ") for name in self.names]
        records = [
            {column.name.lower().replace(" ", "_"): self.true_value(column, row) for column in self.columns}
            for row in range(len(names))
        ]
        named = [{self.title.lower(): name, **record} for name, record in zip(names, records, strict=True)]
        shapes = [named if len(named) > 1 else named[0], {"results": named}, dict(zip(names, records, strict=True))]
        return json.dumps(draw.choice(shapes), indent=draw.choice([None, 2]))

    def as_sections(self) -> str:
        draw, sections = self._draw, []
        heading, is_list = draw.choice(["## {}", "# {}", "{}", "{}:", "**{}**"]), draw.random() < 0.5
        for row, name in enumerate(self.names):
            listed = (f"- {column.name}: {self._cell(column, row, ('yes', 'no'))}" for column in self.columns)
            told = (self.sentence(column, self.pronoun, self.true_value(column, row)) for column in self.columns)
            body = "\n".join(listed) if is_list else draw.choice(" \n").join(told)
            sections.append(f"{heading.format(name.removeprefix('the '))}\n{body}")
        return "\n\n".join(sections)

    def as_prose(self) -> str:
        draw = self._draw
        paragraphs = (
            " ".join(
                self.sentence(
                    column, self.pronoun if at and draw.random() < 0.8 else name, self.true_value(column, row)
                )
                for at, column in enumerate(draw.sample(self.columns, len(self.columns)))
            )
            for row, name in enumerate(self.names)
        )
        return draw.choice([" ", "\n\n"]).join(paragraphs)

    def _cell(self, column: Column, row: int, marks: tuple[str, str]) -> str:
        value = self.true_value(column, row)
        return value if isinstance(value, str) else marks[not value]

    def _field(self, names: str, kind: str, wordings: str) -> Column:
        values: list[Value] = [value_of(kind, self._draw) for _ in self.names]
        name = self._draw.choice(names.split("|"))
        return Column(name, kind, wordings.split("|"), [], f"What is the {name.lower()} of {{e}}?", values)

    def _flag(self, names: str, yes: str, no: str, question: str) -> Column:
        values = [self._draw.random() < 0.5 for _ in self.names]
        return Column(self._draw.choice(names.split("|")), "", yes.split("|"), no.split("|"), question, values)
