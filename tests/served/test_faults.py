"""Servers that are down, slow, busy, cut off or wrong, and where the key may go."""

import json
import logging
import pickle
import shlex

import pytest

import semie
from semie import SemieError
from semie.engine.served.client import KEY_VARIABLE
from semie.engine.served.server import ModelServer
from semie.models import Models
from tests.support import finish, random_table, start, untimed

KEY = "sk-made-up-for-this-test"


def choice(**changes):
    return lambda reply: reply["choices"][0].update(changes)


def drop_the_last(reply):
    for column in reply["choices"][0]["logprobs"].values():
        column.pop()


def drop_the_end(reply):
    reply["choices"][0]["finish_reason"] = "stop"


def raw_logits(reply):
    reply["choices"][0]["logprobs"]["token_logprobs"][0] = 11.5


def test_passing_faults_are_retried_and_change_nothing(mock):
    server = mock()
    engine = semie.connect(server.url)
    clean = finish(engine, max_tokens=10)
    server.faults += [429, "cut", 503, 500]
    assert untimed(finish(engine, max_tokens=10).steps) == untimed(clean.steps)
    assert not server.faults


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (429, r"is limiting requests \(HTTP 429\): No luck for"),
        (503, r"failed \(HTTP 503\)"),
        (400, r"refused \(HTTP 400\)"),
        (307, "points to another address"),
        ("cut", "broke off its reply"),
        ("slow", "gave no reply within 2 s"),
        (choice(logprobs=None), "not in the expected form"),
        (choice(finish_reason="abort"), "gave up in the middle"),
        (drop_the_last, "log probabilities for 4 of a rollout's 5 tokens"),
        (drop_the_end, "left out the token that ended a sample"),
        (raw_logits, "not log probabilities"),
    ],
)
def test_a_lasting_fault_is_one_line_and_the_same_run_goes_on_afterwards(mock, fault, message):
    server = mock(model=random_table(1, ends=False))
    engine = semie.connect(server.url, timeout=2 if fault == "slow" else 60)
    run = start(engine, rollouts=1, max_tokens=15)
    next(run)
    server.faults += [fault] * (1 if callable(fault) else 10)
    with pytest.raises(SemieError, match=message) as raised:
        next(run)
    assert "\n" not in str(raised.value)
    assert not any("elsewhere" in path for path, _ in server.requests)
    server.faults.clear()
    assert untimed(run.finish().steps) == untimed(finish(engine, rollouts=1, max_tokens=15).steps)


def test_the_command_keeps_a_broken_run_and_resumes_it(mock, command, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    server = mock(model=random_table(1, ends=False))
    flags = ("--server", server.url, "--judge", "exact", "--rollouts", 1, "--max-tokens", 15)
    assert command("run", "Hi", *flags, "--out", tmp_path / "clean.json")[0] == 0
    server.faults += [None] * (len(server.generated) - 1) + [503] * 7
    code, _, error = command("run", "Hi", *flags)
    assert (code, error.count("\n")) == (2, 1)
    kept = shlex.split(error.partition("--resume")[2])[0]
    assert len(semie.load_trace(kept).steps) == 2

    server.requests.clear()
    assert "Name the server with --server" in command("run", "--resume", kept)[2]
    assert "its seed is 0" in command("run", "--resume", kept, "--server", server.url, "--seed", 1)[2]
    assert server.requests == []
    assert command("run", "--resume", kept, "--server", server.url, "--out", kept)[0] == 0
    assert untimed(semie.load_trace(kept).steps) == untimed(semie.load_trace(tmp_path / "clean.json").steps)


def test_a_benchmark_that_broke_off_ends_with_the_rows_of_one_that_did_not(mock, command, tmp_path):
    def bench(folder):
        flags = ("--decoders", "semie", "--budgets", 2, "--limit", 3, "--parallel", 1, "--max-tokens", 8)
        code, _, error = command(
            "bench",
            "--dataset",
            "word-problems",
            "--judge",
            "exact",
            *flags,
            "--server",
            server.url,
            "--out",
            tmp_path / folder,
        )
        rows = map(json.loads, (tmp_path / folder / "results.jsonl").read_text().splitlines())
        return code, error, [(row["problem"], row["generated_tokens"]) for row in rows]

    server = mock()
    clean = bench("clean")[2]
    server.faults += [None] * (len(server.generated) - 1) + [400]
    code, error, rows = bench("broken")
    assert (code, rows) == (2, clean[:2])
    assert error.splitlines()[-1].startswith("semie: The model server refused")
    assert bench("broken")[2] == clean


def test_models_go_to_a_ray_worker_with_no_key(mock, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    models = Models(server=ModelServer(mock(key=KEY).url))
    models.engine()
    assert KEY.encode() not in pickle.dumps(models)
    assert pickle.loads(pickle.dumps(models)).engine().served.kind == "vLLM"


def test_a_server_that_is_down_is_named(mock, command):
    server = mock()
    server.close()
    for words in (["run", "Hi"], ["app"]):
        error = f"semie: {server.url}: The model server cannot be reached. Is it running?\n"
        assert command(*words, "--server", server.url) == (2, "", error)


def test_the_key_goes_to_the_server_and_nowhere_else(mock, command, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    server = mock(key=KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def output(key=None, url=server.url):
        if key:
            monkeypatch.setenv(KEY_VARIABLE, key)
        text = "".join(command("run", "Hi", "--server", url, "--judge", "exact", "--max-tokens", 4, "--json")[1:])
        assert KEY not in text + caplog.text
        return text

    assert f"wants a key: set {KEY_VARIABLE}" in output()
    assert "does not accept the key" in output(f"{KEY}-old")
    assert "holds a line break" in output(f"{KEY}\nmore")
    assert '"status":"finished"' in output(f"{KEY}\n")
    assert "no password and no query" in output(url=server.url.replace("//", f"//me:{KEY}@"))
    assert "no password and no query" in output(url=f"{server.url}?key={KEY}")
    server.faults += [400] * 2
    assert "No luck for Bearer [key]" in output()


def test_addresses_and_model_names_are_checked(mock):
    server = mock(models=("big:latest", "small"))
    for url in ("", "127.0.0.1:8080", "ftp://127.0.0.1/v1", "http://"):
        with pytest.raises(SemieError, match="must be an address such as"):
            semie.connect(url)
    with pytest.raises(SemieError, match=r"Name the server's model with --model\. It lists big:latest, small\."):
        semie.connect(server.url)
    with pytest.raises(SemieError, match="has no model tiny"):
        semie.connect(server.url, "tiny")
    for url in (server.url.removesuffix("/v1"), f"{server.url}/", f"{server.url}/chat/completions"):
        assert semie.connect(url, "big").name == "big:latest (served)"
