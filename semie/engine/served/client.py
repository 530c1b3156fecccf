"""HTTP to the one server that the host named. It follows no redirect, and no message of its holds the key."""

import json
import os
import re
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, Self, TypeVar

import urllib3
from urllib3.exceptions import (
    ConnectTimeoutError,
    HTTPError,
    InvalidHeader,
    LocationParseError,
    ReadTimeoutError,
    SSLError,
)

from semie.errors import SemieError
from semie.sharing import sharing

Item = TypeVar("Item")
Result = TypeVar("Result")

# Not OPENAI_API_KEY, or a key meant for one company would go to whichever server is named.
KEY_VARIABLE = "SEMIE_API_KEY"

_PASSING = (408, 429, 500, 502, 503, 504, 529)


class _Retry(urllib3.Retry):
    def increment(self, *arguments: Any, **options: Any) -> Self:
        # Asking a slow server again only makes it slower.
        if isinstance(error := options.get("error"), ReadTimeoutError):
            raise error
        return super().increment(*arguments, **options)

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return super().parse_retry_after(retry_after)
        except InvalidHeader:  # such as "1.5"; the usual pause serves
            return 0


RETRIES = _Retry(
    total=5,
    connect=2,
    read=2,
    other=0,
    allowed_methods=None,  # a completion changes nothing, so a POST may be repeated
    status_forcelist=_PASSING,
    backoff_factor=1,
    backoff_jitter=0.5,
    retry_after_max=60,
    raise_on_status=False,
)
_CONNECT_SECONDS = 10
_KEPT_CONNECTIONS = 128


class Declined(SemieError):
    """The server works, but does not take this request or answers it in another shape."""


class Client:
    def __init__(self, url: str, timeout: float) -> None:
        self.base = _checked_url(url)
        self.root = self.base.removesuffix("/v1")  # where a server's own routes are
        self._timeout = timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[ -~]*", self._key):
            raise SemieError(f"{KEY_VARIABLE} holds a line break or another character that no key has.")
        self._pool = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            maxsize=_KEPT_CONNECTIONS,
            retries=RETRIES,
            timeout=urllib3.Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout),
        )

    def call(self, url: str, body: dict[str, Any] | None, read: Callable[[Any], Result]) -> Result:
        """A GET if there is no body. `read` takes what it needs from the reply's JSON."""
        try:
            reply = self._pool.request("GET" if body is None else "POST", url, json=body, redirect=False)
        except HTTPError as error:
            raise SemieError(f"The model server {self._failure(getattr(error, 'reason', error))}") from None
        if reply.status != 200:
            lasting = reply.status not in (401, *_PASSING)
            raise (Declined if lasting else SemieError)(f"The model server {self._refusal(reply)}")
        try:
            return read(reply.json())
        except SemieError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
            route = url.removeprefix(self.root)
            raise Declined(f"The model server's reply to {route} is cut off, or not in the expected form.") from None

    def _failure(self, cause: object) -> str:
        if isinstance(cause, ConnectTimeoutError):  # also a refused connection and an unknown name
            return "cannot be reached. Is it running?"
        if isinstance(cause, ReadTimeoutError):
            return f"gave no reply within {self._timeout:g} s. If it is only slow, raise --timeout."
        if isinstance(cause, SSLError):
            return "has no secure connection that can be trusted. Check http:// or https://, and its certificate."
        return "broke off its reply."

    def _refusal(self, reply: urllib3.BaseHTTPResponse) -> str:
        if reply.status in (401, 403):  # its words are left out, since some servers repeat part of the key
            advice = f"does not accept the key in {KEY_VARIABLE}" if self._key else f"wants a key: set {KEY_VARIABLE}"
            return f"{advice} (HTTP {reply.status})."
        if reply.status < 400:
            return f"points to another address (HTTP {reply.status}), which is not followed. Give that one as --server."
        words = _message(reply.data)
        words = " ".join((words.replace(self._key, "[key]") if self._key else words).split())[:300]
        what = "is limiting requests" if reply.status == 429 else "failed" if reply.status >= 500 else "refused"
        return f"{what} (HTTP {reply.status})" + (f": {words}" if words else ".")


def together(work: Callable[[Item], Result], items: Sequence[Item], at_once: int) -> list[Result]:
    """The first failure ends it. This pool's threads are daemons, so an error or Ctrl-C waits for no reply."""
    if not items:
        return []
    with sharing().aside():
        if len(items) == 1:
            return [work(items[0])]
        with ThreadPool(min(at_once, len(items))) as pool:
            done = dict(pool.imap_unordered(lambda place: (place, work(items[place])), range(len(items))))
    return [done[place] for place in range(len(items))]


def _checked_url(url: str) -> str:
    """The messages do not repeat the address, since a key may have been put in it."""
    try:
        parts = urllib3.util.parse_url(url.strip())
    except LocationParseError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise SemieError("The server must be an address such as http://127.0.0.1:8080/v1.")
    if parts.auth or parts.query or parts.fragment:
        raise SemieError(f"The server's address must hold no password and no query. Put a key in {KEY_VARIABLE}.")
    path = re.sub("(/chat)?/completions$", "", (parts.path or "").rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _message(data: bytes) -> str:
    """Nothing, for a proxy's page of HTML."""
    try:
        said = json.loads(data)
    except (ValueError, RecursionError):
        return ""
    for key in ("error", "message", "detail"):
        said = said.get(key, said) if isinstance(said, dict) else said
    return str(said).encode(errors="replace").decode()
