"""Runs the tests of the scripts that need no browser, which are the *.test.js files beside this one."""

import os
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest

# The Node.js that comes with playwright is recent, and needs no installation of its own.
NODE = files("playwright") / "driver" / ("node.exe" if os.name == "nt" else "node")


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda file: file.name)
def test_in_node(file):
    done = subprocess.run([NODE, "--test", file], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
