"""Keeps visitors' unfinished searches and their caches from one request to the next."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from semie.app.server.request import PageRequest
from semie.engine.base import Engine
from semie.sharing import Stopped


class _Work(Protocol):
    @property
    def finished(self) -> bool: ...


Work = TypeVar("Work", bound=_Work)
_Job = tuple[str, str]  # (the visitor's key, the job's id)

_IDLE_SECONDS = 300
_PAUSED_EACH = 4


@dataclass(frozen=True)
class _Paused:
    work: Any
    engine: Engine
    since: float


class Searches:
    """The searches that are running now, and those that are paused between two requests."""

    def __init__(self) -> None:
        self._paused: dict[_Job, _Paused] = {}  # the oldest first
        self._going: dict[_Job, Engine] = {}

    def __len__(self) -> int:
        return len(self._paused) + len(self._going)

    def are_running_on(self, engine: Engine) -> bool:
        """Returns whether a search is running on this engine now."""
        return any(each is engine for each in self._going.values())

    @contextmanager
    def resumed(
        self,
        request: PageRequest,
        name: str,
        engine: Engine,
        start: Callable[[Engine], Work],
        usable: Callable[[Work], bool],
    ) -> Iterator[Work]:
        """Yields the job's paused search if it is still `usable`, or else a new one from `start`.

        An unfinished search is paused again afterwards, unless it failed or the browser hung up.
        """
        job = (request.visitor.key, name)
        request.wait_until(lambda: job not in self._going)  # a request from before a reload may still have it
        self._going[job] = engine
        work: Work | None = getattr(self._paused.pop(job, None), "work", None)
        try:
            yield (work := work if work and usable(work) else start(engine))
        except Exception as error:
            work = work if isinstance(error, Stopped) else None
            raise
        finally:
            del self._going[job]
            if work and not work.finished and not request.hung_up.is_set():
                self._paused[job] = _Paused(work, engine, time.monotonic())
            self.free()

    def free(self, visitor: str | None = None, engine: Engine | None = None) -> None:
        """Drops the paused searches of this visitor or on this engine, and anyone's that are too old or too many.

        It can be called outside a turn.
        """
        newer = Counter[str]()
        for job, paused in reversed(self._paused.copy().items()):
            newer[job[0]] += 1
            is_old = newer[job[0]] > _PAUSED_EACH or time.monotonic() - paused.since > _IDLE_SECONDS
            if is_old or job[0] == visitor or paused.engine is engine:
                self._paused.pop(job, None)
