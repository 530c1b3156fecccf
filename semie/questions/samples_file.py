"""Writes and resumes the file of `semie ask`, which has one row for each sample, with the settings that made it."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from semie.errors import SemieError
from semie.journal import Journal, Record, foreign_line
from semie.outputs import Output, check_same_settings
from semie.questions.asking import INSTRUCTION, AnswerRows, samples_in
from semie.settings import CHAT_SETTINGS, Settings
from semie.tables.questions import QuestionRow
from semie.tables.sample_columns import SCHEMA

# The settings that change an answer, apart from the seed.
ASKING_SETTINGS = ("max_tokens", "temperature", "dtype", *CHAT_SETTINGS)


def origin_of(model: str, settings: Settings, instruction: str = INSTRUCTION) -> Record:
    """Returns the model, seed and settings that are stored in each row. All rows of one file must agree on them."""
    chosen = {name: getattr(settings, name) for name in ASKING_SETTINGS if getattr(settings, name) is not None}
    made = {"samples": samples_in(settings), **chosen, "instruction": instruction}
    return {"model": model, "seed": settings.seed, "settings": made}


def records_of(asked: AnswerRows, origin: Record) -> list[Record]:
    return [
        {
            "group": row.group,
            "question": row.question,
            "text": row.text,
            "logprob": row.logprob,
            "tokens": row.tokens,
            "cut": row.cut,
            "is_answer": row.is_answer,
            "gold": list(row.gold) or None,
        }
        | ({"context": row.context} if row.context else {})
        | origin
        for row in asked
    ]


@dataclass(frozen=True)
class SamplesFile:
    """A samples file that is open for appending. Get one from `open_samples`."""

    missing: list[QuestionRow]  # the questions that had no rows when the file was opened
    _journal: Journal
    _origin: Record

    def add(self, asked: AnswerRows) -> None:
        self._journal.append(records_of(asked, self._origin))


def open_samples(output: Output, origin: Record, questions: Sequence[QuestionRow]) -> SamplesFile:
    """Opens a samples file to start or resume it. A later run may add or reorder questions, but not change them."""
    rows_each = origin["settings"]["samples"] + 1
    # Check the size before generating anything, since `semie cluster` would refuse a file that is too large.
    least_bytes = rows_each * sum(len(json.dumps([question.question, origin])) for question in questions)
    SCHEMA.check_size("The file that these questions and samples would make", least_bytes, rows_each * len(questions))
    file = Journal(output, "group", lambda records: _answered(output.path, records, origin, questions))
    done = {record["group"] for record in file.records}
    return SamplesFile([question for question in questions if question.id not in done], file, origin)


def _answered(path: Path, stored: list[Record], origin: Record, questions: Sequence[QuestionRow]) -> list[Record]:
    """Returns the stored rows of the questions that have all their samples, relabelled with the questions' current ids.

    Raises a SemieError if the file was made with other settings or questions, or has been edited.
    """
    rows_each = origin["settings"]["samples"] + 1
    # Match questions by content, because a default id is only a position in the file, and that may have changed.
    missing: dict[str, list[QuestionRow]] = {}
    for question in questions:
        missing.setdefault(_key(question.question, question.gold, question.context), []).append(question)
    kept: list[Record] = []
    torn = None  # a question with too few rows, which an interrupted write can leave only at the end
    for group, lines in itertools.groupby(stored, key=lambda record: record["group"]):
        first, *_ = records = list(lines)
        if not isinstance(group, str) or not isinstance(first.get("settings"), dict):
            raise foreign_line(path, len(kept) + 1)
        check_same_settings(path, _flat(first), _flat(origin))
        asked = _key(first.get("question"), first.get("gold") or [], first.get("context", ""))
        if not (same := missing.get(asked)):
            raise SemieError(
                f"{path} holds a question that has since been changed or removed: {first.get('question')!r:.60}."
            )
        if torn is not None or len(records) > rows_each:
            raise SemieError(f"{path} has been edited: question {torn or group} has too few or too many rows.")
        if len(records) == rows_each:
            same.remove(question := next((each for each in same if each.id == group), same[0]))
            kept += [record | {"group": question.id} for record in records]
        else:
            torn = group
    return kept


def _key(question: object, gold: object, context: object) -> str:
    """Returns a key that identifies a question by its content, ignoring differences in the source's whitespace."""
    return json.dumps([question, gold, str(context).split()])


def _flat(origin: Record) -> Record:
    return {"model": origin.get("model"), "seed": origin.get("seed"), **origin["settings"]}
