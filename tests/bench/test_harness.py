import errno
import gzip
import json
import signal
import sys

import pytest
from filelock import FileLock

from semie.answers.sandbox import why_no_sandbox
from semie.bench.running.folder import ProblemChoice, read_request
from semie.bench.tasks import open_task
from semie.engine.catalogue import LARGE_NLI_MODEL
from semie.models import Models
from semie.search.behaviour import VERSIONS
from semie.trace import AnswerForm, Scores
from semie.trace.file import load_trace
from tests.bench.harness import NUMBERS, TableModels, arguments, command, in_a_process, numbers_engine, questions, rows
from tests.support import finish, shape

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")

JUDGE = """
import os, pathlib, signal

def same(a, b):
    watched = pathlib.Path(os.environ.get("WATCHED", "absent"))
    if watched.exists() and watched.read_bytes().count(b"\\n") >= int(os.environ["ROWS"]):
        os.kill(os.getpid(), signal.SIGKILL)
    return a[-1:] == b[-1:]

def always(a, b):
    return True
"""


class NeutralNli:
    def scores(self, pairs):
        return [Scores(0.1, 0.8, 0.1)] * len(pairs)

    def fits(self, pair):
        return True


@pytest.fixture
def models():
    models = TableModels()
    models.nli = lambda name=None: NeutralNli()
    return models


@pytest.fixture
def dataset(tmp_path):
    (tmp_path / "judge.py").write_text(JUDGE)
    return questions(tmp_path, 6)


@pytest.fixture
def bench(semie_cli, tmp_path, dataset):
    def run(out, *more):
        code, _, error = semie_cli(*arguments(dataset, tmp_path / out, *more))
        assert code == 0, error
        return rows(tmp_path / out)

    return run


@pytest.fixture
def refusal(semie_cli, tmp_path, dataset):
    def run(out, *more):
        code, _, error = semie_cli(*arguments(dataset, tmp_path / out, *more))
        assert code == 2 and error.endswith("\n")
        return error.splitlines()[-1]

    return run


def test_each_row_is_what_its_decoder_gives_alone(bench, tmp_path, dataset):
    results = bench("out")
    problems = {problem.id: problem for problem in open_task(dataset).problems()}
    assert len({(row["problem"], row["decoder"], row["budget"]) for row in results}) == len(results) == 6 * 8 * 3
    assert {row["correct"] for row in results} == {True, False}
    for row in results:
        problem, settings = problems[row["problem"]], {key: row[key] for key in ("decoder", "budget", "seed")}
        settings |= {"max_tokens": 8, "lookahead": 2, "cap": True, "answer_form": AnswerForm()}
        alone = finish(numbers_engine(), prompt=problem.prompt, **settings)
        assert shape(load_trace(tmp_path / "out" / row["trace"])) == shape(alone)
        assert row["generated_tokens"] == alone.cost.generated_tokens <= row["budget"] * 8
        assert row["correct"] == (alone.answer.text.split()[-1:] == [problem.answer])
    assert bench("singly", "--parallel", 1) == results


@posix
def test_two_kills_lose_nothing_and_double_nothing(bench, tmp_path, dataset):
    judge, out = ("--judge", f"{tmp_path}/judge.py:same"), tmp_path / "out"
    for count in (10, 60):
        watch = {"WATCHED": str(out / "results.jsonl"), "ROWS": str(count)}
        assert in_a_process(command(*arguments(dataset, out, *judge)), env=watch).returncode == -signal.SIGKILL
        assert count <= len(rows(out)) < 144
    kept = (out / "results.jsonl").read_bytes()
    (out / "traces" / ".0123.json.gz.99.partial").write_bytes(b"\x1f")
    assert bench("out", *judge) == bench("plain", *judge)
    assert (out / "results.jsonl").read_bytes().startswith(kept)
    assert {f"traces/{file.name}" for file in (out / "traces").iterdir()} == {row["trace"] for row in rows(out)}


@posix
def test_a_disk_that_fills_in_the_middle_of_a_row(bench, tmp_path, dataset):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    no_bytecode = {"PYTHONDONTWRITEBYTECODE": "1"}  # the limit would cut it short, and spoil later imports
    ended = in_a_process(command(*arguments(dataset, tmp_path / "out")), env=no_bytecode, preexec_fn=limit)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr
    assert ended.stderr.splitlines()[-1].startswith("semie: Cannot write") and "same command resumes" in ended.stderr
    assert (tmp_path / "out" / "results.jsonl").stat().st_size == 9000
    assert bench("out") == bench("plain")


