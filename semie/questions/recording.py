"""Loads and saves the question sets that ship with the package, already answered and judged, so they need no model."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from semie.answers.grader import Grade
from semie.explain.case import Case
from semie.journal import Record
from semie.outputs import write_whole
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged
from semie.questions.question import questions_of
from semie.settings import Settings
from semie.tables import TableFile
from semie.tables.samples import load_samples
from semie.trace import Step

FOLDER = Path(str(files("semie.assets"))) / "questions"
SETS = {"recorded": FOLDER, "paragraphs": FOLDER / "paragraphs"}
QUESTIONS, SAMPLES, JUDGED = "questions.jsonl", "samples.jsonl", "judged.json.gz"  # the files in each set's folder


@dataclass(frozen=True)
class RecordedSet:
    origin: Record  # model, seed and settings, as `origin_of` gives them
    judged: tuple[Judged, ...]


@dataclass(frozen=True)
class _Stored:
    settings: Settings
    steps: tuple[Step, ...]  # one for each question of SAMPLES
    grades: tuple[Grade | None, ...]
    sentences: tuple[tuple[Sentence, ...], ...]


@cache
def load_recording(name: str = "recorded") -> RecordedSet:
    data = (SETS[name] / SAMPLES).read_bytes()
    stored = TypeAdapter(_Stored).validate_json(gzip.decompress((SETS[name] / JUDGED).read_bytes()))
    questions = questions_of(load_samples(TableFile(SAMPLES, data)).rows)
    judged = (
        Judged(replace(question, grade=grade), Case(step, question.distinct, stored.settings, "samples"), sentences)
        for question, grade, step, sentences in zip(
            questions, stored.grades, stored.steps, stored.sentences, strict=True
        )
    )
    first = json.loads(data.partition(b"\n")[0])
    return RecordedSet({key: first[key] for key in ("model", "seed", "settings")}, tuple(judged))


def save_recording(name: str, judged: Sequence[Judged]) -> None:
    steps, grades = tuple(one.case.step for one in judged), tuple(one.question.grade for one in judged)
    stored = _Stored(judged[0].case.settings, steps, grades, tuple(one.sentences for one in judged))
    write_whole(SETS[name] / JUDGED, gzip.compress(TypeAdapter(_Stored).dump_json(stored, by_alias=True), mtime=0))
