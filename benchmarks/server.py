"""The real `semie` command, serving on loopback for as long as a measurement takes."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(*flags: str) -> Iterator[tuple[str, int]]:
    """The page's address and the server's process id."""
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-m", "semie", "--port", str(port), *flags], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout and server.stdout.readline(), "the server did not start"
            yield f"http://127.0.0.1:{port}/", server.pid
        finally:
            server.kill()


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