def test_a_disk_that_fills_in_the_middle_of_a_trace(bench, refusal, tmp_path, monkeypatch):
    write = type(tmp_path).write_bytes

    def fill(path, data):
        if len(list((tmp_path / "out" / "traces").iterdir())) < 7:
            return write(path, data)
        write(path, data[:20])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(type(tmp_path), "write_bytes", fill)
        assert "No space left on device" in refusal("out")
    assert len([load_trace(tmp_path / "out" / row["trace"]) for row in rows(tmp_path / "out")]) == 7
    assert bench("out") == bench("plain")


@pytest.mark.parametrize("kept", [1, 60, -2, -1])
@pytest.mark.parametrize("line", [0, 5])
def test_a_torn_line_is_run_again(bench, tmp_path, line, kept):
    whole, file = bench("out", "--limit", 1), tmp_path / "out" / "results.jsonl"
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[:line]) + lines[line][:kept])
    assert bench("out", "--limit", 1) == whole


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (("--seed", 1), "seed 0 (now 1)"),
        (("--model", "other"), "model table (now other)"),
        (("--judge", "none"), "judge exact (now none)"),
        (("--no-cap",), "cap True (now False)"),
        (("--budgets", "3"), "budgets [3, 5, 7] (now [3])"),
        (("--dataset", "word-problems"), "dataset custom (now word-problems)"),
    ],
)
def test_other_settings_are_refused(bench, refusal, tmp_path, change, named):
    bench("out", "--limit", 1)
    before = {file: file.read_bytes() for file in (tmp_path / "out").glob("*.json*")}
    assert named in refusal("out", *change)
    assert {file: file.read_bytes() for file in (tmp_path / "out").glob("*.json*")} == before


def test_an_edited_judge_is_kept_apart_and_other_questions_rows_or_writers_are_refused(bench, refusal, tmp_path):
    flags = ("--limit", 1, "--judge", f"{tmp_path}/judge.py:same")
    bench("out", *flags)
    with FileLock(tmp_path / "out" / ".results.jsonl.lock"):
        assert "Another command is writing" in refusal("out", *flags)
    (tmp_path / "judge.py").write_text(JUDGE.replace("==", "!="))
    assert len(bench("out", *flags)) == len(rows(tmp_path / "out" / "later")) == 24
    (tmp_path / "judge.py").write_text(JUDGE)
    questions(tmp_path, 5)
    assert "the data set has changed" in refusal("out", *flags)
    (tmp_path / "out" / "plan.json").unlink()
    assert "not in the form that this command writes" in refusal("out", *flags)


def test_a_plan_drops_no_setting(bench, refusal, tmp_path):
    bench("out", "--limit", 1)
    file = tmp_path / "out" / "plan.json"
    file.write_text(file.read_text().replace('"rollouts"', '"top_k": 40, "rollouts"'))
    assert "the setting 'top_k'" in refusal("out", "--limit", 2)


def test_a_larger_limit_adds_only_the_new_problems(bench, tmp_path, dataset):
    assert len(bench("out", "--limit", 2)) == 48
    first = (tmp_path / "out" / "results.jsonl").read_bytes()
    assert bench("out", "--limit", 4, "--budgets", "7,5,3") == bench("plain", "--limit", 4)
    assert (tmp_path / "out" / "results.jsonl").read_bytes().startswith(first)
    assert read_request(tmp_path / "out") == ProblemChoice(dataset, 0, 4, runs=96)


def test_a_finished_folder_loads_no_model(bench, models):
    finished = bench("out", "--limit", 1)
    models.engine = None
    assert bench("out", "--limit", 1) == finished


def test_seeds_depend_on_the_problem_alone(bench):
    def seeds(results):
        return {(row["problem"], row["seed"]) for row in results}

    every = seeds(bench("all"))
    assert len(every) == len({seed for _, seed in every}) == 6
    assert ("1", 2839049726) in every  # recorded rows are decoded again from this
    assert seeds(bench("some", "--skip", 3, "--limit", 2, "--judge", "none", "--decoders", "beam")) < every
    assert seeds(bench("reseeded", "--seed", 1, "--decoders", "greedy")).isdisjoint(every)


