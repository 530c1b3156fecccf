"""The way to a server: deadlines, rate limits and proxies."""

import base64
import shutil
import socket
import ssl
import subprocess
import sys
from types import SimpleNamespace

import pytest

import semie
from semie import SemieError
from semie.engine.served import client
from tests.served.mock_server import ANSWERS
from tests.support import finish

REAL_PAUSES = client.PAUSES


def test_the_timeout_ends_a_reply_that_trickles_in(mock):
    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url, timeout=1)
    server.faults.append("trickle")
    with pytest.raises(SemieError, match="gave no reply within 1 s"):
        finish(engine, decoder="greedy")


@pytest.fixture
def pauses(monkeypatch):
    """The real pauses, noted and not waited for."""
    noted = []
    monkeypatch.setattr(client, "PAUSES", REAL_PAUSES)
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=noted.append))
    return noted


def test_a_rate_limit_is_waited_out_for_a_minute(mock, pauses):
    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url)
    server.service = lambda body, reply: (429, {}) if sum(pauses) < 60 else (200, reply)
    assert finish(engine, decoder="greedy").answer.text == "It is 4"


def test_a_request_keeps_waiting_while_others_get_through(mock, monkeypatch):
    server, refused = mock("chat", ANSWERS), []
    connection = client.Client(server.url, 60)
    server.service = lambda body, reply: (200, reply) if len(refused) == 20 else (429, {})

    def another_gets_through(seconds):
        refused.append(connection.call(f"{server.url}/models", None, bool))

    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=another_gets_through))
    assert connection.call(f"{server.url}/chat/completions", {"max_tokens": 9}, bool)


def test_the_proxy_carries_all_but_loopback(mock, monkeypatch):
    def loopback_only(host, *arguments, look_up=socket.getaddrinfo):
        if host != "127.0.0.1":
            raise socket.gaierror
        return look_up(host, *arguments)

    proxy, local = mock("chat", ANSWERS), mock("chat", ANSWERS)
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("http_proxy", f"me:p%40ss@127.0.0.1:{proxy.server_port}")
    monkeypatch.setenv("no_proxy", "inside.invalid")
    semie.connect(local.url)
    with pytest.raises(SemieError, match="Is it running"):
        semie.connect("http://inside.invalid/v1")
    assert proxy.requests == []
    assert finish(semie.connect("http://hosted.invalid/v1"), decoder="greedy").answer.text == "It is 4"
    assert proxy.headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    proxy.close()
    with pytest.raises(SemieError, match="through the proxy"):
        semie.connect("http://hosted.invalid/v1")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs Linux and openssl")
def test_a_python_with_no_certificates_trusts_those_of_the_system_and_no_others(mock, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = mock("chat", ANSWERS, tls=tls)
    # Python's own places are empty, as in python.org's build for macOS.
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "absent"))
    with pytest.raises(SemieError, match="no secure connection that can be trusted"):
        semie.connect(server.url)
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(certificate)])  # the system's store on Linux
    assert finish(semie.connect(server.url), decoder="greedy").answer.text == "It is 4"
