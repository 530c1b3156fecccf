"""The points at which work on a model can give way to other people's.

A program that has the models to itself passes straight through them. The page's server puts its scheduler here.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stopped(Exception):
    """Whoever asked no longer waits. A search that this interrupts can go on later."""


class Disposable(Protocol):
    """A cache whose contents can be computed again."""

    size: int  # in bytes

    def forget(self) -> None: ...


@dataclass(eq=False)
class Divisible(Generic[Item, Result]):
    """A function with one result for each item. Its items may be cut into slices, in order, and joined with others'."""

    function: Callable[[Sequence[Item]], Sequence[Result]]

    def __call__(self, items: Sequence[Item], tokens: Sequence[int] | None = None) -> Sequence[Result]:
        """`tokens` is about how many each item puts through the model, if not one."""
        return sharing().run(self, items, tokens or [1] * len(items)) if items else []


class Sharing:
    """The rule for a program that has the models to itself."""

    def run(self, work: Divisible[Item, Result], items: Sequence[Item], tokens: Sequence[int]) -> Sequence[Result]:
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
    return Divisible[None, Result](lambda _: [work()])([None])[0]


def tokens_in(*texts: str) -> int:
    """Near enough to size a slice."""
    return 2 + sum(map(len, texts)) // 4
