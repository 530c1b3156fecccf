"""The file that `semie ask` writes: a row for each sample, which says how it was made."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from semie.errors import SemieError
from semie.journal import Journal, Record, check_same_settings, journal
from semie.questions.asking import INSTRUCTION, Asked, samples_in
from semie.settings import CHAT_SETTINGS, Settings
from semie.tables.questions import QuestionRow
from semie.tables.sample_columns import SCHEMA

ASKING_SETTINGS = ("max_tokens", "temperature", "dtype", *CHAT_SETTINGS)  # with the seed, those that change an answer


def origin_of(model: str, settings: Settings, instruction: str = INSTRUCTION) -> Record:
    """All that two rows must share to belong in one file."""
    chosen = {name: getattr(settings, name) for name in ASKING_SETTINGS if getattr(settings, name) is not None}
    made = {"samples": samples_in(settings), **chosen, "instruction": instruction}
    return {"model": model, "seed": settings.seed, "settings": made}


def records_of(asked: Asked, origin: Record) -> list[Record]:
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
    missing: list[QuestionRow]  # when it was opened
    _journal: Journal
    _origin: Record

    def add(self, asked: Asked) -> None:
        self._journal.append(records_of(asked, self._origin))


@contextmanager
def writing_samples(path: Path, origin: Record, questions: Sequence[QuestionRow]) -> Iterator[SamplesFile]:
    """A later run may bring more questions, in any order, but not changed ones."""
    rows_each = origin["settings"]["samples"] + 1
    # Before the work, since `semie cluster` would refuse its result.
    least_bytes = rows_each * sum(len(json.dumps([question.question, origin])) for question in questions)
    SCHEMA.check_size("The file that these questions and samples would make", least_bytes, rows_each * len(questions))
    with journal(path, "group") as file:
        # Known by what they ask, since a question's id is its place in the file unless it has one of its own.
        missing: dict[str, list[QuestionRow]] = {}
        for question in questions:
            missing.setdefault(_key(question.question, question.gold, question.context), []).append(question)
        kept: list[Record] = []
        torn = None  # a question with too few rows, which only the last one can be
        for group, lines in itertools.groupby(file.records, key=lambda record: record["group"]):
            first, *_ = records = list(lines)
            if not isinstance(group, str) or not isinstance(first.get("settings"), dict):
                raise file.foreign(len(kept) + 1)
            check_same_settings(path, _flat(first), _flat(origin))
            asked = _key(first.get("question"), first.get("gold") or [], first.get("context", ""))
            if not (same := missing.get(asked)):
                raise SemieError(
                    f"{path} holds a question that has since been changed or removed: "
                    f"{first.get('question')!r:.60}. Choose another file."
                )
            if torn is not None or len(records) > rows_each:
                raise SemieError(f"{path} has been edited: question {torn or group} has too few or too many rows.")
            if len(records) == rows_each:
                same.remove(question := next((each for each in same if each.id == group), same[0]))
                kept += [record | {"group": question.id} for record in records]
            else:
                torn = group
        if kept != file.records:
            file.replace(kept)
        left = {question.id for same in missing.values() for question in same}
        yield SamplesFile([question for question in questions if question.id in left], file, origin)


def _key(question: object, gold: object, context: object) -> str:
    """The spaces between a source's passages do not make it another source."""
    return json.dumps([question, gold, str(context).split()])


def _flat(origin: Record) -> Record:
    return {"model": origin.get("model"), "seed": origin.get("seed"), **origin["settings"]}
