"""Limits how many requests visitors may make with the host's API key."""

import math
import threading
import time

from semie.errors import SemieError

REQUESTS_AN_HOUR = 1000
TOKENS_IN_A_REQUEST = 1000


class Allowance:
    """Counts requests against an hourly limit, which resets on the hour.

    All visitors share one count, because any of them could come back under another name.
    """

    def __init__(self, requests: int) -> None:
        self._requests = requests
        self._spent: dict[float, int] = {}  # requests by hour; only the latest hour is kept
        self._lock = threading.Lock()

    @property
    def left(self) -> int:
        return self._requests - self._spent.get(time.time() // 3600, 0)

    def spend(self, tokens: int) -> None:
        """Counts a request that may read and write this many tokens, or raises if the allowance would be exceeded.

        Call it before sending the request. A long request counts as several.
        """
        with self._lock:
            if (left := self.left - math.ceil(tokens / TOKENS_IN_A_REQUEST)) < 0:
                raise SemieError(
                    f"This needs more than is left of the visitors' allowance of {self._requests:,} requests an hour, "
                    f"which starts anew in {60 - time.gmtime().tm_min} min. The host sets it with --allowance."
                )
            self._spent = {time.time() // 3600: self._requests - left}
