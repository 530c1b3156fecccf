"""Commands in the places where people run them: behind a proxy, under a scheduler, on a full disk."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

import start
from benchmarks.server import free_port
from semie import load_trace
from semie.app.page import launch
from semie.app.server.actions import Server
from semie.app.server.host import Host
from tests.support import random_engine
from tests.tiny_models import tiny_model, tiny_tokenizer


def test_the_page_starts_behind_a_proxy(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")  # where nothing listens
    page = launch(Server(Host(port=free_port())))
    try:
        assert b"SEMIE Explorer" in build_opener(ProxyHandler({})).open(page.local_url).read()
    finally:
        page.close()


def test_sigterm_saves_the_run_as_ctrl_c_does(semie_cli, monkeypatch, models, tmp_path):
    monkeypatch.setattr(models, "engine", lambda *_: random_engine(0, ends=False))
    monkeypatch.setattr("semie.cli.live.LiveView.show_step", lambda *_: signal.raise_signal(signal.SIGTERM))
    before = signal.getsignal(signal.SIGTERM)
    assert semie_cli("run", "Go on.", "--judge", "exact", "--out", tmp_path / "run.json")[0] == 130
    assert len(load_trace(tmp_path / "run.json").steps) == 1 and signal.getsignal(signal.SIGTERM) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_output_to_a_full_disk_is_one_line(tmp_path):
    (tmp_path / "r.jsonl").write_text('{"response": "5", "answer": "5"}')
    command = [sys.executable, "-m", "semie", "grade", "--dataset", "gsm8k", tmp_path / "r.jsonl"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "semie: Cannot write the output: No space left on device.\n")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("template", "chat template"), ("shapes", "do not have the shapes"), ("tokenizer", "has no tokenizer")],
)
def test_a_broken_model_folder_is_one_whole_line(semie_cli, monkeypatch, models, tmp_path, fault, message):
    monkeypatch.setattr(models, "_held", {})  # or the shared model would be freed
    tiny_model().save_pretrained(tmp_path)
    if fault != "tokenizer":
        tiny_tokenizer().save_pretrained(tmp_path)
    if fault == "template":
        (tmp_path / "chat_template.jinja").write_text("{% for message in %}")
    if fault == "shapes":
        config = json.loads((tmp_path / "config.json").read_text())
        (tmp_path / "config.json").write_text(json.dumps(config | {"intermediate_size": 7}))
    code, _, err = semie_cli("run", "w10", "--model", tmp_path, "--max-tokens", 2)
    assert code == 2 and message in err.splitlines()[-1] and "Traceback" not in err


@pytest.mark.skipif(os.name != "posix", reason="Windows copies the interpreter")
def test_start_mends_an_environment_that_has_no_pip(monkeypatch, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    monkeypatch.setattr(start, "VENV", tmp_path)
    monkeypatch.setattr(start, "PYTHON", tmp_path / "bin/python")
    start.make_venv()
    assert start.PYTHON.is_symlink()
    subprocess.run([start.PYTHON, "-m", "pip", "--version"], check=True)


def test_start_makes_an_environment_where_python_lacks_ensurepip_as_on_colab(monkeypatch, tmp_path):
    commands = []

    def call(command, **options):
        commands.append(command[2:])
        return int("venv" in command and "--without-pip" not in command)

    monkeypatch.setattr(start, "VENV", tmp_path)
    monkeypatch.setattr(start, "PYTHON", tmp_path / "python")
    monkeypatch.setattr("subprocess.call", call)
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    start.make_venv()
    assert commands[-1] == ["pip", "--python", start.PYTHON, "install", "--quiet", "pip"]
