"""Puts the tabs together and serves them."""

import asyncio
import os
import socket
import threading
from types import SimpleNamespace
from typing import Annotated, Any

import anyio
import gradio as gr
from fastapi import Form
from fastapi.security import OAuth2PasswordRequestForm
from pydantic_core import to_json
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route

from semie.app.compare.folders import recorded_sources
from semie.app.form import describe_form
from semie.app.server.actions import Server
from semie.app.server.any_folder import under_any_folder
from semie.app.server.host import Host
from semie.app.server.owner import owner_only
from semie.app.server.scripts import PREFIX, page_head, scripts_route
from semie.app.server.token_gate import TOKEN_SCRIPT, TokenGate
from semie.app.tabs import TABS
from semie.errors import SemieError
from semie.judges.plugin import load_function

# Each waiting visitor holds a thread, and recordings must still find a free one.
_THREADS = 512
# These routes of Gradio's would fetch any public URL for a visitor. The page uses none of them.
_CLOSED_ROUTES = [
    Route(f"/gradio_api/{start}{{rest:path}}", Response(status_code=404)) for start in ("file=", "file/", "proxy=")
]


def build_page(server: Server) -> gr.Blocks:
    """Builds the Gradio page: an empty element for each tab, and the function through which scripts call actions."""

    async def call(message: Any, connection: gr.Request) -> Response:
        hung_up = threading.Event()
        # the body has been read, so the next event is a disconnect
        next_event = asyncio.ensure_future(connection.receive())
        next_event.add_done_callback(lambda _: hung_up.set())
        try:
            reply = await anyio.to_thread.run_sync(server.call, message, hung_up, limiter=page.limiter)
        finally:
            next_event.cancel()
        # Serialized here, because FastAPI would first copy the reply in Python while every other visitor waits.
        return Response(to_json(reply, inf_nan_mode="null"), media_type="application/json")

    with gr.Blocks(title="SEMIE Explorer", analytics_enabled=False, fill_width=True) as page:
        _view_of("shell", value=to_json(describe_form(server.host)).decode(), server_functions=[call])
        with gr.Tabs(elem_id="tabs"):
            for name in TABS:
                with gr.Tab(name.title(), id=name, render_children=True):
                    _view_of(name)
    return page


def launch(server: Server) -> gr.Blocks:
    """Starts serving the page in the background, and returns it."""
    host = server.host
    _check_address(host)
    for reference in host.own_code.values():
        load_function(reference)  # so that a mistake in it stops the server's start, and not a visitor's run
    # Gradio calls its own server as it starts, which a proxy cannot reach.
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if unproxied != "*":
        os.environ["no_proxy"] = ",".join(filter(None, [unproxied, "localhost", host.address]))
    page = build_page(server)
    system_fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    page.launch(
        server_name=host.address,
        server_port=host.port,
        share=host.share,
        auth=host.admits if host.auth else None,
        auth_message=f"<b>SEMIE Explorer</b>. {host.login_hint}",
        # Gradio drops a cookie whose Origin is not the Host, which a proxy may change. TokenGate checks the origin.
        trusted_origins="*" if host.token else None,
        app_kwargs={
            "routes": [scripts_route(), *_CLOSED_ROUTES],
            "middleware": _middleware(host),
        },
        theme=gr.themes.Base(primary_hue="sky", neutral_hue="slate", **system_fonts),
        head=page_head(),
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        max_threads=_THREADS,
        max_file_size=1,  # files arrive through actions, so Gradio's own upload route has no use
        prevent_thread_lock=True,
        quiet=True,
    )
    page.server_app.dependency_overrides[OAuth2PasswordRequestForm] = _login_form
    return page


def serve(host: Host) -> None:
    """Serves the page, prints its link, and blocks until interrupted."""
    page = launch(server := Server(host))
    link = (page.share_url or page.local_url) + (f"#token={host.token}" if host.token else "")
    print(f"SEMIE Explorer is at {link}  (Ctrl-C stops it)", flush=True)
    if host.token:
        print(
            "Anyone with that link can do all that you can in this app. "
            "If you reach this machine through a proxy, open the proxy's address and paste the link into "
            "the box there.",
            flush=True,
        )
    if host.lends_key:
        print(f"Visitors may make {host.allowance:,} requests an hour with your key (--allowance).", flush=True)
    # Compute these replies now, because later they would compete with the slow import of PyTorch.
    for action, args in (("benchmarks.view", {"sources": recorded_sources()}), ("race.recorded", {})):
        server.call({"visitor": "the host", "action": action, "args": args})
    page.block_thread()


def _middleware(host: Host) -> list[Middleware]:
    """Returns the middleware for this host, with the access guard first.

    A public server has no guard, other than Gradio's own password if one is set.
    """
    if host.token:
        return [Middleware(TokenGate, host.token, host.port), Middleware(under_any_folder, TOKEN_SCRIPT)]
    return [Middleware(under_any_folder)] if host.public else [Middleware(owner_only)]


def _view_of(folder: str, **options: Any) -> None:
    """Adds the HTML element that the folder's tab.js draws in."""
    mount = f"(page) => page.mount('{folder}', element.querySelector('.semie'))"
    # The import is shared, because WebKit resolves a second import of a module before that module's top-level `await`
    # has finished (WebKit bug 242740).
    script = f"(window.semiePage ??= import(`${{window.gradio_config.root}}/{PREFIX}/app/shell/mount.js`))"
    gr.HTML(
        html_template="<div class='semie'></div>",
        js_on_load=f"{script}.then({mount})",
        apply_default_css=False,
        padding=False,
        **options,
    )


def _login_form(username: Annotated[str, Form()] = "", password: Annotated[str, Form()] = "") -> Any:
    """Reads the login form and allows an empty user name, which Gradio's own form refuses."""
    return SimpleNamespace(username=username.strip() or "visitor", password=password)


def _check_address(host: Host) -> None:
    if not 0 < host.port < 2**16:
        raise SemieError(f"--port must be from 1 to 65535, not {host.port}.")
    try:
        family = socket.getaddrinfo(host.address, host.port)[0][0]
        socket.create_server((host.address, host.port), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise SemieError(
            f"Cannot serve on {host.address}:{host.port}: {reason}. Try another --host or --port."
        ) from None
