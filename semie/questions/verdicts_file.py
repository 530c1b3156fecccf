"""Stores the judge's verdicts for each question, so that a stopped command resumes without judging it again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter, ValidationError

from semie.journal import Journal, Record, foreign_line
from semie.judges.registry import model_name
from semie.outputs import Output
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged
from semie.questions.question import Question
from semie.search.behaviour import behaviour_of
from semie.settings import JUDGE_SETTINGS, Settings
from semie.trace import Verdict


@dataclass(frozen=True)
class Kept:
    """What is stored for one question: the verdicts on its pairs of samples, and its checked sentences."""

    verdicts: tuple[Verdict, ...]
    sentences: tuple[Sentence, ...] = ()


@cache
def _adapter() -> TypeAdapter[Kept]:
    return TypeAdapter(Kept)


class VerdictsFile:
    """A journal of verdicts, keyed by a hash of the question and the judge, so a change to either is judged anew."""

    def __init__(self, output: Output, settings: Settings) -> None:
        chosen = [model_name(settings), *(getattr(settings, name) for name in JUDGE_SETTINGS)]
        versions = behaviour_of([settings])
        self._judge = json.dumps([*chosen, versions["judges"], versions.get(settings.judge)]).encode()
        self._known: dict[str, Kept] = {}

        def read(records: list[Record]) -> list[Record]:
            known = {}
            for line, record in enumerate(records, 1):
                try:
                    known[str(record["fingerprint"])] = _adapter().validate_python(record)
                except ValidationError:
                    raise foreign_line(output.path, line) from None
            self._known = known
            return records

        self._file = Journal(output, "fingerprint", read)

    def known(self, question: Question) -> Kept | None:
        return self._known.get(self._fingerprint(question))

    def add(self, judged: Sequence[Judged]) -> None:
        new = {self._fingerprint(one.question): Kept(one.case.step.verdicts, one.sentences) for one in judged}
        self._file.append(
            [
                {"fingerprint": fingerprint, **_adapter().dump_python(kept, by_alias=True, exclude_none=True)}
                for fingerprint, kept in new.items()
                if kept != Kept(()) and fingerprint not in self._known
            ]
        )

    def _fingerprint(self, question: Question) -> str:
        samples = [(sample.question, sample.prefix, sample.text, sample.log_weight) for sample in question.samples]
        return hashlib.sha256(
            self._judge + json.dumps([samples, question.answer, question.context]).encode()
        ).hexdigest()[:32]
