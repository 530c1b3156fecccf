"""The one set of models that all visitors share, a turn at a time."""

import gc
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from semie.app.server.host import Host
from semie.engine.base import Engine
from semie.engine.catalogue import default_model
from semie.engine.hub import Download
from semie.errors import SemieError
from semie.judges.base import Judge, Pair, Sample
from semie.judges.entailment import Scorer
from semie.models import Models
from semie.settings import Settings
from semie.trace import Verdict


class _Work(Protocol):
    @property
    def finished(self) -> bool: ...


Work = TypeVar("Work", bound=_Work)

TURN_SECONDS = 0.3  # for work that has many runs in one batch
_MAX_CACHES = 24
_IDLE_SECONDS = 300


@dataclass(frozen=True)
class _JudgeByTurns:
    judge: Judge
    turn: Callable[[], AbstractContextManager[Models]]

    def reading(self, sample: Sample) -> str | None:
        return self.judge.reading(sample)

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        with self.turn():
            return self.judge.verdicts(samples, pairs)


class SharedModels:
    def __init__(self, host: Host) -> None:
        self.host = host
        trusted = host.model if host.trust_remote_code else None
        self._models = Models(self._note_download, trusted, self._note_loading, host.server)
        self._queue: deque[object] = deque()
        self._turn_changed = threading.Condition()
        self._working: OrderedDict[tuple[str, str], tuple[float, Any]] = OrderedDict()
        self._working_lock = threading.Lock()
        self._engine_name = ""
        self._asked_dtype: str | None = None  # with which the engine was loaded
        self._dtype: str | None = None  # that it has
        self._activity = ""
        self._progress: float | None = None

    def status(self) -> dict[str, Any]:
        """Answers at once, whoever has the turn."""
        waiting = max(0, len(self._queue) - 1)
        return {"model": self._engine_name, "activity": self._activity, "progress": self._progress, "waiting": waiting}

    @contextmanager
    def turn(self) -> Iterator[Models]:
        """First come, first served. A turn is one step, so no run can starve another."""
        ticket = object()
        with self._turn_changed:
            self._queue.append(ticket)
            self._turn_changed.wait_for(lambda: self._queue[0] is ticket)
        try:
            yield self._models
        finally:
            self._activity, self._progress = "", None
            with self._turn_changed:
                self._queue.popleft()
                self._turn_changed.notify_all()

    def engine(self, name: str, dtype: str | None = None) -> Engine:
        """During a turn. An empty name means the host's choice, and no dtype the one that suits the device."""
        if not self._engine_name and not self.host.server:
            self._note_loading("PyTorch")
        name = name.strip() or self.host.model or default_model()
        name = self.check_offered(name)
        if name != self._engine_name or not (dtype == self._dtype if dtype else self._asked_dtype is None):
            # A name that is wrong must not cost everyone the loaded model.
            self._models.fetch(name)
            self._engine_name, self._asked_dtype = "", dtype
            self.free()
            gc.collect()
        engine = self._models.engine(name, self._asked_dtype)
        self._engine_name, self._dtype = name, engine.dtype
        return engine

    def check_offered(self, name: str) -> str:
        """Returns the name that runs record."""
        if self.host.public and name not in self.host.listed_models and name != (self.host.model or default_model()):
            raise SemieError(f"This server does not offer the model {name:.100}.")
        return self._models.name_of(name)

    def judge(self, settings: Settings, scorer: Scorer | None = None) -> Judge:
        """During a turn, unless the judge needs no model."""
        self.host.check_judge(settings)
        if settings.judge == "llm" and not settings.judge_model:
            settings = replace(settings, judge_model=self.host.model)  # no model that the host did not choose
        return self._models.judge(settings, scorer)

    def judge_by_turns(self, settings: Settings) -> Judge:
        """Outside a turn, for long jobs. It takes one for each batch of pairs."""
        with self.turn():
            return _JudgeByTurns(self.judge(settings), self.turn)

    @contextmanager
    def working_on(
        self,
        visitor: str,
        job: str,
        model: str,
        start: Callable[[Engine], Work],
        usable: Callable[[Work], bool] = lambda work: True,
        dtype: str | None = None,
    ) -> Iterator[Work]:
        """A turn with a search and its cache. They may be dropped between turns; `start` then rebuilds them."""
        with self.turn():
            engine = self.engine(model, dtype)
            with self._working_lock:
                _, work = self._working.pop((visitor, job), (0.0, None))
            work = work if work and usable(work) else start(engine)
            yield work
            if not work.finished:
                with self._working_lock:
                    self._working[visitor, job] = (time.monotonic(), work)
            self.free_idle()

    def free(self, visitor: str | None = None) -> None:
        with self._working_lock:
            for key in [key for key in self._working if visitor in (None, key[0])]:
                del self._working[key]

    def free_idle(self) -> None:
        with self._working_lock:
            for key, (used, _) in list(self._working.items()):
                if len(self._working) > _MAX_CACHES or time.monotonic() - used > _IDLE_SECONDS:
                    del self._working[key]

    def _note_download(self, download: Download) -> None:
        if download.done < download.total:
            self._activity, self._progress = str(download), download.done / download.total
        else:
            self._note_loading(download.model)

    def _note_loading(self, name: str) -> None:
        self._activity, self._progress = f"Loading {name}", None
