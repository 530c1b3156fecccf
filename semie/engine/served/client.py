"""The HTTP client for the server that the host named. It follows no redirect, and keeps the key out of its messages."""

import ipaddress
import json
import os
import re
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import truststore
import urllib3
from urllib3.exceptions import (
    ConnectTimeoutError,
    HTTPError,
    LocationParseError,
    ProxyError,
    ReadTimeoutError,
    SSLError,
)

from semie.engine.served.allowance import Allowance
from semie.errors import SemieError
from semie.sharing import sharing

Item = TypeVar("Item")
Result = TypeVar("Result")

# Not OPENAI_API_KEY, or a key meant for one company would go to whichever server is named.
KEY_VARIABLE = "SEMIE_API_KEY"

PAUSES = (1, 2, 4, 8, 16, 32)  # in seconds; together they outlast a rate limit's minute
_RECONNECTS = 2
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504, 529)
# OpenAI's and Azure's codes, and the key with which OpenRouter's moderation quotes the text.
_FILTERED = re.compile(rb'"code":\s*"(content_filter|content_policy_violation|invalid_prompt)"|"flagged_input":')
_CONNECT_SECONDS = 10
_KEPT_CONNECTIONS = 128


class Declined(SemieError):
    """The server works, but does not take this request or answers it in another shape."""


class Filtered(Declined):
    """The server's content filter stopped the prompt or the answer."""


class Unauthorized(SemieError):
    """The server wants a key, or another one."""


class Client:
    """Sends JSON requests to a model server, retries temporary failures, and turns the others into one-line errors."""

    def __init__(self, url: str, timeout: float, allowance: Allowance | None = None) -> None:
        self.base, self._query = _checked_url(url)
        self.root = self.base.removesuffix("/v1")  # where a server's own routes are
        self.spend = allowance.spend if allowance else lambda tokens: None
        self._timeout, self._key, self._answered = timeout, api_key(), 0
        self._pool = _pool(
            self.base,
            # Azure reads the second header, and all other servers the first.
            headers={"Authorization": f"Bearer {self._key}", "api-key": self._key} if self._key else {},
            maxsize=_KEPT_CONNECTIONS,
            retries=False,
            timeout=urllib3.Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout),
        )

    def call(self, url: str, body: dict[str, Any] | None, read: Callable[[Any], Result]) -> Result:
        """Posts `body`, or sends a GET if it is None, and returns what `read` takes from the reply's JSON."""
        reply = self._with_retries(url + self._query, body)
        if reply.status != 200:
            lasting = Filtered if _FILTERED.search(reply.data) else Declined
            kind = (
                Unauthorized
                if reply.status == 401
                else SemieError
                if reply.status in (407, *_TEMPORARY_STATUSES)
                else lasting
            )
            raise kind(f"The model server {self._refusal(reply)}")
        try:
            return read(reply.json())
        except SemieError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
            route = url.removeprefix(self.root)
            raise Declined(f"The model server's reply to {route} is cut off, or not in the expected form.") from None

    def _with_retries(self, url: str, body: dict[str, Any] | None) -> urllib3.BaseHTTPResponse:
        tries, answered = 0, self._answered
        while True:
            try:
                reply = _with_true_status(self._once(url, body))
            except (HTTPError, TimeoutError) as error:
                # Asking a slow server again only makes it slower.
                if isinstance(error, ReadTimeoutError | TimeoutError | SSLError) or tries >= _RECONNECTS:
                    raise SemieError(f"The model server {self._failure(error)}") from None
                time.sleep(PAUSES[tries])
            else:
                self._answered += reply.status == 200
                # Other requests are getting through the rate limit, so start counting this one's tries again.
                if reply.status == 429 and answered < self._answered:
                    tries, answered = 0, self._answered
                if reply.status not in _TEMPORARY_STATUSES or tries == len(PAUSES):
                    return reply
                asked = re.match(r"\d+", reply.headers.get("Retry-After", ""))
                time.sleep(max(PAUSES[tries], min(float(asked[0]), 60) if asked else 0))
            tries += 1

    def _once(self, url: str, body: dict[str, Any] | None) -> urllib3.BaseHTTPResponse:
        """Sends one request, with a timeout for the whole reply.

        A socket's timeout starts again with every byte, so another thread reads while this one keeps the time.
        """
        reply: Future[urllib3.BaseHTTPResponse] = Future()

        def fetch() -> None:
            try:
                reply.set_result(self._pool.request("GET" if body is None else "POST", url, json=body, redirect=False))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        return reply.result(self._timeout)

    def _failure(self, cause: Exception) -> str:
        if isinstance(cause, ProxyError):
            return "cannot be reached through the proxy. Check HTTPS_PROXY and HTTP_PROXY, or list it in NO_PROXY."
        if isinstance(cause, ConnectTimeoutError):  # also a refused connection and an unknown name
            return "cannot be reached. Is it running?"
        if isinstance(cause, ReadTimeoutError | TimeoutError):
            return f"gave no reply within {self._timeout:g} s. If it is only slow, raise --timeout."
        if isinstance(cause, SSLError):
            return "has no secure connection that can be trusted. Check http:// or https://, and its certificate."
        return "broke off its reply."

    def _refusal(self, reply: urllib3.BaseHTTPResponse) -> str:
        # Once the key has worked, a 403 is about this request.
        is_about_the_key = reply.status == 401 or (reply.status == 403 and not self._answered)
        if is_about_the_key:  # its message is left out, since some servers repeat part of the key
            advice = f"does not accept the key in {KEY_VARIABLE}" if self._key else f"wants a key: set {KEY_VARIABLE}"
            return f"{advice} (HTTP {reply.status})."
        if reply.status < 400:
            return f"points to another address (HTTP {reply.status}), which is not followed. Give that one as --server."
        words = _message(reply.data)
        words = " ".join((words.replace(self._key, "[key]") if self._key else words).split())[:300]
        what = "is limiting requests" if reply.status == 429 else "failed" if reply.status >= 500 else "refused"
        return f"{what} (HTTP {reply.status})" + (f": {words}" if words else ".")


