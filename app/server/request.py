"""One action under way, as the search code meets it: its seat with the scheduler, and its hold on memory."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from semie.app.server.holdings import Holdings, Lease
from semie.app.server.scheduler import Scheduler, Seat
from semie.app.server.visitors import Visitor
from semie.sharing import Disposable, Divisible, Item, Result, Sharing, Stopped, sharing

_RETRY_SECONDS = 0.05


class Request(Sharing):
    def __init__(
        self, scheduler: Scheduler, holdings: Holdings, visitor: Visitor, ticket: str, hung_up: threading.Event
    ) -> None:
        """`ticket` is the browser's name for it, and `hung_up` is set when the browser has closed its connection."""
        self.visitor, self.hung_up = visitor, hung_up
        self._scheduler, self._holdings = scheduler, holdings
        self._seat = Seat(visitor.key, lambda: hung_up.is_set() or ticket in visitor.stopped)
        self._lease = Lease(visitor.key)
        self._has_turn = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._has_turn:
            yield
            return
        with self._scheduler.floor(self._seat):
            self._has_turn = True
            try:
                yield
            finally:
                self._has_turn = False
                self._holdings.release(self._lease)

    @contextmanager
    def long_turn(self) -> Iterator[None]:
        """It begins only once this visitor is the least served."""
        with self.turn():
            self._scheduler.call(self._seat, None, (), ())
            yield

    def run(self, work: Divisible[Item, Result], items: Sequence[Item], tokens: Sequence[int]) -> Sequence[Result]:
        assert self._has_turn, "a model is used only during a turn"
        return self._scheduler.call(self._seat, work, items, tokens)

    def clock(self) -> float:
        return self._seat.spent + time.perf_counter() - self._seat.since

    def make_way(self) -> None:
        if self._has_turn:
            self._scheduler.make_way(self._seat)

    @contextmanager
    def aside(self) -> Iterator[None]:
        assert self._has_turn, "only a turn can be set aside"
        with self._scheduler.aside(self._seat):
            started = time.perf_counter()
            yield
            self._seat.spent += time.perf_counter() - started

    def claim(self, cache: Disposable, size: int) -> None:
        self.wait_until(lambda: self._holdings.admit(cache, size, self._lease))

    def wait_until(self, is_met: Callable[[], bool]) -> None:
        while not is_met():
            if self._seat.is_stopped():
                raise Stopped
            with self._scheduler.aside(self._seat):
                time.sleep(_RETRY_SECONDS)


def this_request() -> Request:
    request = sharing()
    assert isinstance(request, Request), "only an action has a request"
    return request
