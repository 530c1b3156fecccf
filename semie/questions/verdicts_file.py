"""What the judge said of each question, kept so that a stopped command does not ask it again."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from semie.journal import Journal, journal
from semie.judges.registry import model_name
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged
from semie.questions.question import Question
from semie.search.behaviour import behaviour_of
from semie.settings import JUDGE_SETTINGS, Settings
from semie.trace import Verdict


@dataclass(frozen=True)
class Kept:
    verdicts: tuple[Verdict, ...]
    sentences: tuple[Sentence, ...] = ()


@cache
def _adapter() -> TypeAdapter[Kept]:
    return TypeAdapter(Kept)


class VerdictsFile:
    """A question is known by its samples and its judge, so verdicts on other ones are never used."""

    def __init__(self, file: Journal, settings: Settings) -> None:
        self._file = file
        chosen = [model_name(settings), *(getattr(settings, name) for name in JUDGE_SETTINGS)]
        versions = behaviour_of([settings])
        self._judge = json.dumps([*chosen, versions["judges"], versions.get(settings.judge)]).encode()
        self._known: dict[str, Kept] = {}
        for line, record in enumerate(file.records, 1):
            try:
                self._known[str(record["fingerprint"])] = _adapter().validate_python(record)
            except ValidationError:
                raise file.foreign(line) from None

    def known(self, question: Question) -> Kept | None:
        return self._known.get(self._fingerprint(question))

    def add(self, judged: Sequence[Judged]) -> None:
        new = {self._fingerprint(one.question): Kept(one.case.step.verdicts, one.sentences) for one in judged}
        self._file.append(
            [
                {"fingerprint": fingerprint, **_adapter().dump_python(kept, exclude_none=True)}
                for fingerprint, kept in new.items()
                if kept != Kept(()) and fingerprint not in self._known
            ]
        )

    def _fingerprint(self, question: Question) -> str:
        samples = [(sample.question, sample.prefix, sample.text, sample.log_weight) for sample in question.samples]
        return hashlib.sha256(
            self._judge + json.dumps([samples, question.answer, question.context]).encode()
        ).hexdigest()[:32]


@contextmanager
def keeping_verdicts(path: Path, settings: Settings) -> Iterator[VerdictsFile]:
    with journal(path, "fingerprint") as file:
        yield VerdictsFile(file, settings)