def together(work: Callable[[Item], Result], items: Sequence[Item], at_once: int) -> list[Result]:
    """Runs `work` on the items in up to `at_once` threads, and returns the results in order.

    The first failure is raised at once. The threads are daemons, so an error or Ctrl-C waits for no reply.
    """
    if not items:
        return []
    with sharing().aside():
        if len(items) == 1:
            return [work(items[0])]
        with ThreadPool(min(at_once, len(items))) as pool:
            done = dict(pool.imap_unordered(lambda place: (place, work(items[place])), range(len(items))))
    return [done[place] for place in range(len(items))]


def api_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch("[ -~]*", key):
        raise SemieError(f"{KEY_VARIABLE} holds a line break or another character that no key has.")
    return key


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _pool(url: str, **options: Any) -> urllib3.PoolManager:
    """Returns a connection pool that goes through the system's proxy, unless the server is on this machine."""
    parts, proxies = urllib3.util.parse_url(url), getproxies()
    if parts.scheme == "https":
        options["ssl_context"] = _system_certificates()
    proxy = proxies.get(str(parts.scheme)) or proxies.get("all")
    if not proxy or is_loopback(str(parts.host)) or parts.host == "0.0.0.0" or proxy_bypass(str(parts.netloc)):
        return urllib3.PoolManager(**options)
    try:
        via = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=via.auth and unquote(via.auth))
        return urllib3.ProxyManager(via.url, proxy_headers=login, **options)
    except HTTPError:
        raise SemieError("The system's proxy must be an http:// or https:// address. Check HTTPS_PROXY.") from None


def _system_certificates() -> ssl.SSLContext:
    """Returns an SSL context that trusts the operating system's certificates.

    Python from python.org comes with none of its own on macOS.
    """
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()  # Python's own too, so that SSL_CERT_FILE counts on every system
    return context


def _with_true_status(reply: urllib3.BaseHTTPResponse) -> urllib3.BaseHTTPResponse:
    """Returns the reply, or the error within it if a 200 holds one.

    OpenRouter sends a failure during generation as a 200, with the real status in the body.
    """
    if reply.status != 200 or b'"error"' not in reply.data:
        return reply
    try:
        said = reply.json()
        error = said.get("error") or said["choices"][0]["error"]
        code = error.get("code")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return reply
    status = code if isinstance(code, int) and 400 <= code < 600 else 502
    return urllib3.HTTPResponse(json.dumps({"error": error}).encode(), reply.headers, status)


def _checked_url(url: str) -> tuple[str, str]:
    """Checks a server's address, and returns its base URL and Azure's api-version query.

    The error messages do not repeat the address, since a key may have been put in it.
    """
    try:
        parts = urllib3.util.parse_url(url.strip())
    except LocationParseError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise SemieError("The server must be an address such as http://127.0.0.1:8080/v1.")
    if parts.auth or parts.fragment or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query or ""):
        raise SemieError(f"The server's address must hold no password and no query. Put a key in {KEY_VARIABLE}.")
    path = re.sub("(/chat)?/completions$", "", (parts.path or "").rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}", f"?{parts.query}" if parts.query else ""


def _message(data: bytes) -> str:
    """Returns the error message in a reply's JSON, or "" if the reply is not JSON, such as a proxy's HTML page."""
    try:
        said = json.loads(data)
    except (ValueError, RecursionError):
        return ""
    said = said[0] if isinstance(said, list) and said else said  # Gemini wraps its error in a list
    cause = None
    for key in ("error", "message", "detail"):
        if isinstance(said, dict) and isinstance(said.get("metadata"), dict):
            cause = said["metadata"].get("raw")  # the message of the provider behind OpenRouter
        said = said.get(key, said) if isinstance(said, dict) else said
    return (f"{said}: {cause}" if cause else str(said)).encode(errors="replace").decode()
