"""The suite's guard against actions that fail unseen, tried on a small suite of its own."""

import re
import sys

from tests.bench.harness import in_a_process

SUITE = """
import subprocess, sys, threading
import pytest
from semie.app.server.actions import ACTIONS, Server
from semie.app.server.host import Host

def provoke():
    ACTIONS["broken"] = lambda visit: 1 / 0
    Server(Host()).call({"visitor": "a visitor", "action": "broken"})

@pytest.fixture(scope="module")
def built():
    provoke()

def test_in_a_thread():
    (thread := threading.Thread(target=provoke)).start()
    thread.join()

def test_in_a_process():
    subprocess.run([sys.executable, "-c", "import logging; logging.getLogger('semie').error('An action failed')"])

def test_in_a_fixture(built):
    pass

@pytest.mark.action_fails
def test_marked():
    provoke()

@pytest.mark.action_fails
def test_marked_in_vain():
    pass

def test_quiet():
    pass
"""


def test_a_failed_action_fails_the_test_unless_it_is_marked(tmp_path):
    (tmp_path / "test_small.py").write_text(SUITE)
    done = in_a_process([sys.executable, "-m", "pytest", "-p", "tests.failed_actions", "-v", "--tb=no"], cwd=tmp_path)
    assert dict(re.findall(r"::test_(\w+) ([A-Z]+)", done.stdout)) == {
        "in_a_thread": "FAILED",
        "in_a_process": "FAILED",
        "in_a_fixture": "ERROR",
        "marked": "PASSED",
        "marked_in_vain": "FAILED",
        "quiet": "PASSED",
    }
