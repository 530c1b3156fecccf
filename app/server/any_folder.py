"""Lets the page work under whichever address and folder a proxy gives it.

Gradio writes the page's address into its HTML, and guesses it from headers that few proxies send. This replaces the
guess with the address that the browser sees.
"""

import re

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_GUESSED_ROOT = re.compile(rb'("root": ?|const root = )"https?://[^"]*"')  # matches in two of Gradio's inline scripts
_TRUE_ROOT = rb'\1new URL(".", location.href).href.slice(0, -1)'


def under_any_folder(app: ASGIApp, first_script: str = "") -> ASGIApp:
    """ASGI middleware that rewrites the page's HTML. `first_script` goes before any other in its head."""

    async def rewriting(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) != ("GET", "/"):
            await app(scope, receive, send)
            return
        messages: list[Message] = []

        async def hold(message: Message) -> None:
            messages.append(message)

        await app(scope, receive, hold)
        start, html = messages[0], b"".join(message.get("body", b"") for message in messages)
        html = _GUESSED_ROOT.sub(_TRUE_ROOT, html).replace(b'href="/manifest.json"', b'href="manifest.json"')
        html = html.replace(b"<script", first_script.encode() + b"<script", 1)
        MutableHeaders(scope=start)["Content-Length"] = str(len(html))
        await send(start)
        await send({"type": "http.response.body", "body": html})

    return rewriting
