"""The three ways to use the product, each ready to be timed: the page, the command line and Python."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import semie

_PATIENCE_MS = 900_000
_JOB_IS_DONE = """async (kind) => {
  const { work } = await import("./scripts/app/shell/store.js");
  while (!work.ofKind(kind).some((job) => job.done === job.total)) {
    const error = document.querySelector(".s-error")?.innerText;
    if (error) throw new Error(error);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}"""


class Ways:
    """What a feature needs to be run, and the seconds that it took each way."""

    def __init__(self, browser: Any, url: str, folder: Path) -> None:
        self._browser, self._url, self.folder = browser, url, folder
        self.seconds: dict[str, float] = {}

    @cached_property
    def model(self) -> semie.Engine:
        return semie.load()

    @contextmanager
    def timing(self, way: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[way] = time.perf_counter() - started

    def command(self, *arguments: object) -> None:
        """Times a command in a new process, so that starting Python and loading the models count."""
        with self.timing("command"):
            whole = [sys.executable, "-m", "semie", *map(str, arguments)]
            done = subprocess.run(whole, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    @contextmanager
    def page(self, address: str = "") -> Iterator["Page"]:
        """Opens the page as a new visitor, once the server has loaded its models."""
        with self._browser.new_context(viewport={"width": 1440, "height": 900}) as context:
            context.set_default_timeout(_PATIENCE_MS)
            tab = context.new_page()
            tab.goto(self._url)
            tab.wait_for_selector("text=/is ready/")
            tab.evaluate("(address) => address && (location.hash = address)", address)
            yield Page(tab)


class Page:
    def __init__(self, tab: Any) -> None:
        self.tab = tab

    def click(self, name: str) -> None:
        self.tab.get_by_role("button", name=name, exact=True).locator("visible=true").click()

    def fill(self, label: str, text: str) -> None:
        self.tab.get_by_label(label, exact=True).locator("visible=true").fill(text)

    def upload(self, label: str, file: Path) -> None:
        self.tab.locator(f'input[type=file][aria-label="{label}"]').set_input_files(file)

    def see(self, selector: str) -> None:
        """Waits until a match is visible, and the browser has painted it."""
        self.tab.locator(selector).locator("visible=true").first.wait_for()
        self.tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def finish(self, kind: str) -> None:
        """Waits until the visitor's job of this kind is done."""
        self.tab.evaluate(_JOB_IS_DONE, kind)
