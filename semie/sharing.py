"""The points at which work on a model can give way to other people's.

A program that has the models to itself passes straight through them. The page's server puts its scheduler here.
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
    """Whoever asked no longer waits. A search that this interrupts can go on later."""


class Disposable(Protocol):
    """A cache whose contents can be computed again."""

    size: int  # in bytes

    def forget(self) -> None: ...


@dataclass(eq=False)
class BatchedFunction(Generic[Item, Result]):
    """A function with one result for each item. Its items may be cut into slices, in order, and joined with others'."""

    function: Callable[[Sequence[Item]], Sequence[Result]]

    def __call__(self, items: Sequence[Item], tokens: Sequence[int] | None = None) -> Sequence[Result]:
        """`tokens` is about how many each item puts through the model, if not one."""
        return sharing().run(self, items, tokens or [1] * len(items)) if items else []


class CachedFunction(Generic[Item, Result]):
    """A divisible function of texts that is asked only about those which it has not seen lately."""

    def __init__(self, function: Callable[[Sequence[Item]], Sequence[Result]], most: int) -> None:
        self._work = BatchedFunction(function)
        self.known: LRUCache[Item, Result] = LRUCache(most)

    def __call__(self, items: Sequence[Item]) -> list[Result]:
        found = {item: self.known[item] for item in items if item in self.known}
        if new := [item for item in dict.fromkeys(items) if item not in found]:
            tokens = [2 + len("".join(cast(Sequence[str], item))) // 4 for item in new]  # near enough to size a slice
            found.update(zip(new, self._work(new, tokens), strict=True))
            self.known.update(found)
        return [found[item] for item in items]


class Sharing:
    """The rule for a program that has the models to itself."""

    def run(
        self, work: BatchedFunction[Item, Result], items: Sequence[Item], tokens: Sequence[int]
    ) -> Sequence[Result]:
        return work.function(items)

    def clock(self) -> float:
        """In seconds. It stands still while the machine works for others."""
        return time.perf_counter()

    def make_way(self) -> None:
        """Called often by any long loop, at a point where it may be stopped."""

    def aside(self) -> AbstractContextManager[None]:
        """Around a wait that needs no model."""
        return nullcontext()

    def claim(self, cache: Disposable, size: int) -> None:
        """Before a cache is used, and grows to `size`. It may have been emptied by the time this returns."""
        cache.size = size


_ALONE = Sharing()
_current = ContextVar("sharing", default=_ALONE)


def sharing() -> Sharing:
    return _current.get()


@contextmanager
def sharing_by(rule: Sharing) -> Iterator[None]:
    token = _current.set(rule)
    try:
        yield
    finally:
        _current.reset(token)


def in_one_slice(work: Callable[[], Result]) -> Result:
    """For work on a model that cannot be divided."""
    return BatchedFunction[None, Result](lambda _: [work()])([None])[0]
