"""A user's own questions, with or without their accepted answers."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from semie.tables import Row, Schema, read_file, read_table
from semie.tables.row import refuse_footer

_SCHEMA = Schema(
    required=("question",),
    optional=("answer", "id"),
    aliases={"prompt": "question", "problem": "question"}
    | dict.fromkeys(["answers", "gold", "expected", "target"], "answer"),
    plain="question",
    max_megabytes=10,
    max_rows=10_000,
)
_PASTED = re.compile(r"(.*\S)(?:\s*\t\s*|\s+(?:\||=>)\s+)(\S.*)(?<!\?)")


@dataclass(frozen=True)
class QuestionRow:
    question: str
    gold: tuple[str, ...] = ()  # the accepted answers
    id: str = ""  # unique within the file: its `id` column, or the question's position from 0
    line: int = 0


def read_questions(data: bytes, name: str) -> list[QuestionRow]:
    """From a table, or from lines of the form "question" or "question | answer"."""
    rows = [row if "answer" in row.cells else _split(row) for row in read_table(data, name, _SCHEMA)]
    refuse_footer(rows, "question", "id")
    return [
        QuestionRow(row.label("question"), row.labels("answer"), row.identifier("id", str(index)), row.line)
        for index, row in enumerate(rows)
    ]


def read_questions_file(path: str | Path) -> list[QuestionRow]:
    return read_questions(read_file(path, _SCHEMA), str(path))


def _split(row: Row) -> Row:
    parts = _PASTED.fullmatch(row.label("question"))
    return replace(row, cells={**row.cells, "question": parts[1], "answer": parts[2]}) if parts else row
