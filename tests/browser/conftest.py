"""A real server on loopback, and real Chromium. Any console error or request to another host fails the test."""

import re
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from gradio.context import Context
from playwright.sync_api import expect
from starlette.responses import FileResponse

from benchmarks.server import chromium as launch_chromium
from benchmarks.server import free_port
from semie.app.page import launch
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.errors import SemieError
from tests.browser.helpers import UNFOLD
from tests.browser.warm_tab import WarmTab

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    # A page lives for seconds, so an emulated GPU and optimising its scripts cost more than they save.
    with launch_chromium("--disable-gpu", "--js-flags=--no-opt --no-maglev") as browser:
        yield browser


@pytest.fixture(scope="session")
def shared_judges(models):
    """Gradio never frees a server, so each one's own copy of the judges' models would fill the memory."""
    models.nli()  # imported now, since pytest walks the loggers while a server's thread would be adding some
    return models.nli, models.embedder


@pytest.fixture(scope="session")
def warm_tab(chromium):
    return WarmTab(chromium.new_context())


@pytest.fixture(autouse=True)
def cached_scripts(monkeypatch):
    """Lets the browser keep the page's scripts, which it would otherwise ask about, one by one, at every load."""

    def cached_file(*arguments, **options):
        return FileResponse(*arguments, **options | {"headers": {"Cache-Control": "max-age=86400"}})

    monkeypatch.setattr("semie.app.server.scripts.FileResponse", cached_file)


@pytest.fixture(scope="session")
def ports():
    """Those of closed servers are taken again, since the browser keeps scripts by their address."""
    return []


@pytest.fixture(scope="module")
def serve(shared_judges, ports):
    """Starts the page. `engine` stands in for the language model; `offline` makes every model unavailable.

    Its runs are SEMIE's unless `decoder` says otherwise, since five-token steps suit a table model's short texts.
    """
    pages = []

    def start(engine=None, offline=False, port=None, decoder="semie", **options):
        port = port or (ports.pop() if ports else free_port())
        server = Server(Host(port=port, **{"model": engine.name if engine else None} | options))
        held = server.models._models
        if engine:
            held.fetch, held.engine = lambda name: None, lambda name, dtype=None: engine
        if engine or offline:
            server.models.must_download = lambda name: False  # whichever models this machine has
        if offline:
            held.fetch = held._get = no_model
            server.call = without_warming_up(server.call)
        else:
            held.nli, held.embedder = shared_judges
        Context.id = 0  # as in a new process, so that a page can outlive its server
        with patch("semie.app.form.FIRST_DECODER", decoder):
            pages.append(page := launch(server))

        def restart():
            page.close()
            return start(engine, offline, port, decoder, **options)

        server.url, server.restart = f"http://127.0.0.1:{port}/", restart
        return server

    def close_all_but(count):
        while len(pages) > count:
            pages[-1].close()
            ports[:] = dict.fromkeys([*ports, pages.pop().server_port])
        ports[:] = [port for port in ports if port not in {page.server_port for page in pages}]

    start.pages, start.close_all_but = pages, close_all_but
    yield start
    close_all_but(0)


@pytest.fixture(autouse=True)
def close_the_tests_own_servers(serve):
    shared = len(serve.pages)
    yield
    serve.close_all_but(shared)


def without_warming_up(call):
    """The error of a failed warm-up has its own test, and would cover part of the page in the others."""
    return lambda message, *more: {"result": ""} if message.get("action") == "shell.warm_up" else call(message, *more)


def no_model(*arguments):
    raise SemieError("That model is not downloaded yet, and there is no network.")


@pytest.fixture
def visit(chromium, warm_tab):
    """Opens a URL as a new visitor, and waits for the first tree. `tolerated` matches console errors to expect.

    Unless `unfolded` is false, the visitor has opened every folded part, so that each control is within reach.
    """
    pages, faults, opened = [], [], ExitStack()

    def new_tab(url):
        """The warm tab goes to the test's first visit of a server. A file would make it forget its scripts."""
        if pages or url.startswith("file:"):
            return opened.enter_context(chromium.new_context()).new_page()
        return opened.enter_context(warm_tab.lent_for(url))

    def open_page(url, width=1440, height=900, dark=False, first=".s-step", tolerated="$^", unfolded=True):
        pages.append(page := new_tab(url))
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme="dark" if dark else "light", reduced_motion="no-preference")
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda m: m.type == "error" and not re.search(tolerated, m.text) and faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on(
            "request", lambda request: request.url.startswith(local) or faults.append(f"a request to {request.url}")
        )
        if unfolded:
            page.add_init_script(UNFOLD)
        page.goto(url)
        page.wait_for_selector(first)
        return page

    with opened:
        yield open_page
        seen = list(faults)  # before leaving the pages breaks off their requests
    assert seen == []
