"""Puts all visitors' work on the models into shared slices, the least served first.

Each request has a thread, and runs the same search code as any program. Only one thread is running at a time, so
that code needs no locks. A thread stops running when it calls a model. Once no thread is left that could add a
call, the least served visitor's call is made, together with the waiting calls of the same kind. A long one is cut.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from semie.sharing import BatchedFunction, Stopped

SLICE_SECONDS = 0.3

_LEAST_SLICE = 32  # tokens; smaller passes spend most of their time on fetching the weights
_LEAST_SHARE = 8  # tokens that a long call may add to the pass of a short one
_RUNNING_SECONDS = 0.02  # that a thread may keep running without calling a model
_MOST_AHEAD = 2.0  # seconds; whoever happened to load a model is not sent to the back for as long as that took


@dataclass(eq=False)
class Caller:
    """A request that calls models."""

    visitor: str
    is_stopped: Callable[[], bool]
    is_running: threading.Event = field(default_factory=threading.Event)
    since: float = 0.0  # when it last began to run
    spent: float = 0.0  # seconds that it ran before that, and its shares of slices


@dataclass(eq=False)
class _Call:
    caller: Caller
    work: BatchedFunction[Any, Any] | None  # without any, it only asks to run again
    items: Sequence[Any] = ()
    tokens: Sequence[int] = ()
    results: list[Any] = field(default_factory=list)
    error: BaseException | None = None

    def part(self, most: int) -> slice:
        """Its next items: at least one, and up to `most` tokens."""
        start = stop = len(self.results)
        while stop < len(self.items) and (stop == start or self.tokens[stop] <= most):
            most, stop = most - self.tokens[stop], stop + 1
        return slice(start, stop)


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._busy = False
        self._waiting: deque[Caller] = deque()
        self._calls: list[_Call] = []
        self._served: dict[str, float] = {}  # in seconds, for the visitors who are ahead of the clock
        self._clock = 0.0  # how far the least served one was at the last slice
        self._speeds: WeakKeyDictionary[BatchedFunction[Any, Any], float] = WeakKeyDictionary()  # tokens a second
        # Always the same thread, because torch starts a team of threads for each one that computes.
        self._worker = ThreadPoolExecutor(1, "models")

    @property
    def visitors(self) -> set[str]:
        """Those who wait to run or for a model."""
        with self._lock:
            return {caller.visitor for caller in (*self._waiting, *(call.caller for call in self._calls))}

    @contextmanager
    def running(self, caller: Caller) -> Iterator[None]:
        self._start_running(caller)
        try:
            yield
        finally:
            self._stop_running(caller)

    @contextmanager
    def aside(self, caller: Caller) -> Iterator[None]:
        self._stop_running(caller)
        try:
            yield
        finally:
            self._start_running(caller)

    def call(
        self, caller: Caller, work: BatchedFunction[Any, Any] | None, items: Sequence[Any], tokens: Sequence[int]
    ) -> list[Any]:
        if caller.is_stopped():
            raise Stopped
        self._stop_running(caller, call := _Call(caller, work, items, tokens))
        self._wait(caller)
        if call.error:
            raise call.error
        return call.results

    def make_way(self, caller: Caller) -> None:
        if caller.is_stopped() or time.perf_counter() > caller.since + _RUNNING_SECONDS:
            self.call(caller, None, (), ())

    def _start_running(self, caller: Caller) -> None:
        with self._lock:
            self._waiting.append(caller)
            if not self._busy:
                self._run_next()
        self._wait(caller)

    def _wait(self, caller: Caller) -> None:
        caller.is_running.wait()
        caller.since = time.perf_counter()

    def _stop_running(self, caller: Caller, call: _Call | None = None) -> None:
        caller.is_running.clear()
        with self._lock:
            self._charge(caller, time.perf_counter() - caller.since)
            self._calls += [call] if call else []
            self._run_next()

    def _run_next(self) -> None:
        """With the lock, when no thread is running."""
        # A stopped call that needs only one more slice gets it, since breaking off a pass costs the whole cache.
        for call in [call for call in self._calls if call.caller.is_stopped() and not self._is_nearly_done(call)]:
            call.error = Stopped()
            self._answer(call)
        if not self._waiting and self._calls:
            self._calls.sort(key=lambda call: self._served.get(call.caller.visitor, 0.0))
            first = self._calls[0]
            self._clock = max(self._clock, self._served.get(first.caller.visitor, 0.0))
            self._served = {visitor: served for visitor, served in self._served.items() if served > self._clock}
            if first.work:
                try:
                    self._worker.submit(self._run, first.work, self._slice(first))
                except RuntimeError:  # Python is exiting, and would wait for this call's thread
                    first.error = Stopped()
                else:
                    self._busy = True
                    return
            self._answer(first)
        self._busy = bool(self._waiting)
        if self._waiting:
            self._waiting.popleft().is_running.set()

    def _slice(self, first: _Call) -> dict[_Call, slice]:
        """The others get as much as the first, so a short call is never made to wait for a long pass."""
        alike, room = [call for call in self._calls if call.work is first.work], self._room(first)
        share = max(_LEAST_SHARE, sum(first.tokens[first.part(room // len(alike))]))
        parts = {}
        for call in alike:
            part = call.part(min(share, room))
            if call is first or sum(call.tokens[part]) <= room:
                parts[call], room = part, room - sum(call.tokens[part])
        return parts

    def _room(self, call: _Call) -> int:
        return max(_LEAST_SLICE, int(SLICE_SECONDS * self._speeds.get(call.work, 0.0))) if call.work else 0

    def _is_nearly_done(self, call: _Call) -> bool:
        return 0 < sum(call.tokens[len(call.results) :]) <= self._room(call)

    def _run(self, work: BatchedFunction[Any, Any], parts: dict[_Call, slice]) -> None:
        started = time.perf_counter()
        _compute(work, parts)
        seconds, tokens = time.perf_counter() - started, {call: sum(call.tokens[part]) for call, part in parts.items()}
        with self._lock:
            speed = (total := sum(tokens.values())) / max(seconds, 1e-6)
            self._speeds[work] = min(speed, (speed + self._speeds.get(work, speed)) / 2)  # quick to slow down
            for call, own in tokens.items():
                self._charge(call.caller, seconds * own / total)
                if call.error or len(call.results) == len(call.items):
                    self._answer(call)
            self._run_next()

    def _answer(self, call: _Call) -> None:
        self._calls.remove(call)
        self._waiting.append(call.caller)

    def _charge(self, caller: Caller, seconds: float) -> None:
        caller.spent += seconds
        served = self._served.get(caller.visitor, self._clock) + seconds
        self._served[caller.visitor] = min(served, self._clock + _MOST_AHEAD)


def _compute(work: BatchedFunction[Any, Any], parts: dict[_Call, slice]) -> None:
    """If they fail together, each is tried alone, so that an error reaches only the visitor who caused it."""
    try:
        results = iter(work.function([item for call, part in parts.items() for item in call.items[part]]))
    except BaseException as error:
        if len(parts) == 1:
            next(iter(parts)).error = error
            return
    else:
        for call, part in parts.items():
            call.results += [next(results) for _ in call.items[part]]
        return
    for call, part in parts.items():
        _compute(work, {call: part})
