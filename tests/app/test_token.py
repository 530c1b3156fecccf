"""`semie --token`: who is let in, and with which rights."""

import re
import subprocess
import sys

import httpx
import pytest

from benchmarks.server import free_port
from semie import SemieError
from semie.app.server.host import Host

OWN = "https://gpu.example"  # only ever a header's value
CALL = "/gradio_api/component_server/"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The real command's address and token, and the file with all else that it prints."""
    log, port = tmp_path_factory.mktemp("token") / "log", free_port()
    command = [sys.executable, "-m", "semie", "--token", "--port", str(port)]
    with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server:
        try:
            address, token = re.search(r"(http://\S+)#token=(\S{43}) ", server.stdout.readline()).groups()
            yield address, token, log
        finally:
            server.kill()
    print(log.read_text(), file=sys.stderr)  # where the suite looks for a failed action


@pytest.fixture
def client(served):
    """It comes as through a proxy, with another Host."""
    headers = {"Host": "inner.example", "X-Forwarded-For": "127.0.0.1"}
    with httpx.Client(base_url=served[0], headers=headers, trust_env=False, timeout=60) as client:
        yield client


def enter(client, token):
    reply = client.post("/enter", headers={"X-Semie-Token": token, "Origin": OWN})
    client.headers["Cookie"] = reply.headers.get("Set-Cookie", "").partition(";")[0]
    return reply


def action(client, name, **args):
    component = next(
        each["id"] for each in client.get("/config").json()["components"] if each["props"].get("server_fns")
    )
    data = {"visitor": "visitor-1", "action": name, "args": args}
    return {"data": data, "component_id": component, "fn_name": "call", "session_hash": "s"}


def test_without_the_token_there_is_only_the_page_that_asks_for_it(served, client):
    _, token, _ = served
    for guess in ("", "guess", token[:-1], f"{token}x"):
        assert enter(client, guess).status_code == 401
    client.headers["Cookie"] = f"semie-{client.base_url.port}={token}"
    assert "Paste the token" in client.get("/").text and token not in client.get("/").text
    for path in ("/config", "/scripts/app/shell/store.js", "/gradio_api/info", f"/config?token={token}"):
        assert client.get(path).status_code == 401
    assert client.post(CALL, json={}).status_code == 401
    assert httpx.get(f"{served[0]}config", trust_env=False).status_code == 401  # also on the machine itself


def test_its_holder_is_the_owner_and_the_token_comes_back_nowhere(served, client):
    _, token, log = served
    cookie = enter(client, token).headers["Set-Cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    page, config = client.get("/"), client.get("/config")
    assert '\\"shared\\":false' in config.text and "gradio_config" in page.text
    assert page.headers["Content-Security-Policy"] == "frame-ancestors 'self'"
    reply = client.post(CALL, json=action(client, "explore.recordings"), headers={"Origin": OWN})
    assert reply.json()["result"]
    assert token not in cookie + page.text + config.text + reply.text + log.read_text() + repr(Host(token=token))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": f"{OWN}:8443"},
        {"Origin": "http://inner.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "empty", "Origin": OWN},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_is_refused_though_the_browser_sends_the_cookie(served, client, headers):
    enter(client, served[1])
    assert client.post(CALL, json=action(client, "explore.recordings"), headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success


def test_a_token_keeps_any_address_private_and_goes_with_no_strangers():
    assert Host(address="0.0.0.0").public and not Host(address="0.0.0.0", token="secret").public
    for strangers in ({"auth": "sesame"}, {"share": True}):
        with pytest.raises(SemieError, match="--token is for you alone"):
            Host(token="secret", **strangers)
