"""No command destroys a file, and each can be repeated on its own output."""

import gzip
import shutil
from pathlib import Path

import pytest

from semie import SemieError, load_trace, save_trace
from semie.search.run import Run
from tests.support import finish, random_engine, untimed

RUN = "run Hi --judge exact --model table --max-tokens 20"
BENCH = "bench --dataset word-problems --limit 1 --decoders greedy --budgets 1 --max-tokens 3 --model table --out"
WRITERS = {
    f"{RUN} --out out.json": "out.json",
    f"{RUN} --out out.json.gz": "out.json.gz",
    "cluster samples.txt --judge exact --csv out.csv": "out.csv",
    "export trace.json --html out.html": "out.html",
    "report results --csv out.csv": "out.csv",
    f"{BENCH} .": "plan.json",
    f"{BENCH} ./": "request.json",
}
OTHER_KINDS = [
    b"group,question,answer\n1,Why?,Because\n",
    b'{"format": "mine", "dataset": "mine"}',
    b"<!doctype html><title>My page</title>",
    gzip.compress(b"notes"),
]


@pytest.fixture
def semie(semie_cli, models, monkeypatch, tmp_path):
    """Runs a command on a table model, and counts the times that it was loaded."""

    def run(words):
        return semie_cli(*words.split())

    run.loads = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(models, "engine", lambda *_: run.loads.append(1) or random_engine(0, ends=False))
    Path("samples.txt").write_text("Oslo\nBergen\n")
    save_trace(finish(random_engine(0)), "trace.json")
    shutil.copytree(Path(__file__).parents[1] / "fixtures/version-1/results", "results")
    return run


@pytest.fixture
def in_step(monkeypatch):
    """Calls a function once a run has this many steps, and is about to take another."""
    take_step = Run.__next__

    def arrange(finished, happen):
        def next_step(run):
            return happen() if len(run.trace.steps) == finished else take_step(run)

        monkeypatch.setattr(Run, "__next__", next_step)

    return arrange


def fail():
    raise SemieError("Out of luck.")


@pytest.mark.parametrize(("words", "name"), WRITERS.items())
def test_an_output_replaces_only_its_own_kind(semie, words, name):
    for content in OTHER_KINDS:
        Path(name).write_bytes(content)
        before = sorted(Path().iterdir())
        code, _, error = semie(words)
        assert (code, name in error, Path(name).read_bytes()) == (2, True, content)
        assert (semie.loads, sorted(Path().iterdir())) == ([], before)
    Path(name).write_bytes(b"")
    assert (semie(words)[0], semie(words)[0]) == (0, 0) and Path(name).read_bytes()


def test_a_collection_of_traces_is_not_a_trace(semie):
    Path("all.jsonl").write_text(both := f"{Path('trace.json').read_text()}\n" * 2)
    assert (semie(f"{RUN} --out all.jsonl")[0], Path("all.jsonl").read_text()) == (2, both)


@pytest.mark.parametrize("name", ["index.html", "replies", "scripts/plotly.js"])
def test_a_site_is_refused_before_it_is_built(semie, monkeypatch, name):
    monkeypatch.setattr("semie.app.site.build.site_files", lambda *_: pytest.fail("It was built."))
    Path("site/scripts").mkdir(parents=True)
    Path("site", name).write_text("mine")
    assert f"{name} is in the way" in semie("site site")[2]


def test_only_a_finished_run_replaces_a_finished_one(semie, in_step):
    old = Path("trace.json").read_bytes()
    Path("trace.json").chmod(0o600)
    in_step(0, fail)
    assert semie(f"{RUN} --out trace.json")[0] == 2
    assert Path("trace.json").read_bytes() == old and not Path("trace.unfinished.json").exists()
    in_step(2, fail)
    assert "--resume trace.unfinished.json" in semie(f"{RUN} --out trace.json")[2]
    assert Path("trace.json").read_bytes() == old and len(load_trace("trace.unfinished.json").steps) == 2
    in_step(None, fail)
    assert semie(f"{RUN} --out trace.json")[0] == 0
    assert load_trace("trace.json").prompt == "Hi" and not Path("trace.unfinished.json").exists()
    assert Path("trace.json").stat().st_mode & 0o077 == 0


def test_a_kill_leaves_the_finished_steps(semie, in_step):
    def kill():
        """Keeps the file as it is now, since a killed process writes no more."""
        shutil.copy("out.json", "killed.json")
        raise KeyboardInterrupt

    in_step(2, kill)
    semie(f"{RUN} --out out.json")
    assert len(load_trace("killed.json").steps) == 2


def test_resume_without_out_saves_there(semie, in_step):
    semie(f"{RUN} --out whole.json")
    in_step(1, fail)
    semie(f"{RUN} --out out.json")
    in_step(None, fail)
    assert semie("run --resume out.json")[0] == 0
    assert untimed(load_trace("out.json").steps) == untimed(load_trace("whole.json").steps)
