"""Shares the models among visitors in short slices of time, serving first the visitor who has had least.

Each request has a thread, and runs the same search code as any program. Only one thread is running at a time, so that
code needs no locks. A thread stops running when it calls a model. Once no thread is left that could add a call, the
least served visitor's call is made, in one batch with the waiting calls of the same function. A long call is split over
several slices.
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
_RUNNING_SECONDS = 0.02  # how long a thread may keep running without calling a model
# The most seconds that a visitor can be ahead of the others. Without this limit, whoever happened to load a model would
# wait for as long as the loading took.
_MOST_AHEAD = 2.0


@dataclass(eq=False)
class Caller:
    """A request that calls models."""

    visitor: str
    is_stopped: Callable[[], bool]
    is_running: threading.Event = field(default_factory=threading.Event)
    since: float = 0.0  # when it last began to run
    spent: float = 0.0  # seconds that it ran before that, plus its share of each batch's time


@dataclass(eq=False)
class _Call:
    caller: Caller
    work: BatchedFunction[Any, Any] | None  # None if the caller only gives way, and asks to run again
    items: Sequence[Any] = ()
    tokens: Sequence[int] = ()
    results: list[Any] = field(default_factory=list)
    error: BaseException | None = None

    def part(self, most: int) -> slice:
        """Returns the slice of its next items: at least one, and more while they fit in `most` tokens."""
        start = stop = len(self.results)
        while stop < len(self.items) and (stop == start or self.tokens[stop] <= most):
            most, stop = most - self.tokens[stop], stop + 1
        return slice(start, stop)


class Scheduler:
    """Decides which request's thread runs next, and batches the requests' model calls."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._busy = False
        self._waiting: deque[Caller] = deque()
        self._calls: list[_Call] = []
        self._served: dict[str, float] = {}  # seconds of service, for visitors who are ahead of the clock
        self._clock = 0.0  # the least served visitor's seconds of service at the last slice
        self._speeds: WeakKeyDictionary[BatchedFunction[Any, Any], float] = WeakKeyDictionary()  # tokens a second
        # Always the same thread, because torch starts a team of threads for each one that computes.
        self._worker = ThreadPoolExecutor(1, "models")

    @property
    def visitors(self) -> set[str]:
        """Returns the visitors who are waiting to run or waiting for a model."""
        with self._lock:
            return {caller.visitor for caller in (*self._waiting, *(call.caller for call in self._calls))}

    @contextmanager
    def running(self, caller: Caller) -> Iterator[None]:
        """Waits until the caller's thread may run, and lets the next one run when the block ends."""
        self._start_running(caller)
        try:
            yield
        finally:
            self._stop_running(caller)

    @contextmanager
    def aside(self, caller: Caller) -> Iterator[None]:
        """Lets other threads run during a block that only waits, such as a download."""
        self._stop_running(caller)
        try:
            yield
        finally:
            self._start_running(caller)

    def call(
        self, caller: Caller, work: BatchedFunction[Any, Any] | None, items: Sequence[Any], tokens: Sequence[int]
    ) -> list[Any]:
        """Queues a model call, lets other threads run meanwhile, and returns its results.

        `tokens` has the size of each item.
        """
        if caller.is_stopped():
            raise Stopped
        self._stop_running(caller, call := _Call(caller, work, items, tokens))
        self._wait(caller)
        if call.error:
            raise call.error
        return call.results

    def make_way(self, caller: Caller) -> None:
        """Lets other threads run if the caller has run for long enough. Raises `Stopped` if it was stopped."""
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
        """Wakes the next waiting thread, or else starts the next batch.

        Call it with the lock held and no thread running.
        """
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
        """Chooses the items of each waiting call that go into the next batch with `first`.

        The other calls get no more tokens than the first, so a short call never waits for a long pass.
        """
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
            # drops at once, and rises gradually
            self._speeds[work] = min(speed, (speed + self._speeds.get(work, speed)) / 2)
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
    """Runs the parts as one batch, and stores the results in their calls.

    If the batch fails, each part is run alone, so that an error reaches only the visitor who caused it.
    """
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
