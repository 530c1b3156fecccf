"""Every command that writes a file is killed, interrupted and doubled, and no finished work is lost."""

import gzip
import itertools
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from semie.cli import _parser
from tests.cli.writers import WRITERS, write_inputs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it forks, and sends signals")
STATUS = {"killed": -signal.SIGKILL if os.name == "posix" else None, "interrupted": 130}


@pytest.fixture(scope="module")
def orders():
    command = [sys.executable, "-m", "tests.cli.writers"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        yield process


@pytest.fixture
def semie(orders):
    """Runs a command in a process of its own. It meets its fate at the write with that number, if it makes so many."""

    def run(folder, words, fate="killed", at=0):
        if not folder.exists():
            folder.mkdir()
            write_inputs(folder)
        print(
            json.dumps({"folder": str(folder), "words": words, "fate": fate, "at": at}), file=orders.stdin, flush=True
        )
        return int(orders.stdout.readline())

    return run


def result(file):
    """Returns what the file holds, without its timings."""
    data = file.read_bytes()
    return re.sub(rb'seconds": ?[-+.\de]+', b"", gzip.decompress(data) if file.suffix == ".gz" else data)


def leftovers(folder):
    return [file.name for file in folder.rglob("*") if re.search(r"\.(lock|partial)$|\.unfinished\.", file.name)]


def test_every_command_that_writes_a_file_is_tested():
    [commands] = _parser()._subparsers._group_actions
    flags = {name: set(re.findall(r"--\w+", each.format_usage())) for name, each in commands.choices.items()}
    writing = {name for name, own in flags.items() if own & {"--out", "--csv", "--html", "--verdicts"}} | {"site"}
    assert writing == {name for name, own in flags.items() if "--overwrite" in own}
    assert writing == {writer.words[0] for writer in WRITERS.values()}


@pytest.mark.parametrize("fate", STATUS)
@pytest.mark.parametrize("name", WRITERS)
def test_a_command_that_was_stopped_goes_on_to_the_same_result(semie, tmp_path, name, fate):
    writer = WRITERS[name]
    assert semie(tmp_path / "whole", writer.words) == 0
    # One folder is stopped again and again, each time one write later.
    file, kept = tmp_path / "stopped" / writer.output, b""
    for at in itertools.count(1):
        if (status := semie(tmp_path / "stopped", writer.words, fate, at)) == 0:
            break
        assert status == STATUS[fate]
        if file.suffix == ".jsonl" and file.exists():
            assert file.read_bytes().startswith(kept)
            kept = file.read_bytes()
    assert at > 1 and result(file) == result(tmp_path / "whole" / writer.output)
    assert leftovers(tmp_path / "stopped") == []


@pytest.mark.parametrize("fate", STATUS)
@pytest.mark.parametrize("name", WRITERS)
def test_a_finished_result_outlasts_a_repeat_that_is_stopped(semie, tmp_path, name, fate):
    writer, folder = WRITERS[name], tmp_path / "work"
    assert semie(folder, writer.words) == 0
    finished = result(folder / writer.output)
    for at in itertools.count(1):
        status = semie(folder, writer.words, fate, at)
        assert status in (0, STATUS[fate]) and result(folder / writer.output) == finished
        if status == 0:
            break
    assert leftovers(folder) == []


@pytest.mark.parametrize("name", WRITERS)
def test_a_second_command_on_one_output_is_refused(semie, tmp_path, name):
    writer = WRITERS[name]
    assert semie(tmp_path / "alone", writer.words) == semie(tmp_path / "both", writer.words, "doubled", 1) == 0
    assert (tmp_path / "both" / "second").read_text() == "2"
    assert result(tmp_path / "both" / writer.output) == result(tmp_path / "alone" / writer.output)
