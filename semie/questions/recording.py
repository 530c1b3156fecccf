"""The package's own questions, answered by a real model and judged, so that they open with no model."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from semie.answers.grader import Grade
from semie.decision.case import Case
from semie.files import write_whole
from semie.journal import Record
from semie.questions.judged import Judged
from semie.questions.question import questions_of
from semie.settings import Settings
from semie.tables import TableFile
from semie.tables.samples import load_samples
from semie.trace import Step

FOLDER = Path(str(files("semie.assets"))) / "questions"
QUESTIONS, SAMPLES, JUDGED = FOLDER / "questions.jsonl", FOLDER / "samples.jsonl", FOLDER / "judged.json.gz"


@dataclass(frozen=True)
class Recording:
    origin: Record  # model, seed and settings, as `origin_of` gives them
    judged: tuple[Judged, ...]


@dataclass(frozen=True)
class _Stored:
    settings: Settings
    steps: tuple[Step, ...]  # one for each question of SAMPLES
    grades: tuple[Grade | None, ...]


@cache
def load_recording() -> Recording:
    data = SAMPLES.read_bytes()
    stored = TypeAdapter(_Stored).validate_json(gzip.decompress(JUDGED.read_bytes()))
    questions = zip(questions_of(load_samples(TableFile(SAMPLES.name, data)).rows), stored.grades, strict=True)
    pairs = zip((replace(question, grade=grade) for question, grade in questions), stored.steps, strict=True)
    first = json.loads(data.partition(b"\n")[0])
    return Recording(
        {name: first[name] for name in ("model", "seed", "settings")},
        tuple(Judged(question, Case(step, question.distinct, stored.settings, "samples")) for question, step in pairs),
    )


def save_recording(judged: Sequence[Judged]) -> None:
    steps, grades = tuple(one.case.step for one in judged), tuple(one.question.grade for one in judged)
    stored = _Stored(judged[0].case.settings, steps, grades)
    write_whole(JUDGED, gzip.compress(TypeAdapter(_Stored).dump_json(stored), mtime=0))
