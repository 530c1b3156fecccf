"""Every cluster here lives in network and process namespaces of its own, where loopback is all there is."""

import json
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from semie.bench.running.ray_cluster import Shares, shares
from tests.bench.harness import arguments, command, in_a_process, questions, rows

ISOLATED = ["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"]

# With SCENE set, both workers meet here, and the first to see rows in the folder is killed.
JUDGE = """
import json, os, pathlib, signal, time
import psutil

def same(a, b):
    if scene := os.environ.get("SCENE"):
        scene = pathlib.Path(scene)
        (scene / f"worker-{os.getpid()}").touch()
        while len(list(scene.glob("worker-*"))) < 2:
            time.sleep(0.05)
        if (scene / "out/results.jsonl").exists() and first(scene / "killed"):
            sockets = [(s.laddr.ip, s.raddr.ip if s.raddr else s.laddr.ip) for s in psutil.net_connections("tcp")]
            programs = [" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"])]
            (scene / "killed").write_text(json.dumps({"sockets": sockets, "programs": programs}))
            os.kill(os.getpid(), signal.SIGKILL)
    return a[-1:] == b[-1:]

def first(marker):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True

def fatal(a, b):
    os.kill(os.getpid(), signal.SIGKILL)
"""

# Holds a cluster open while other processes join it.
HOST = """
import json, subprocess, sys
from semie.bench.running.ray_cluster import connected

with connected("") as ray:
    address = ray.get_runtime_context().gcs_address
    ended = [subprocess.run([*job, "--ray", address], capture_output=True, text=True) for job in json.load(sys.stdin)]
print(json.dumps([(job.returncode, job.stderr) for job in ended]))
"""


@pytest.fixture
def isolated(tmp_path):
    pytest.importorskip("ray")
    if not shutil.which("bwrap") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("needs bubblewrap for a network namespace")
    (tmp_path / "judge.py").write_text(JUDGE)
    # Short, because Ray keeps Unix sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        yield lambda words, env=None, **options: in_a_process(
            [*ISOLATED, *words], cwd=tmp_path, env={"RAY_TMPDIR": scratch} | (env or {}), **options
        )


def test_two_workers_give_the_rows_of_a_plain_run_though_one_is_killed(tmp_path, isolated):
    dataset, flags = questions(tmp_path), ("--judge", "judge.py:same", "--budgets", "2,3")
    flags += ("--decoders", "semie,greedy,self-consistency,eden,semie-plus,adaptive-consistency")
    assert in_a_process(command(*arguments(dataset, "plain", *flags)), cwd=tmp_path).returncode == 0
    ended = isolated(command(*arguments(dataset, "out", *flags, "--ray", "--workers", 2)), {"SCENE": str(tmp_path)})
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.count("A worker died. Its") == 1 and "Its 0 unfinished" not in ended.stderr
    assert len(rows(tmp_path / "out")) == 12 * 6 * 2
    assert rows(tmp_path / "out") == rows(tmp_path / "plain")

    seen = json.loads((tmp_path / "killed").read_text())
    assert {ip.removeprefix("::ffff:") for ends in seen["sockets"] for ip in ends} == {"127.0.0.1"}
    assert sum(program.startswith("ray::Worker") for program in seen["programs"]) == 2
    assert not any("dashboard/dashboard.py" in program for program in seen["programs"])


def test_a_running_cluster_is_joined_by_its_address_and_failures_are_one_line(tmp_path, isolated):
    dataset, flags = questions(tmp_path, 3), ("--decoders", "semie", "--judge")
    jobs = [command(*arguments(dataset, name, *flags, f"judge.py:{name}")) for name in ("same", "absent", "fatal")]
    host = isolated([sys.executable, "-c", HOST], input=json.dumps(jobs))
    assert host.returncode == 0, host.stderr
    same, absent, fatal = json.loads(host.stdout.splitlines()[-1])
    assert (same[0], len(rows(tmp_path / "same"))) == (0, 9)
    assert (absent[0], absent[1].splitlines()[-1]) == (2, "semie: judge.py defines no function 'absent'.")
    assert fatal[0] == 2 and "semie: A worker died 3 times in a row." in fatal[1]


def test_an_address_with_no_cluster_is_refused_at_once(tmp_path, isolated):
    ended = isolated(command(*arguments(questions(tmp_path), "out", "--ray", "127.0.0.1:6379")))
    assert ended.returncode == 2
    assert ended.stderr.startswith("semie: Cannot join the Ray cluster at 127.0.0.1:6379")


def test_without_ray_the_extra_is_named(tmp_path, semie_cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    before = dict(os.environ)
    code, _, error = semie_cli(*arguments(questions(tmp_path), tmp_path / "out", "--ray"))
    assert code == 2 and "pip install ray" in error
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("nodes", "workers", "expected"),
    [
        ([{"CPU": 8}], None, Shares(1, 8, 0)),
        ([{"CPU": 8}, {"CPU": 4}, {}], 4, Shares(4, 2, 0)),
        ([{"CPU": 2}], 3, Shares(3, 0, 0)),
        ([{"CPU": 4}, {"CPU": 32, "GPU": 4}, {"CPU": 32, "GPU": 2}], None, Shares(6, 8, 1)),
        ([{"CPU": 12, "GPU": 2}], 5, Shares(5, 2, 0.333)),
    ],
)
def test_every_worker_fits(nodes, workers, expected):
    assert shares(nodes, workers) == expected
