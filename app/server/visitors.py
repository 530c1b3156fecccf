"""What each browser tab has open on the server. It holds traces, never a model or a cache."""

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from semie.errors import SemieError
from semie.trace import Step, Trace
from semie.view.frames import Frames, Json

Item = TypeVar("Item")

_MAX_VISITORS = 200
_MAX_RUNS = 40
_MAX_OTHER_WORK = 8


class Recent(Generic[Item]):
    """Keeps the items that were used last."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._items: OrderedDict[str, Item] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, item: Item, key: str | None = None) -> str:
        """An item that already has this key stays."""
        key = key or secrets.token_hex(8)
        with self._lock:
            self._items.setdefault(key, item)
            self._items.move_to_end(key)
            while len(self._items) > self._limit:
                self._items.popitem(last=False)
        return key

    def __getitem__(self, key: str) -> Item:
        with self._lock:
            if key not in self._items:
                raise SemieError(
                    "The server no longer holds this: it restarted, or newer work took its place. Start it again."
                )
            self._items.move_to_end(key)
            return self._items[key]

    def items(self) -> list[tuple[str, Item]]:
        with self._lock:
            return list(self._items.items())


@dataclass(eq=False)
class OpenRun:
    """A run and its branches all share one `family`, with the original first."""

    trace: Trace
    source: str  # live, recorded, opened or benchmark
    title: str = ""
    family: list["OpenRun"] = field(default_factory=list)
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    _frames: Frames = field(default_factory=Frames)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def since(self, have: int) -> Json:
        with self._lock:
            return self._frames.since(self.trace, have)

    def whole(self) -> Json:
        with self._lock:
            drawn = self._frames.whole(self.trace)
        return drawn | {"id": self.key, "source": self.source, "title": self.title, "family": self.outcomes()}

    def outcomes(self) -> list[Json]:
        return [
            {
                "id": run.key,
                "origin": run.trace.origin and run.trace.origin.description,
                "answer": run.trace.answer and run.trace.answer.text,
                "score": run.trace.answer and run.trace.answer.score(run.trace.settings.length_penalty),
                "tokens": run.trace.cost.generated_tokens,
            }
            for run in self.family
        ]

    def grow(self, longer: Trace) -> None:
        """Takes the new steps. The earlier ones stay, with whatever the debugger has added to them."""
        with self._lock:
            self.trace = replace(longer, steps=self.trace.steps + longer.steps[len(self.trace.steps) :])

    def replace_step(self, index: int, step: Step) -> None:
        with self._lock:
            steps = self.trace.steps
            self.trace, self._frames = replace(self.trace, steps=(*steps[:index], step, *steps[index + 1 :])), Frames()

    def with_branches(self) -> Trace:
        return replace(self.family[0].trace, branches=tuple(run.trace for run in self.family[1:]))


class Visitor:
    def __init__(self, key: str) -> None:
        self.key = key
        self._families: Recent[list[OpenRun]] = Recent(_MAX_RUNS)
        self.cases: Recent[Any] = Recent(_MAX_OTHER_WORK)
        self.races: Recent[Any] = Recent(_MAX_OTHER_WORK)
        self.problem_sets: Recent[Any] = Recent(1)
        self.benchmarks: Recent[Any] = Recent(1)

    def open(self, trace: Trace, source: str, title: str = "") -> OpenRun:
        family: list[OpenRun] = []
        family += [OpenRun(replace(run, branches=()), source, title, family) for run in (trace, *trace.branches)]
        return self.keep(family[0])

    def keep(self, run: OpenRun) -> OpenRun:
        self._families.add(run.family, run.family[0].key)
        return run

    def branch(self, parent: OpenRun, trace: Trace) -> OpenRun:
        parent.family.append(OpenRun(trace, "live", "", parent.family))
        return self.keep(parent.family[-1])

    def run(self, key: str) -> OpenRun:
        original = next((root for root, family in self._families.items() if any(run.key == key for run in family)), key)
        return next(run for run in self._families[original] if run.key == key)

    def runs(self) -> list[OpenRun]:
        return [run for _, family in self._families.items() for run in family]


class Visitors:
    def __init__(self) -> None:
        self._visitors: Recent[Visitor] = Recent(_MAX_VISITORS)

    def __getitem__(self, key: str) -> Visitor:
        return self._visitors[self._visitors.add(Visitor(key), key)]
