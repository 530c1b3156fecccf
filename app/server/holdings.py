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

_MOST_IN_USE = 0.75  # of the budget, for caches that cannot be dropped; the runs that they serve need the rest


@dataclass(eq=False)
class Lease:
    """A request's hold on the caches that it uses."""

    visitor: str
    in_use: bool = True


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
        self.share = budget // 2  # so that no one visitor can make another wait for memory
        self._visitors = visitors
        self._caches: WeakKeyDictionary[Disposable, Lease] = WeakKeyDictionary()
        self._lock = threading.Lock()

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
        """False while caches in use leave no room. Its own may then be dropped, so no two wait for each other."""
        with self._lock:
            self._caches[cache] = lease
            if size > cache.size:
                busy = [
                    (each.size, held.visitor)
                    for each, held in self._caches.items()
                    if held.in_use and each is not cache
                ]
                own = size + sum(taken for taken, visitor in busy if visitor == lease.visitor)
                self.check(own, "This work needs", "Lower m, G or T")
                if size + sum(taken for taken, _ in busy) > self.budget * _MOST_IN_USE:
                    lease.in_use = False
                    return False
            lease.in_use, grows, cache.size = True, size > cache.size, size
            if grows:
                self._trim()
            return True

    def trim(self) -> None:
        with self._lock:
            self._trim()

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