def test_the_ablation_of_judges(bench, tmp_path):
    results = bench("nli", "--ablation", "judges", "--judge", "nli", "--limit", 1)
    traces = {row["variant"]: load_trace(tmp_path / "nli" / row["trace"]) for row in results}
    papers = traces.pop("judge=nearest-to-paper").settings
    assert (papers.rule, papers.view, papers.checks, papers.judge_model) == ("strict", "full", "off", LARGE_NLI_MODEL)
    rules = {"rule=strict", "rule=loose", "rule=consistent"}
    full = {f"view=full,{rule},checks=off" for rule in rules}
    assert (
        traces.keys()
        == {"judge=none", "judge=random", "judge=all", "view=history", "checks=off", "rule=fitted"} | rules | full
    )
    for variant, trace in traces.items():
        assert all(getattr(trace.settings, part.split("=")[0]) == part.split("=")[1] for part in variant.split(","))
    assert not any(trace.settings.cap for trace in traces.values())
    assert len({tuple(c.token_ids for c in trace.steps[0].candidates) for trace in traces.values()}) == 1
    variants = {row["variant"] for row in bench("exact", "--ablation", "judges")}
    assert variants == {"judge=none", "judge=random", "judge=all", "judge=semantic"}


def test_the_ablation_of_rollouts_is_uncapped_and_reported_as_a_grid(bench, semie_cli, tmp_path):
    results = bench("out", "--ablation", "rollouts", "--max-tokens", 20, "--budgets", 2, "--limit", 2)
    for row in results:
        settings = load_trace(tmp_path / "out" / row["trace"]).settings
        assert (row["variant"], settings.cap) == (f"m={settings.rollouts},L={settings.lookahead}", False)
    assert max(row["generated_tokens"] for row in results) > 2 * 20
    [grid] = json.loads(semie_cli("report", tmp_path / "out", "--json")[1])["panels"][0]["grids"]
    assert (grid["m"], grid["L"], grid["n"]) == ([1, 5, 10], [1, 2, 20], [[2] * 3] * 3)


def test_vary_makes_every_combination_with_its_columns_and_sweeps(bench, refusal, semie_cli, tmp_path):
    flags = ("--decoders", "semie", "--budgets", 3, "--limit", 2)
    results = bench("out", *flags, "--vary", "seed=0,1", "--vary", "alpha=10,0.67,2")
    assert len(results) == 12
    alone = bench("alone", *flags, "--seed", 1, "--alpha", 0.67)
    varied = [row for row in results if (row["base_seed"], row["alpha"]) == (1, 0.67)]
    assert {row["variant"] for row in varied} == {"alpha=0.67,seed=1"}
    assert {(r["seed"], r["generated_tokens"]) for r in varied} == {(r["seed"], r["generated_tokens"]) for r in alone}
    assert bench("out", *flags, "--vary", "alpha=0.67,2,10", "--vary", "seed=1,0") == results
    assert "vary" in refusal("out", *flags, "--vary", "seed=0,1")
    [panel] = json.loads(semie_cli("report", tmp_path / "out", "--json", "--csv", tmp_path / "p.csv")[1])["panels"]
    lines = {s["fixed"]: [panel["ablations"][at]["settings"]["alpha"] for at in s["points"]] for s in panel["sweeps"]}
    assert lines == {"seed=0": ["0.67", "2", "10"], "seed=1": ["0.67", "2", "10"]}
    assert (tmp_path / "p.csv").read_text(encoding="utf-8-sig").splitlines()[0].endswith('"alpha","base_seed"')


@pytest.mark.parametrize(("flags", "temperatures"), [((), [0.6, 1, 0.6]), (("--temperature", 1), [1, 1, 1])])
def test_each_decoder_takes_its_own_defaults_unless_a_flag_is_given(bench, tmp_path, flags, temperatures):
    flags = ("--decoders", "semie,semie-plus,adaptive-consistency", "--budgets", 3, *flags)
    bench("out", *flags, "--limit", 1)
    results = sorted(
        (row for row in bench("out", *flags, "--limit", 2) if row["problem"] == "1"), key=lambda row: row["decoder"]
    )
    settings = [load_trace(tmp_path / "out" / row["trace"]).settings for row in results]
    assert [each.temperature for each in settings] == temperatures
    assert [each.unit for each in settings] == ["tokens", "tokens", "sentence"]


@pytest.mark.parametrize("part", VERSIONS)
def test_rows_of_another_behaviour_are_kept_apart(bench, semie_cli, dataset, tmp_path, monkeypatch, part):
    old, greedy = bench("out", "--limit", 1), bench("greedy", "--limit", 1, "--decoders", "greedy")
    monkeypatch.setitem(VERSIONS, part, "next")
    for limit in (1, 2):
        code, said, error = semie_cli(*arguments(dataset, tmp_path / "out", "--limit", limit))
        assert code == 0 and f"before a change to the {part}" in error and str(tmp_path / "out" / "later") in said
    assert rows(tmp_path / "out") == old and rows(tmp_path / "out" / "later") == bench("plain", "--limit", 2)
    assert f"before a change to the {part}" in semie_cli("report", tmp_path / "out")[2]
    assert (bench("greedy", "--limit", 2, "--decoders", "greedy") == greedy) == (part != "judges")


