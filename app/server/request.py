"""Connects the search code in a running action to the server's scheduler and memory budget."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from semie.app.server.memory_budget import CacheUser, MemoryBudget
from semie.app.server.scheduler import Caller, Scheduler
from semie.app.server.visitors import Visitor
from semie.sharing import BatchedFunction, Disposable, Item, Result, Sharing, Stopped, sharing

_RETRY_SECONDS = 0.05


class PageRequest(Sharing):
    """The `Sharing` of one request. It sends model calls to the scheduler, and claims cache memory from the budget."""

    def __init__(
        self, scheduler: Scheduler, memory: MemoryBudget, visitor: Visitor, ticket: str, hung_up: threading.Event
    ) -> None:
        """`ticket` is the name by which the browser can stop the request.

        `hung_up` is set when its connection closes.
        """
        self.visitor, self.hung_up = visitor, hung_up
        self._scheduler, self._memory = scheduler, memory
        self._caller = Caller(visitor.key, lambda: hung_up.is_set() or ticket in visitor.stopped)
        self._cache_user = CacheUser(visitor.key)
        self._has_turn = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._has_turn:
            yield
            return
        with self._scheduler.running(self._caller):
            self._has_turn = True
            try:
                yield
            finally:
                self._has_turn = False
                self._memory.release(self._cache_user)

    @contextmanager
    def long_turn(self) -> Iterator[None]:
        """Takes a turn for long Python work, after waiting until this visitor is the one who has had least time."""
        with self.turn():
            self._scheduler.call(self._caller, None, (), ())
            yield

    def run(
        self, work: BatchedFunction[Item, Result], items: Sequence[Item], tokens: Sequence[int]
    ) -> Sequence[Result]:
        assert self._has_turn, "a model is used only during a turn"
        return self._scheduler.call(self._caller, work, items, tokens)

    def clock(self) -> float:
        return self._caller.spent + time.perf_counter() - self._caller.since

    def make_way(self) -> None:
        if self._has_turn:
            self._scheduler.make_way(self._caller)

    @contextmanager
    def aside(self) -> Iterator[None]:
        assert self._has_turn, "only a turn can be set aside"
        with self._scheduler.aside(self._caller):
            started = time.perf_counter()
            yield
            self._caller.spent += time.perf_counter() - started

    def claim(self, cache: Disposable, size: int) -> None:
        self.wait_until(lambda: self._memory.admit(cache, size, self._cache_user))

    def wait_until(self, is_met: Callable[[], bool]) -> None:
        while not is_met():
            if self._caller.is_stopped():
                raise Stopped
            with self._scheduler.aside(self._caller):
                time.sleep(_RETRY_SECONDS)


def this_request() -> PageRequest:
    """Returns the request of the action that is running on this thread."""
    request = sharing()
    assert isinstance(request, PageRequest), "only an action has a request"
    return request
