"""Keeps all that the server holds for its visitors within the memory budget."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from semie.app.server.visitors import Visitors
from semie.errors import OutOfMemory
from semie.memory import VARIABLE, in_words
from semie.sharing import Disposable

_MOST_IN_USE = 0.8  # of the budget, for caches that cannot be dropped; the runs that they serve need the rest
_MOST_AT_THE_START = 0.6  # so that the steps under way have room to grow


@dataclass(eq=False)
class Lease:
    """A request's hold on the caches that it uses."""

    visitor: str
    in_use: bool = False


@dataclass(frozen=True)
class _Droppable:
    visitor: str
    size: int
    drop: Callable[[], None]
    is_newest: bool = False


class Holdings:
    """A cache can be computed again, and the browser has a copy of each run and file. So either may be dropped."""

    def __init__(self, visitors: Visitors, budget: int) -> None:
        self.budget = budget
        self._visitors = visitors
        self._caches: WeakKeyDictionary[Disposable, Lease] = WeakKeyDictionary()
        self._waiting: list[Lease] = []
        self._lock = threading.Lock()

    @property
    def share(self) -> int:
        """The most for one visitor, so that none can make another wait for memory."""
        return self.budget // 2

    @property
    def size(self) -> int:
        with self._lock:
            return self._size()

    def check(self, size: float, what: str, advice: str) -> None:
        if size > self.share:
            raise OutOfMemory(
                f"{what} {in_words(size)} of memory. One visitor may use {in_words(self.share)}, half of the server's "
                f"memory budget. {advice}, or start the server with a higher {VARIABLE}."
            )

    def admit(self, cache: Disposable, size: int, lease: Lease) -> bool:
        """False until it is this lease's turn and there is room. Its caches may be dropped meanwhile."""
        with self._lock:
            self._caches[cache], grows = lease, size > cache.size
            if (grows or not lease.in_use) and not self._has_room(cache, size, lease):
                if lease not in self._waiting:
                    self._waiting.insert(0 if lease.in_use else len(self._waiting), lease)
                lease.in_use = False  # or two could wait for each other
                return False
            self._waiting = [each for each in self._waiting if each is not lease]
            lease.in_use, cache.size = True, size
            if grows:
                self._trim()
            return True

    def release(self, lease: Lease) -> None:
        with self._lock:
            lease.in_use = False
            self._waiting = [each for each in self._waiting if each is not lease]

    def trim(self) -> None:
        with self._lock:
            self._trim()

    def _has_room(self, cache: Disposable, size: int, lease: Lease) -> bool:
        busy = [(each.size, held.visitor) for each, held in self._caches.items() if held.in_use and each is not cache]
        self.check(size + sum(taken for taken, by in busy if by == lease.visitor), "This work needs", "Lower m, G or T")
        part = (size + sum(taken for taken, _ in busy)) / self.budget
        if lease.in_use:
            return part <= _MOST_IN_USE
        is_next = not self._waiting or self._waiting[0] is lease
        return is_next and part <= _MOST_AT_THE_START

    def _size(self) -> int:
        return sum(cache.size for cache in list(self._caches)) + sum(visitor.size for visitor in self._visitors)

    def _trim(self) -> None:
        """Whoever holds most gives first: caches, then the oldest work. What each used last goes after all else."""
        if (excess := self._size() - self.budget) <= 0:
            return
        visitors, caches = list(self._visitors), list(self._caches.items())
        held = {visitor.key: visitor.size for visitor in visitors}
        for cache, lease in caches:
            held[lease.visitor] = held.get(lease.visitor, 0) + cache.size
        spare = [_Droppable(lease.visitor, cache.size, cache.forget) for cache, lease in caches if not lease.in_use]
        spare += [
            _Droppable(visitor.key, item.size, partial(visitor.forget, key), place == len(items))
            for visitor in visitors
            for items in (shelf.items() for shelf in visitor.shelves)
            for place, (key, item) in enumerate(items, 1)
        ]
        for each in sorted(spare, key=lambda each: (each.is_newest, -held[each.visitor])):
            if excess > 0 and each.size:
                each.drop()
                excess -= each.size
