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

_MOST_IN_USE = 0.8  # The share of the budget that caches in use may take. The runs that they serve need the rest.
_MOST_AT_THE_START = 0.6  # the share up to which new work is admitted, so that running work has room to grow


@dataclass(eq=False)
class CacheUser:
    """A request that uses caches."""

    visitor: str
    in_use: bool = False


@dataclass(frozen=True)
class _Droppable:
    visitor: str
    size: int
    drop: Callable[[], None]
    is_newest: bool = False


class MemoryBudget:
    """Admits caches while there is room, and drops caches and visitors' work when memory is over the budget.

    Dropping loses nothing, because a cache can be computed again and the browser has a copy of each run and file.
    """

    def __init__(self, visitors: Visitors, budget: int) -> None:
        self.budget = budget
        self._visitors = visitors
        self._caches: WeakKeyDictionary[Disposable, CacheUser] = WeakKeyDictionary()
        self._waiting: list[CacheUser] = []
        self._lock = threading.Lock()

    @property
    def share(self) -> int:
        """Returns the most bytes that one visitor may use. It is half, so that one cannot make all others wait."""
        return self.budget // 2

    @property
    def size(self) -> int:
        with self._lock:
            return self._size()

    def check(self, size: float, what: str, advice: str) -> None:
        """Raises if `size` bytes exceed one visitor's share. `what` and `advice` are parts of the message."""
        if size > self.share:
            raise OutOfMemory(
                f"{what} {in_words(size)} of memory. One visitor may use {in_words(self.share)}, half of the server's "
                f"memory budget. {advice}, or start the server with a higher {VARIABLE}."
            )

    def admit(self, cache: Disposable, size: int, user: CacheUser) -> bool:
        """Lets `cache` take `size` bytes and returns True, or queues the user and returns False if it must wait.

        While a user waits, its caches may be dropped.
        """
        with self._lock:
            self._caches[cache], grows = user, size > cache.size
            if (grows or not user.in_use) and not self._has_room(cache, size, user):
                if user not in self._waiting:
                    self._waiting.insert(0 if user.in_use else len(self._waiting), user)
                user.in_use = False  # otherwise two users could wait for each other's memory
                return False
            self._waiting = [each for each in self._waiting if each is not user]
            user.in_use, cache.size = True, size
            if grows:
                self._trim()
            return True

    def release(self, user: CacheUser) -> None:
        """Marks the user's caches as idle, so that they may be dropped, and takes the user out of the queue."""
        with self._lock:
            user.in_use = False
            self._waiting = [each for each in self._waiting if each is not user]

    def trim(self) -> None:
        with self._lock:
            self._trim()

    def _has_room(self, cache: Disposable, size: int, user: CacheUser) -> bool:
        busy = [(each.size, held.visitor) for each, held in self._caches.items() if held.in_use and each is not cache]
        self.check(size + sum(taken for taken, by in busy if by == user.visitor), "This work needs", "Lower m, G or T")
        part = (size + sum(taken for taken, _ in busy)) / self.budget
        if user.in_use:
            return part <= _MOST_IN_USE
        is_next = not self._waiting or self._waiting[0] is user
        return is_next and part <= _MOST_AT_THE_START

    def _size(self) -> int:
        return sum(cache.size for cache in list(self._caches)) + sum(visitor.size for visitor in self._visitors)

    def _trim(self) -> None:
        """Drops idle caches and stored work until memory is within the budget.

        The visitor who holds most loses first: caches, then the oldest work. Each visitor's most recent item is dropped
        only after everything else.
        """
        if (excess := self._size() - self.budget) <= 0:
            return
        visitors, caches = list(self._visitors), list(self._caches.items())
        held = {visitor.key: visitor.size for visitor in visitors}
        for cache, user in caches:
            held[user.visitor] = held.get(user.visitor, 0) + cache.size
        spare = [_Droppable(user.visitor, cache.size, cache.forget) for cache, user in caches if not user.in_use]
        spare += [
            _Droppable(visitor.key, item.size, partial(visitor.forget, key), place == len(items))
            for visitor in visitors
            for items in (visitor.cases.items(), visitor.work.items())
            for place, (key, item) in enumerate(items, 1)
        ]
        for each in sorted(spare, key=lambda each: (each.is_newest, -held[each.visitor])):
            if excess > 0 and each.size:
                each.drop()
                excess -= each.size
