"""Restricts a server to whoever holds its token, on this machine or through any proxy.

The link has the token after a #, which a browser never sends, so no proxy can log it. The page in enter.html exchanges
the token for a cookie, and removes it from the address.
"""

import secrets
from importlib.resources import files

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semie.app.server.owner import is_from_another_site

# Goes in the page's head. It sends a link with a token to enter.html even if the browser is already admitted, so that
# the token is removed from the address.
TOKEN_SCRIPT = """<script>{
  const enter = () => /[#&]token=/.test(location.hash) && location.replace(`enter${location.hash}`);
  addEventListener("hashchange", enter);
  enter();
}</script>"""

_ENTER = "/enter"
_GRADIOS_OWN_CALL = "/gradio_api/startup-events"  # Gradio calls this as it starts; the reply is only true or false


def new_token() -> str:
    return secrets.token_urlsafe(32)


class TokenGate:
    """ASGI middleware that passes on only the requests of a browser which has given the token."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._cookie = f"semie-{port}"  # a browser shares its cookies among the ports of a host
        # For each cookie, the origin of the page that gave the token. The Host header cannot serve, as a proxy may
        # change it.
        self._origins: dict[str, str | None] = {}
        self._page = (files("semie.app") / "server" / "enter.html").read_text(encoding="utf-8")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == _GRADIOS_OWN_CALL:
            await self._app(scope, receive, send)
            return

        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", "frame-ancestors 'self'")
            await send(message)

        await (self._own_reply(HTTPConnection(scope)) or self._app)(scope, receive, send_unframed)

    def _own_reply(self, request: HTTPConnection) -> Response | None:
        """Returns the gate's own reply (the entry page, a cookie or a refusal), or None to pass the request on."""
        path, session = request.scope["path"], request.cookies.get(self._cookie, "")
        is_let_in, origin = session in self._origins, request.headers.get("origin")
        if is_from_another_site(request.headers):
            return _refusal()
        if path == _ENTER and request.scope.get("method") == "POST":
            return self._let_in(request.headers.get("x-semie-token", ""), origin)
        if path == _ENTER or (path == "/" and not is_let_in):
            return HTMLResponse(self._page, headers={"Cache-Control": "no-store"})
        if not is_let_in:
            return PlainTextResponse("Open the link that `semie --token` printed.", 401)
        # Over plain HTTP a browser sends no Sec-Fetch headers, so the origin is checked too.
        return None if origin in (None, self._origins[session]) else _refusal()

    def _let_in(self, token: str, origin: str | None) -> Response:
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return PlainTextResponse("That is not this server's token. Each start prints a new one.", 401)
        self._origins[session := new_token()] = origin
        reply = Response(status_code=204)
        # With no path, the browser limits the cookie to the page's folder, which the server cannot know behind a proxy.
        reply.set_cookie(self._cookie, session, path=None, httponly=True, secure=str(origin).startswith("https:"))
        return reply


def _refusal() -> Response:
    return PlainTextResponse(
        "This SEMIE Explorer accepts no requests from other sites. "
        "Open it in its own browser tab, not inside another page.",
        403,
    )
