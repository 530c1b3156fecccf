"""A real server on loopback, and real Chromium. Any console error or request to another host fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import free_port
from semie.app.page import launch
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.errors import SemieError

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def serve():
    """Starts the page. `engine` stands in for the language model; `offline` makes every model unavailable."""
    pages = []

    def start(engine=None, offline=False, **options):
        port = free_port()
        server = Server(Host(port=port, **{"model": engine.name if engine else None} | options))
        held = server.models._models
        if engine:
            held.fetch, held.engine = lambda name: None, lambda name: engine
        if offline:
            held.fetch = held.engine = held.nli = held.embedder = no_model
        pages.append(launch(server))
        server.url = f"http://127.0.0.1:{port}/"
        return server

    yield start
    for page in pages:
        page.close()


def no_model(name=None):
    raise SemieError("That model is not downloaded yet, and there is no network.")


@pytest.fixture
def visit(chromium):
    """Opens a URL as a new visitor, and waits for the first tree."""
    contexts, faults = [], []

    def open_page(url, width=1440, height=900, dark=False):
        viewport = {"width": width, "height": height}
        contexts.append(chromium.new_context(viewport=viewport, color_scheme="dark" if dark else "light"))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on(
            "request", lambda request: request.url.startswith(local) or faults.append(f"a request to {request.url}")
        )
        page.goto(url)
        page.wait_for_selector(".s-step")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
