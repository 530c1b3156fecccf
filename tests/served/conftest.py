import pytest

from semie.engine.served import client
from tests.served.mock_server import MockServer
from tests.support import random_table


@pytest.fixture(autouse=True)
def _no_key_and_no_pauses(monkeypatch):
    monkeypatch.delenv(client.KEY_VARIABLE, raising=False)
    monkeypatch.setattr(client, "PAUSES", [0] * len(client.PAUSES))


@pytest.fixture
def mock():
    """Starts a mock of this kind. Its model is `random_table(1)` unless one is given."""
    started = []

    def start(kind="vLLM", model=None, **options):
        started.append(MockServer(kind, *model or random_table(1), **options))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def command(capsys):
    """Runs `semie` in this process, with models of its own."""
    from semie.cli import main

    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
