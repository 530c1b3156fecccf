"""Starts the real `semie` server on loopback for a measurement, and makes requests to it."""

import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import urllib3

from start import BROWSERS


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(*flags: str) -> Iterator[tuple[str, int]]:
    """Runs the server with these flags, and yields the page's address and the server's process id."""
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-m", "semie", "--port", str(port), *flags], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout and server.stdout.readline(), "the server did not start"
            yield f"http://127.0.0.1:{port}/", server.pid
        finally:
            server.kill()


class Visitor:
    """Makes the requests that the page's script makes."""

    def __init__(self, url: str) -> None:
        self._address, self._key = f"{url}gradio_api/component_server/", secrets.token_hex(8)
        self._http = urllib3.PoolManager(retries=False, timeout=600)
        components = self._http.request("GET", f"{url}config").json()["components"]
        self._component = next(each["id"] for each in components if each["props"].get("server_fns"))

    def ask(self, action: str, ticket: str = "", **args: Any) -> Any:
        """Calls an action and returns its result, or None if the request was stopped."""
        reply = self.send(action, ticket, args)
        assert "error" not in reply, reply
        return reply.get("result")

    def step(self, run: str, have: int, ticket: str = "") -> dict[str, Any]:
        """Asks for the run's next step, and returns the whole reply, including any error."""
        return self.send("jobs.advance", ticket, {"job": {"kind": "run", "id": run, "have": {run: have}}})

    def send(self, action: str, ticket: str, args: dict[str, Any]) -> dict[str, Any]:
        data = {"visitor": self._key, "action": action, "args": args, "ticket": ticket}
        body = {"data": data, "component_id": self._component, "fn_name": "call", "session_hash": "benchmark"}
        return self._http.request("POST", self._address, json=body).json()


@contextmanager
def chromium(*flags: str) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking", *flags])
