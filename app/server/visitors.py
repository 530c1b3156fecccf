"""What the server holds for each browser: traces and files, never a model or a cache.

The browser keeps its own copy of the visitor's work. So all of this may be forgotten, and is sent again when needed.
"""

import secrets
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from semie.app.server.sizes import GrowingSize, size_of
from semie.errors import SemieError
from semie.search.afterwards import Afterwards
from semie.search.propose import Draft
from semie.trace import Forks, Trace
from semie.trace.file import trace_to_json
from semie.view.frame_types import AllFrames, NewFrames
from semie.view.frames import Frames, header_of

Item = TypeVar("Item")

RECORDED = "recording:"  # the key prefix of recorded runs, which the server can always read again
MAX_WORK = 120
_MAX_VISITORS = 200
_MAX_CASES = 8


class Lost(SemieError):
    """Raised when the server no longer holds something. The browser then sends back its copy."""

    def __init__(self, key: str) -> None:
        super().__init__(
            "The server no longer has this work in memory: it restarted, or needed the room. Start it again."
        )
        self.key = key


def new_key() -> str:
    return secrets.token_hex(8)


class Recent(Generic[Item]):
    """A thread-safe LRU cache. Indexing it with a missing key raises `Lost`."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._items: OrderedDict[str, Item] = OrderedDict()
        self._lock = threading.Lock()

    def __getitem__(self, key: str) -> Item:
        if (item := self.get(key)) is None:
            raise Lost(key)
        return item

    def __setitem__(self, key: str, item: Item) -> None:
        self.discard(key)
        self.get_or_make(key, lambda: item)

    def get(self, key: str) -> Item | None:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
            return self._items.get(key)

    def get_or_make(self, key: str, make: Callable[[], Item]) -> Item:
        if (item := self.get(key)) is not None:
            return item
        made = make()  # outside the lock, since it may wait for a model
        with self._lock:
            item = self._items.setdefault(key, made)
            if len(self._items) > self._limit:
                self._items.popitem(last=False)
            return item

    def items(self) -> list[tuple[str, Item]]:
        """Returns the (key, item) pairs, the least recently used first."""
        with self._lock:
            return list(self._items.items())

    def discard(self, key: str) -> None:
        with self._lock:
            self._items.pop(key, None)


@dataclass(frozen=True)
class Outcome:
    """A finished run's answer, with its score, its cost in tokens, and whether it was cut at the length limit."""

    text: str
    score: float
    tokens: int
    cut: bool


class News(NewFrames):
    """What a run has gained since the steps that the browser already has."""

    outcome: Outcome | None
    piece: str | None  # the trace with only these steps; the pieces together restore the run


class Whole(News, AllFrames):
    """A whole run, as it is sent to a browser that has none of it."""

    id: str


@dataclass(eq=False)
class OpenRun:
    """A run that the server holds for a visitor. Each of its branches is a separate `OpenRun`."""

    trace: Trace
    key: str = field(default_factory=new_key)
    drafts: list[Draft] = field(default_factory=list)  # the samples being written for the next step
    afterwards: Afterwards | None = None  # a baseline's meanings, once a race has asked for them
    _frames: Frames = field(default_factory=Frames)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _steps: GrowingSize = field(default_factory=GrowingSize)

    @cached_property
    def _head_size(self) -> int:
        return size_of(replace(self.trace, steps=()))

    @property
    def size(self) -> int:
        return self._head_size + self._steps.size_of(self.trace.steps)

    def since(self, have: int) -> News:
        """Returns what a browser lacks that has the first `have` steps."""
        with self._lock:
            trace, frames = self.trace, self._frames.since(self.trace, have)
        answer, penalty = trace.answer, trace.settings.length_penalty
        outcome = (
            Outcome(answer.text, answer.score(penalty), trace.cost.generated_tokens, not answer.finished)
            if answer
            else None
        )
        piece = None if self.key.startswith(RECORDED) else trace_to_json(replace(trace, steps=trace.steps[have:]))
        return {**frames, "outcome": outcome, "piece": piece}

    def whole(self) -> Whole:
        return {**self.since(0), "header": header_of(self.trace), "id": self.key}

    def grow(self, longer: Trace) -> None:
        """Appends the new steps of `longer`, if any.

        Earlier steps are kept with whatever the debugger has added to them.
        """
        with self._lock:
            if new := longer.steps[len(self.trace.steps) :]:
                self.trace = replace(longer, steps=self.trace.steps + new)

    def keep_forks(self, forks: Forks) -> None:
        with self._lock:
            self.trace = replace(self.trace, forks=forks)
            self.__dict__.pop("_head_size", None)

    def amend_step(self, index: int, **evidence: Any) -> None:
        """Replaces the named fields of one step.

        Other fields stay as they are, so that two of the debugger's jobs never undo each other.
        """
        with self._lock:
            steps = list(self.trace.steps)
            steps[index] = replace(steps[index], **evidence)
            self._steps = GrowingSize()
            self.trace, self._frames = replace(self.trace, steps=tuple(steps)), Frames()


class Visitor:
    """The work that the server holds for one browser."""

    def __init__(self, key: str) -> None:
        self.key = key
        # Every item in `work` and `cases` has a `size` in bytes.
        self.work: Recent[Any] = Recent(MAX_WORK)  # runs, sets of questions, benchmarks and uploaded results
        self.cases: Recent[Any] = Recent(_MAX_CASES)  # the steps and questions that are open in the debugger
        self.stopped: deque[str] = deque(maxlen=64)  # tickets of stopped requests; a stop may arrive first
        self.size = self.largest = 0

    def measure(self) -> bool:
        """Updates `size` and `largest`, and returns whether the visitor now holds more than before."""
        before, sizes = self.size, [item.size for _, item in self.cases.items() + self.work.items()]
        self.size, self.largest = sum(sizes), max(sizes, default=0)
        return self.size > before

    def forget(self, key: str) -> None:
        """Drops an item of work, and the debugger's cases on it, which would otherwise keep it in memory."""
        self.work.discard(key)
        for case, _ in self.cases.items():
            if f"{case} ".startswith(f"{key} "):
                self.cases.discard(case)
        self.measure()

    def open(self, trace: Trace, key: str | None = None) -> OpenRun:
        """Holds a trace as one of this visitor's runs. If the key is already held, that run is returned instead."""
        run = OpenRun(replace(trace, branches=()), key or new_key())
        return self.work.get_or_make(run.key, lambda: run)


class Visitors:
    """The most recent visitors, by key. Looking up an unknown key creates a visitor."""

    def __init__(self) -> None:
        self._visitors: Recent[Visitor] = Recent(_MAX_VISITORS)

    def __getitem__(self, key: str) -> Visitor:
        return self._visitors.get_or_make(key, lambda: Visitor(key))

    def __iter__(self) -> Iterator[Visitor]:
        return (visitor for _, visitor in self._visitors.items())
