"""An output replaces only what the same command would make again, or continues it."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from semie import SemieError, load_trace, save_trace
from semie.forking.along_answer import Forking
from semie.search.run import Run
from semie.trace import Edit, Ending
from tests.cli.writers import BENCH, FORKS, RUN, SLIP, WRITERS, TableModels, small_site, write_inputs
from tests.support import FIXTURES, untimed

OTHER_KINDS = [
    b"group,question,answer\n1,Why?,Because\n",
    b'{"format": "mine", "dataset": "mine"}',
    b"<!doctype html><title>My page</title>",
    gzip.compress(b"notes"),
]
TO_OUT = ("--out", "out.json")


@pytest.fixture
def models():
    return TableModels()


@pytest.fixture
def semie(semie_cli, models, monkeypatch, tmp_path):
    """Runs a command in a folder of inputs, and notes each time that it asks for a model."""

    def run(*words):
        return semie_cli(*words)

    def noting(load):
        return lambda *arguments: run.loads.append(arguments) or load(*arguments)

    run.loads = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(models, "engine", noting(models.engine))
    monkeypatch.setattr(models, "judge", noting(models.judge))
    monkeypatch.setattr("semie.app.site.build.site_files", noting(small_site))
    write_inputs(tmp_path)
    return run


@pytest.fixture
def steps(monkeypatch):
    """Lists the number of each step that a run takes. It fails before the step `steps.failing`."""
    take_step = Run.__next__

    class Steps(list):
        failing = None

    def next_step(run):
        if (number := len(run.trace.steps) + 1) == taken.failing:
            raise SemieError("Out of luck.")
        step = take_step(run)
        taken.append(number)
        return step

    taken = Steps()
    monkeypatch.setattr(Run, "__next__", next_step)
    return taken


def files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        *((writer.words, writer.output) for writer in WRITERS.values()),
        *(((*BENCH, "--out", "out"), f"out/{name}") for name in ("plan.json", "request.json")),
    ],
    ids=[*WRITERS, "plan", "request"],
)
def test_a_file_from_elsewhere_is_refused_before_any_work(semie, words, name):
    Path(name).parent.mkdir(exist_ok=True)
    for content in OTHER_KINDS:
        Path(name).write_bytes(content)
        before = files()
        code, _, error = semie(*words)
        assert (code, Path(name).name in error, "--overwrite" in error) == (2, True, True)
        assert (semie.loads, files()) == ([], before)
    assert semie(*words, "--overwrite")[0] == 0 and Path(name).read_bytes() != content
    assert semie(*words)[0] == 0


@pytest.mark.parametrize("name", [name for name, writer in WRITERS.items() if writer.other])
def test_the_same_commands_other_work_needs_overwrite(semie, steps, name):
    writer = WRITERS[name]
    assert semie(*writer.words)[0] == 0
    before, taken = files(), len(steps)
    code, _, error = semie(*writer.other)
    assert (code, "--overwrite" in error, files(), len(steps)) == (2, True, before, taken)
    assert semie(*writer.other, "--overwrite")[0] == 0
    assert Path(writer.output).read_bytes() != before[Path(writer.output)]
    assert (semie(*writer.other)[0], semie(*writer.words)[0]) == (0, 2)


@pytest.mark.parametrize("name", ["run", "forks", "ask", "bench"])
def test_overwrite_keeps_the_old_work_if_the_model_does_not_load(semie, models, monkeypatch, name):
    def missing(*_):
        raise SemieError("No such model.")

    semie(*WRITERS[name].words)
    before = files()
    monkeypatch.setattr(models, "engine", missing)
    assert "No such model" in semie(*WRITERS[name].other, "--overwrite")[2] and files() == before


def test_overwrite_leaves_no_trace_of_the_other_benchmark(semie):
    semie(*WRITERS["bench"].words)
    assert semie(*WRITERS["bench"].other, "--limit", 1, "--decoders", "beam", "--overwrite")[0] == 0
    [row] = map(json.loads, Path("out/results.jsonl").read_text().splitlines())
    assert list(Path("out/traces").iterdir()) == [Path("out", row["trace"])]
    assert json.loads(Path("out/plan.json").read_text())["decoders"] == ["beam"]


def test_an_input_is_not_replaced_even_with_overwrite(semie):
    before = files()
    assert "an input" in semie("cluster", "samples.csv", "--csv", "samples.csv", "--overwrite")[2]
    assert files() == before


@pytest.mark.parametrize("name", ["cluster", "report", "fit", "export"])
@pytest.mark.parametrize("edit", [lambda data: data.replace(b"1", b"2", 1), lambda data: data + b"\n"])
def test_an_output_that_was_edited_stays(semie, name, edit):
    writer = WRITERS[name]
    semie(*writer.words)
    (file := Path(writer.output)).write_bytes(edited := edit(file.read_bytes()))
    assert (semie(*writer.words)[0], file.read_bytes()) == (2, edited)


def test_an_edit_that_is_saved_during_the_work_stays_and_so_does_the_result(semie, models, monkeypatch):
    semie(*WRITERS["cluster"].words)
    made, judge = Path("out.csv").read_bytes(), models.judge
    monkeypatch.setattr(models, "judge", lambda settings: Path("out.csv").write_text("mine") and judge(settings))
    code, _, error = semie(*WRITERS["cluster"].words)
    assert (code, Path("out.csv").read_text()) == (2, "mine")
    assert Path(error.split()[-1].removesuffix(".")).read_bytes() == made


@pytest.mark.parametrize(
    ("name", "source", "row"),
    [
        ("cluster", "samples.csv", "When?,Now\n"),
        ("report", "rows.csv", "m,d,2,semie,3,true,10\n"),
        ("fit", "pairs.csv", "It is wet,It is damp,1\n"),
    ],
)
def test_more_rows_continue_an_output_and_fewer_do_not(semie, name, source, row):
    writer, rows = WRITERS[name], Path(source).read_text()
    semie(*writer.words)
    first = Path(writer.output).read_bytes()
    Path(source).write_text(rows + row)
    assert semie(*writer.words)[0] == 0 and Path(writer.output).read_bytes() != first
    Path(source).write_text(rows)
    assert "made from different input" in semie(*writer.words)[2]


def test_a_label_counts_once_however_often_a_judge_is_taught_it(semie):
    further = ("--judge", "out.json", *TO_OUT)
    semie("fit", "pairs.csv", *TO_OUT)
    assert semie("fit", "more.csv", *further)[0] == 0
    once = Path("out.json").read_bytes()
    for pairs in ("more.csv", "pairs.csv"):
        assert "Left out 2 pairs that out.json has learnt" in semie("fit", pairs, *further)[1]
    assert Path("out.json").read_bytes() == once and json.loads(once)["labels"] == 4
    Path("more.csv").write_text("first,second,same\nIt is warm,It is hot,1\nIt is wet,It is dry,0\n")
    semie("fit", "more.csv", "--judge", "out.json", "--out", "next.json")
    assert json.loads(Path("next.json").read_text())["labels"] == 5


def test_a_stored_judge_is_taught_further_but_not_replaced(semie):
    shutil.copy(FIXTURES / "40127de" / "judge.json", "out.json")
    assert semie("fit", "pairs.csv", *TO_OUT)[0] == 2
    assert semie("fit", "pairs.csv", "--judge", "out.json", *TO_OUT)[0] == 0
    assert json.loads(Path("out.json").read_text())["labels"] == 7 + 2


def test_another_prompts_run_is_refused_before_the_model_loads(semie):
    assert "the run of another prompt, 'prompt'" in semie(*RUN, "--out", "a.json")[2] and not semie.loads


def with_first_step(trace, **changes):
    return replace(trace, steps=(replace(trace.steps[0], **changes), *trace.steps[1:]))


@pytest.mark.parametrize(
    "add",
    [
        lambda trace: replace(trace, branches=(trace,)),
        lambda trace: with_first_step(trace, edit=Edit("merged by you")),
        lambda trace: with_first_step(trace, endings=(Ending(0, " red", True),)),
    ],
    ids=["branch", "edit", "ending"],
)
def test_a_run_with_work_from_the_page_stays(semie, add):
    semie(*RUN, *TO_OUT)
    save_trace(add(load_trace("out.json")), "out.json")
    before = files()
    assert (semie(*RUN, *TO_OUT)[0], files()) == (2, before)


def test_a_run_does_not_replace_its_own_forks(semie):
    semie(*FORKS, *TO_OUT)
    assert (
        "holds sampled continuations"
        in semie("run", *FORKS[1:], "--decoder", "greedy", "--temperature", 0.6, *TO_OUT)[2]
    )


def test_a_collection_of_traces_is_not_a_trace(semie):
    Path("all.jsonl").write_text(both := f"{Path('a.json').read_text()}\n" * 2)
    assert (semie(*RUN, "--out", "all.jsonl")[0], Path("all.jsonl").read_text()) == (2, both)


@pytest.mark.parametrize("name", ["replies", "scripts/plotly.js"])
def test_a_site_is_refused_before_it_is_built(semie, name):
    Path("site/scripts").mkdir(parents=True)
    Path("site", name).write_text("mine")
    assert f"{name} is in the way" in semie("site", "site")[2] and not semie.loads


@pytest.mark.parametrize("again", [(*RUN, *TO_OUT), ("run", "--resume", "out.json")])
def test_a_stopped_run_takes_no_step_twice(semie, steps, again):
    steps.failing = 3
    assert "The same command resumes" in semie(*RUN, *TO_OUT)[2]
    steps.failing = None
    assert (semie(*again)[0], steps) == (0, [1, 2, 3, 4])
    semie(*RUN, "--out", "whole.json")
    assert untimed(load_trace("out.json").steps) == untimed(load_trace("whole.json").steps)


def test_only_a_finished_run_replaces_a_finished_one(semie, steps):
    old, words = Path("a.json").read_bytes(), (*RUN, "--out", "a.json", "--overwrite")
    Path("a.json").chmod(0o600)
    steps.failing = 1
    assert semie(*words)[0] == 2
    assert Path("a.json").read_bytes() == old and not Path("a.unfinished.json").exists()
    steps.failing = 3
    assert "The new work is in a.unfinished.json" in semie(*words)[2]
    assert Path("a.json").read_bytes() == old and len(load_trace("a.unfinished.json").steps) == 2
    steps.failing = None
    assert (semie(*words)[0], steps) == (0, [1, 2, 3, 4])
    assert load_trace("a.json").prompt == "Hi" and not Path("a.unfinished.json").exists()
    assert Path("a.json").stat().st_mode & 0o077 == 0


def test_another_prompts_unfinished_steps_stay(semie, steps):
    semie(*RUN, *TO_OUT)
    steps.failing = 3
    semie("run", "Bye", *RUN[2:], *TO_OUT, "--overwrite")
    steps.failing, before = None, files()
    assert "out.unfinished.json holds the run of another prompt" in semie(*RUN, *TO_OUT)[2] and files() == before


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SemieError("The server is down.")])
def test_forks_that_stop_leave_a_finished_trace_and_draw_no_ending_twice(semie, monkeypatch, stop):
    old, words = Path("a.json").read_bytes(), (*FORKS, "--answer", SLIP, "--out", "a.json", "--overwrite")
    tick = Forking.tick

    def tick_until_some_endings(forking):
        if forking.endings:
            raise stop
        tick(forking)

    with monkeypatch.context() as patch:
        patch.setattr(Forking, "tick", tick_until_some_endings)
        assert semie(*words)[0] in (2, 130) and Path("a.json").read_bytes() == old
    drawn = load_trace("a.unfinished.json").forks.endings
    assert f"Resuming after the {len(drawn)} endings" in semie(*words)[2]
    semie(*FORKS, "--answer", SLIP, "--out", "whole.json")
    assert load_trace("a.json").forks == load_trace("whole.json").forks


@pytest.mark.skipif(os.name != "posix", reason="no named pipes")
@pytest.mark.parametrize("name", ["run", "forks"])
def test_a_pipe_gets_one_whole_trace(semie, name):
    os.mkfifo("out.json")
    reader = os.open("out.json", os.O_RDONLY | os.O_NONBLOCK)
    try:
        assert semie(*WRITERS[name].words)[0] == 0
        assert json.loads(os.read(reader, 2**16))["status"] == "finished"
    finally:
        os.close(reader)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize("name", ["a.json", "a.json.gz"])
def test_a_small_trace_needs_little_address_space(semie, name):
    save_trace(load_trace("a.json"), name)
    limited = ["sh", "-c", 'ulimit -v 1500000 && exec "$@"', "sh", sys.executable, "-m", "semie"]
    # Each thread reserves address space of its own.
    environment = os.environ | {"SEMIE_MEMORY_GB": "64", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([*limited, "export", name, "--html", "a.html"], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and Path("a.html").stat().st_size
