"""The file that `semie ask` writes: a row for each sample, which says how it was made."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from semie.bench.tasks.question_file import QuestionRow
from semie.debug.sample_columns import SCHEMA
from semie.errors import SemieError
from semie.questions.asking import INSTRUCTION, Asked
from semie.questions.journal import Journal, Record, journal
from semie.settings import CHAT_SETTINGS, Settings

ASKING_SETTINGS = ("max_tokens", "temperature", "dtype", *CHAT_SETTINGS)  # with the seed, those that change an answer


def origin_of(model: str, settings: Settings, instruction: str = INSTRUCTION) -> Record:
    """All that two rows must share to belong in one file."""
    chosen = {name: getattr(settings, name) for name in ASKING_SETTINGS if getattr(settings, name) is not None}
    made = {"samples": settings.budget, **chosen, "instruction": instruction}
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
    """A later run may bring more questions, but not changed ones."""
    rows_each = origin["settings"]["samples"] + 1
    # Before the work, since `semie cluster` would refuse its result.
    least_bytes = rows_each * sum(len(json.dumps([question.question, origin])) for question in questions)
    SCHEMA.check_size("The file that these questions and samples would make", least_bytes, rows_each * len(questions))
    with journal(path, "group") as file:
        missing, whole, line = {question.id: question for question in questions}, 0, 0
        torn = None  # a question with too few rows, which only the last one can be
        for group, lines in itertools.groupby(file.read(), key=lambda pair: pair[0]["group"]):
            records, ends = zip(*lines, strict=True)
            if not isinstance(group, str) or not isinstance(records[0].get("settings"), dict):
                raise file.foreign(line + 1)
            _check_origin(path, records[0], origin)
            _check_question(path, records[0], missing.get(group))
            if torn is not None or len(records) > rows_each:
                raise SemieError(f"{path} has been edited: question {torn or group} has too few or too many rows.")
            if len(records) == rows_each:
                del missing[group]
                whole = ends[-1]
            else:
                torn = group
            line += len(records)
        file.keep(whole)
        yield SamplesFile(list(missing.values()), file, origin)


def _check_origin(path: Path, record: Record, origin: Record) -> None:
    old, new = ({"model": one.get("model"), "seed": one.get("seed")} | one["settings"] for one in (record, origin))
    names = [name for name in old | new if old.get(name) != new.get(name)]
    if changed := ", ".join(f"{name} {old.get(name)!r:.60} (now {new.get(name)!r:.60})" for name in names):
        raise SemieError(f"{path} holds samples with other settings: {changed}. Choose another file.")


def _check_question(path: Path, record: Record, question: QuestionRow | None) -> None:
    stored = record.get("question"), record.get("gold") or []
    if question is None or stored != (question.question, list(question.gold)):
        raise SemieError(
            f"{path} holds a question that has since been changed, moved or removed: "
            f"{record.get('question')!r:.60}. Choose another file."
        )
