"""The page under a sub-path of a real nginx on loopback, as Jupyter or a rented machine serves it."""

import os
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks.server import free_port
from semie.trace.file import trace_to_json
from tests.browser.helpers import open_tab, play_fast, saved_trace
from tests.support import random_engine

NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
TOKEN = "made-up-for-this-test"
FOLDER = "/user/ada/proxy/7860/"
# A bare nginx gives the server its own address as Host. Most proxies pass on the browser's, or name it in a header.
HEADERS = {
    "bare": "",
    "forwarding": "proxy_http_version 1.1; proxy_set_header Host inner.invalid; "
    "proxy_set_header X-Forwarded-Host $http_host; proxy_set_header X-Forwarded-For $remote_addr;",
}

pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx")


@pytest.fixture
def proxy(tmp_path):
    """Starts nginx before a server. Outside FOLDER it serves only /elsewhere, a blank page, on a second port."""
    started = []

    def start(server, kind="bare"):
        port, other_port, log = free_port(), free_port(), tmp_path / "access.log"
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (tmp_path / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}
            http {{
                access_log {log}; {" ".join(f"{each}_temp_path {tmp_path}/{each};" for each in kinds)}
                server {{ listen 127.0.0.1:{port}; location {FOLDER} {{ proxy_pass {server.url}; {HEADERS[kind]} }} }}
                server {{ listen 127.0.0.1:{other_port}; default_type text/html; return 200 "<p>elsewhere</p>"; }}
            }}""")
        started.append(subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        while True:
            assert started[-1].poll() is None, "nginx did not start"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        url, elsewhere = f"http://127.0.0.1:{port}{FOLDER}", f"http://127.0.0.1:{other_port}/elsewhere"
        return SimpleNamespace(url=url, elsewhere=elsewhere, log=log)

    yield start
    for nginx in started:
        nginx.terminate()
        nginx.wait()


@pytest.mark.parametrize("kind", HEADERS)
def test_the_link_makes_its_holder_the_owner_under_a_sub_path_and_then_leaves_no_mark(serve, visit, proxy, kind):
    front = proxy(serve(random_engine(0), token=TOKEN), kind)
    page = visit(f"{front.url}#token={TOKEN}")
    play_fast(page, "prompt", **{"Judge/Meaning": "exact"})
    trace = saved_trace(page)
    assert trace.status == "finished" and TOKEN not in trace_to_json(trace)
    assert page.evaluate("import('./scripts/app/shell/server.js').then(({ form }) => form.shared)") is False
    open_tab(page, "Learn")
    expect(page.locator(".s-lesson:visible").first).to_be_visible()

    fetched = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert len(fetched) > 20 and [url for url in fetched if not url.startswith(front.url)] == []
    assert page.url.startswith(f"{front.url}#tab=") and TOKEN not in page.url + str(page.context.cookies())
    assert "component_server" in front.log.read_text() and TOKEN not in front.log.read_text()

    # The link again, in a browser that is already let in, keeps its place and loses its token.
    page.goto(f"{front.url}#token={TOKEN}&lesson=3")
    expect(page.locator(".s-lesson[data-page=width]")).to_be_visible()
    page.wait_for_url(lambda url: "lesson=" in url and TOKEN not in url)


def test_a_copied_link_asks_for_the_token_and_another_site_gets_nothing(serve, visit, proxy):
    front = proxy(serve(random_engine(0), token=TOKEN))
    page = visit(f"{front.url}#lesson=3", first="input", tolerated="40[13]|CORS|ERR_FAILED|frame|favicon")
    page.get_by_label("Token").fill("a guess, with é")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    page.get_by_label("Token").fill(f"http://127.0.0.1:7860/#token={TOKEN}")
    page.keyboard.press("Enter")
    expect(page.locator(".s-lesson[data-page=width]")).to_be_visible()

    # Another port is the same site to a cookie, so the browser sends it along.
    page.goto(front.elsewhere)
    send = "(url) => fetch(url, { method: 'POST', credentials: 'include', mode: 'no-cors', body: '{}' })"
    with page.expect_response("**/component_server/?from=elsewhere") as sent:
        page.evaluate(
            f"(url) => void ({send})(url).catch(() => {{}})", f"{front.url}gradio_api/component_server/?from=elsewhere"
        )
    assert sent.value.status == 403 and "semie-" in sent.value.request.all_headers()["cookie"]


def test_a_password_works_under_a_sub_path_too(serve, visit, proxy):
    front = proxy(serve(random_engine(0), auth="sesame"), "forwarding")
    page = visit(front.url, first="input[type=password]", tolerated="401")
    page.locator("input[type=password]").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".s-step").first).to_be_visible()


def test_without_a_token_the_refusal_names_it(serve, proxy, chromium):
    with chromium.new_context() as context:
        reply = context.new_page().goto(proxy(serve(random_engine(0))).url)
        assert reply.status == 403 and "start it with --token" in reply.text()