def test_a_folder_says_that_it_is_unfinished(bench, semie_cli, tmp_path):
    bench("out", "--limit", 2, "--budgets", 3)
    assert semie_cli("report", tmp_path / "out")[2] == ""
    file = tmp_path / "out" / "results.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:6]))
    assert "Unfinished: 6 of 16 runs" in semie_cli("report", tmp_path / "out")[2]


def test_wrong_answers_are_split_in_the_rows_and_the_report(bench, semie_cli, tmp_path):
    results = bench("out", "--decoders", "best-of-n", "--budgets", 7)
    for row in results:
        beams = load_trace(tmp_path / "out" / row["trace"]).final_beams
        held = any(beam.text.split()[-1:] == [NUMBERS[int(row["problem"]) % 4].strip()] for beam in beams)
        assert row.get("miss") == (None if row["correct"] else "outscored" if held else "never generated")
    [point] = json.loads(semie_cli("report", tmp_path / "out", "--json")[1])["panels"][0]["points"]
    assert (
        point["best_accuracy"] == sum(row.get("miss") != "never generated" for row in results) / 6 > point["accuracy"]
    )
    assert "merged away" in semie_cli("report", tmp_path / "out")[1]


def test_your_own_judge_decides_the_clusters(bench, tmp_path):
    def widest(out, judge):
        traces = [
            load_trace(tmp_path / out / row["trace"]) for row in bench(out, "--decoder", "semie", "--judge", judge)
        ]
        steps = [step for trace in traces for step in trace.steps]
        return max(len({c.cluster for c in step.candidates if not c.finished}) for step in steps)

    assert widest("merged", f"{tmp_path}/judge.py:always") == 1 < widest("exact", "exact")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--limit", 0), "at least 1"),
        (("--skip", 6), "leaves none of the 6"),
        (("--workers", 2), "needs --ray"),
        (("--budgets", "3,x"), "whole numbers"),
        (("--decoders", "semie,bean"), "not 'bean'"),
        (("--ablation", "judges", "--decoders", "beam"), "SEMIE alone"),
        (("--judge", "absent.py:same"), "absent.py"),
        (("--vary", "alpha"), "NAME=A,B"),
        (("--vary", "alpah=1,2"), "Did you mean 'alpha'"),
        (("--vary", "rollouts=2,x"), "must be a whole number"),
        (("--vary", "budget=2,3"), "Use --budgets"),
        (("--vary", "seed=0,1", "--ablation", "judges"), "not both"),
    ],
)
def test_a_mistake_is_named_and_can_be_corrected(bench, refusal, flags, named):
    assert named in refusal("out", *flags)
    assert bench("out", "--limit", 1)


CODE = {
    "task_id": "Made/0",
    "prompt": "def one():\n    pass\n",
    "entry_point": "one",
    "test": "def check(f): assert f()",
}
FILES = {
    "word-problems": (None, None, "0"),
    "gsm8k": ("test.jsonl", {"question": "w5 w6", "answer": "#### 7"}, "0"),
    "math500": ("test.jsonl", {"problem": "w5 w6", "answer": "7", "unique_id": "test/a/1.json"}, "test/a/1.json"),
    "scibench": ("book.json", [{"problem_text": "w5 w6", "answer_number": "7", "source": "book"}], "book/0"),
    "humaneval": ("HumanEval.jsonl.gz", CODE, "Made/0"),
    "custom": ("own.jsonl", {"id": "mine", "question": "w5 w6", "answer": "Oslo"}, "mine"),
}


@pytest.fixture(scope="module")
def tiny_folder(tmp_path_factory):
    from tests.tiny_models import tiny_model, tiny_tokenizer

    folder = tmp_path_factory.mktemp("tiny")
    tiny_model().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


@pytest.mark.parametrize("name", FILES)
def test_a_transformer_runs_through_each_data_set(bench, tmp_path, models, tiny_folder, name):
    if name == "humaneval" and why_no_sandbox():
        pytest.skip(why_no_sandbox())
    file, record, problem = FILES[name]
    if file:
        data = json.dumps(record).encode()
        (tmp_path / file).write_bytes(gzip.compress(data) if file.endswith(".gz") else data)
    models.engine = Models().engine
    flags = ("--dataset", f"{name}={tmp_path / file}" if file else name, "--model", tiny_folder, "--limit", 1)
    results = bench("out", *flags, "--budgets", 2, "--parallel", 32)
    assert [(row["dataset"], row["problem"], row["model"]) for row in results] == [
        (name, problem, str(tiny_folder))
    ] * 8
    assert bench("singly", *flags, "--budgets", 2, "--parallel", 1) == results
