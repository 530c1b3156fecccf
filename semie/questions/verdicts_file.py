"""What the judge said of each question, kept so that a stopped command does not ask it again."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from semie.files import read_bytes
from semie.judges.fitted import weights_for
from semie.judges.registry import is_fitted, model_name
from semie.questions.journal import Journal, journal
from semie.questions.judged import Judged
from semie.questions.question import Question
from semie.settings import JUDGE_SETTINGS, Settings, is_plugin, plugin_file
from semie.trace import Verdict


@cache
def _adapter() -> TypeAdapter[tuple[Verdict, ...]]:
    return TypeAdapter(tuple[Verdict, ...])


class VerdictsFile:
    """A question is known by its samples and its judge, so verdicts on other ones are never used."""

    def __init__(self, file: Journal, settings: Settings) -> None:
        self._file = file
        # An edited file is another judge under the same name.
        code = read_bytes(Path(plugin_file(settings.judge)), 2**24) if is_plugin(settings.judge) else b""
        chosen = [model_name(settings), *(getattr(settings, name) for name in JUDGE_SETTINGS)]
        chosen += [weights_for(settings).text] if is_fitted(settings) else []
        self._judge = code + json.dumps(chosen).encode()
        self._known: dict[str, tuple[Verdict, ...]] = {}
        whole = 0
        for line, (record, end) in enumerate(file.read(), 1):
            try:
                self._known[str(record["fingerprint"])] = _adapter().validate_python(record.get("verdicts"))
            except ValidationError:
                raise file.foreign(line) from None
            whole = end
        file.keep(whole)

    def known(self, question: Question) -> tuple[Verdict, ...]:
        return self._known.get(self._fingerprint(question), ())

    def add(self, judged: Sequence[Judged]) -> None:
        new = {self._fingerprint(one.question): one.case.step.verdicts for one in judged}
        self._file.append(
            [
                {"fingerprint": fingerprint, "verdicts": _adapter().dump_python(verdicts, exclude_none=True)}
                for fingerprint, verdicts in new.items()
                if verdicts and fingerprint not in self._known
            ]
        )

    def _fingerprint(self, question: Question) -> str:
        samples = [(sample.question, sample.prefix, sample.text, sample.log_weight) for sample in question.distinct]
        return hashlib.sha256(self._judge + json.dumps(samples).encode()).hexdigest()[:32]


@contextmanager
def keeping_verdicts(path: Path, settings: Settings) -> Iterator[VerdictsFile]:
    with journal(path, "fingerprint") as file:
        yield VerdictsFile(file, settings)
