"""Guards a private server: it accepts requests only from its own page, in a browser on this machine."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from semie.engine.served.client import is_loopback

_ADDED_BY_A_PROXY = re.compile(r"(x-)?forwarded(-.*)?|via|.*-ip")
_HOW_TO_HOST = (
    "This SEMIE Explorer accepts only requests from its own page, opened on this machine. "
    "To reach it yourself through a proxy, such as "
    "Jupyter's or a Codespace's, start it with --token. To host it for others, set a password in SEMIE_AUTH."
)


def owner_only(app: ASGIApp) -> ASGIApp:
    """Wraps `app` in ASGI middleware that answers 403 to every request but the owner's."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_admitted = scope["type"] == "lifespan" or _is_the_owners(scope)
        await (app if is_admitted else PlainTextResponse(_HOW_TO_HOST, 403))(scope, receive, send)

    return guarded


def is_from_another_site(headers: Headers) -> bool:
    """Returns whether another site is framing the page, loading its parts or calling it. A plain link is allowed."""
    return headers.get("sec-fetch-site", "").endswith("-site") and headers.get("sec-fetch-dest") != "document"


def _is_the_owners(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # A bare nginx adds no header, but it speaks HTTP/1.0, which no browser does.
    is_forwarded = scope.get("http_version") == "1.0" or any(map(_ADDED_BY_A_PROXY.fullmatch, headers))
    is_embedded = is_from_another_site(headers)
    is_own_origin = headers.get("origin") in (None, f"http://{host}")
    return is_loopback(re.sub(r":\d+$", "", host)) and is_own_origin and not is_forwarded and not is_embedded
