"""Hooks through which code that runs a model shares it with other users.

By default the hooks just run the work. The web server installs its scheduler with `sharing_by`, to batch, interleave
and stop its visitors' work.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, cast

from cachetools import LRUCache

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stopped(Exception):
    """Raised at a hook when the work has been cancelled. A search that is interrupted by it can be resumed."""


class Disposable(Protocol):
    """A cache that the scheduler may empty to free memory, because its contents can be computed again."""

    size: int  # in bytes

    def forget(self) -> None: ...


@dataclass(eq=False)
class BatchedFunction(Generic[Item, Result]):
    """Wraps a function that returns one result for each item.

    The scheduler may split a call's items into consecutive slices, and batch them with other callers' items.
    """

    function: Callable[[Sequence[Item]], Sequence[Result]]

    def __call__(self, items: Sequence[Item], tokens: Sequence[int] | None = None) -> Sequence[Result]:
        """Returns a result for each item. `tokens` estimates each item's cost in tokens, and defaults to 1 each."""
        return sharing().run(self, items, tokens or [1] * len(items)) if items else []


class CachedFunction(Generic[Item, Result]):
    """A BatchedFunction of texts with an LRU cache of `most` results, so that only new items are computed."""

    def __init__(self, function: Callable[[Sequence[Item]], Sequence[Result]], most: int) -> None:
        self._work = BatchedFunction(function)
        self.known: LRUCache[Item, Result] = LRUCache(most)

    def __call__(self, items: Sequence[Item]) -> list[Result]:
        found = {item: self.known[item] for item in items if item in self.known}
        if new := [item for item in dict.fromkeys(items) if item not in found]:
            tokens = [2 + len("".join(cast(Sequence[str], item))) // 4 for item in new]  # a rough token count
            found.update(zip(new, self._work(new, tokens), strict=True))
            self.known.update(found)
        return [found[item] for item in items]


class Sharing:
    """The default hooks, for a program that has the models to itself. The server's scheduler overrides them."""

    def run(
        self, work: BatchedFunction[Item, Result], items: Sequence[Item], tokens: Sequence[int]
    ) -> Sequence[Result]:
        """Runs `work` on `items` and returns the results. `tokens` is each item's estimated cost."""
        return work.function(items)

    def clock(self) -> float:
        """Returns a time in seconds, for measuring costs.

        A scheduler leaves out the time spent on other users' work.
        """
        return time.perf_counter()

    def make_way(self) -> None:
        """Lets other work run, and may raise Stopped. Long loops call it often, wherever it is safe to stop."""

    def aside(self) -> AbstractContextManager[None]:
        """Returns a context manager for a wait that needs no model, during which others may use the models."""
        return nullcontext()

    def claim(self, cache: Disposable, size: int) -> None:
        """Reserves `size` bytes for a cache that is about to be used. The cache may be emptied before this returns."""
        cache.size = size


_ALONE = Sharing()
_current = ContextVar("sharing", default=_ALONE)


def sharing() -> Sharing:
    """Returns the hooks that are installed in the current context."""
    return _current.get()


@contextmanager
def sharing_by(rule: Sharing) -> Iterator[None]:
    """Installs `rule` as the hooks for the duration of the `with` block."""
    token = _current.set(rule)
    try:
        yield
    finally:
        _current.reset(token)


def in_one_slice(work: Callable[[], Result]) -> Result:
    """Runs `work` through the scheduler as a single unit, for model work that cannot be split into items."""
    return BatchedFunction[None, Result](lambda _: [work()])([None])[0]
