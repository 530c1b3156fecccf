"""What the Benchmarks tab's actions refuse, and folders that are not quite whole."""

import json
import shutil

import pytest

from semie.app.benchmarks import tab  # noqa: F401  (importing registers its actions)
from semie.app.server.actions import Server
from semie.app.server.host import Host
from tests.bench.harness import TableModels, arguments, numbers_engine, questions, rows

START = {"form": {"judge": "exact"}, "dataset": "word-problems", "count": 1, "decoders": ["semie"], "budgets": [3]}


@pytest.fixture
def models():
    return TableModels()


@pytest.fixture
def folder(tmp_path, semie_cli, monkeypatch):
    """Both the user's and, as recorded:mine, the package's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("semie.app.benchmarks.folders.SHIPPED", tmp_path / "results")
    assert semie_cli(*arguments(questions(tmp_path, 2), "results/mine", "--budgets", 3))[0] == 0
    return tmp_path / "results" / "mine"


def asking(load=numbers_engine, **host):
    server = Server(Host(**{"model": "table"} | host))
    server.models._models.fetch, server.models._models.engine = lambda name: None, load

    def ask(action, **args):
        reply = server.call({"visitor": "a visitor", "action": action, "args": args})
        return reply.get("result", reply.get("error"))

    return ask


def problem_of(source, **more):
    pick = {"source": str(source), "model": "table", "dataset": "custom", "decoder": "semie", "budget": 3}
    return {"picks": [pick | more], "problem": "0"}


def rewrite(folder, **change):
    (folder / "results.jsonl").write_text("".join(json.dumps(row | change) + "\n" for row in rows(folder)))


def test_two_folders_that_spell_the_model_differently_are_compared(folder):
    other = shutil.copytree(folder, folder.with_name("other"))
    rewrite(other, model="TABLE")
    ask = asking()
    assert {change["n"] for change in ask("benchmarks.changes", before=str(folder), after=str(other))["changes"]} == {2}
    [a], [b] = problem_of(folder)["picks"], problem_of(other)["picks"]
    assert ask("bench_problems.against", a=a, b=b)["n"] == 2


def test_a_shared_server_shows_recorded_results_and_nothing_else(folder, tmp_path):
    ask = asking(address="0.0.0.0")  # never served
    (folder / "request.json").unlink()
    assert ask("benchmarks.catalogue")["own"] == []
    assert len(ask("benchmarks.view", sources=["recorded:mine"])["panels"]) == 1
    refused = [
        ask("benchmarks.view", sources=["results/mine"]),
        ask("benchmarks.csv", sources=["recorded:../results/mine"]),
        ask("benchmarks.changes", before="recorded:mine", after=str(folder)),
        ask("bench_problems.listing", pick=problem_of(folder)["picks"][0]),
        ask("bench_problems.open_runs", **problem_of(folder), rivals=[]),
        ask("bench_problems.decode_again", **problem_of("recorded:mine"), data="questions.jsonl"),
        ask("bench_run.start", **START, folder="new"),
        ask("bench_run.resume", folder="results/mine", count=2),
    ]
    assert all(str(reply).endswith("is switched off on a shared server.") for reply in refused), refused
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("trace", ["../../outside.json.gz", "{}/outside.json.gz", "traces/link.json.gz"])
def test_a_trace_must_lie_inside_its_folder(folder, tmp_path, trace):
    ask = asking()
    assert len(ask("bench_problems.open_runs", **problem_of(folder), rivals=[])["race"]["runs"]) == 1
    shutil.copy(folder / rows(folder)[0]["trace"], tmp_path / "outside.json.gz")
    (folder / "traces" / "link.json.gz").symlink_to(tmp_path / "outside.json.gz")
    rewrite(folder, trace=trace.format(tmp_path))
    assert "outside its results folder" in ask("bench_problems.open_runs", **problem_of(folder), rivals=[])


def test_decoding_again_needs_the_very_data_set(folder, tmp_path):
    ask = asking()
    shutil.rmtree(folder / "traces")
    (tmp_path / "questions.jsonl").rename(tmp_path / "moved.jsonl")
    offer = ask("bench_problems.open_runs", **problem_of(folder), rivals=[])
    assert offer == {"again": {"model": "table", "needsData": True, "refusal": None}}
    questions(tmp_path, 3)
    assert "differs from the one" in ask("bench_problems.decode_again", **problem_of(folder), data="questions.jsonl")
    race = ask("bench_problems.decode_again", **problem_of(folder), data="moved.jsonl")
    [row] = [row for row in rows(folder) if (row["problem"], row["decoder"]) == ("0", "semie")]
    assert race["runs"][0]["header"]["settings"]["seed"] == row["seed"]


def test_decoding_again_loads_the_folders_dtype(folder, tmp_path, semie_cli):
    def load(name, dtype):
        engine = numbers_engine()
        engine.dtype = dtype or "float32"
        return engine

    assert semie_cli(*arguments(questions(tmp_path, 2), "half", "--budgets", 3, "--dtype", "bfloat16"))[0] == 0
    ask = asking(load)
    [run] = ask("bench_problems.decode_again", **problem_of(tmp_path / "half"))["runs"]
    assert run["header"]["dtype"] == "bfloat16"
    assert ask("race.advance", runs=[run["id"]], have=[0])[0]["steps"]


def test_a_folders_plan_cannot_run_a_judge_file(folder, tmp_path):
    (tmp_path / "judge.py").write_text("open('ran', 'w').close()")
    (folder / "plan.json").write_text((folder / "plan.json").read_text().replace('"exact"', '"judge.py:same"'))
    ask = asking()
    assert "only if the server is started" in ask("bench_problems.decode_again", **problem_of(folder))
    assert "only if the server is started" in ask("bench_run.resume", folder=str(folder), count=2)
    assert not (tmp_path / "ran").exists()


def test_rows_from_another_harness_are_plotted_without_a_plan(folder, tmp_path):
    keys = ("model", "dataset", "problem", "decoder", "budget", "correct", "generated_tokens")
    (tmp_path / "bare.jsonl").write_text("\n".join(json.dumps({key: row[key] for key in keys}) for row in rows(folder)))
    ask = asking()
    [panel] = ask("benchmarks.view", sources=["bare.jsonl"])["panels"]
    assert (len(panel["points"]), list(panel["frontier"])) == (6, ["mean_tokens"])
    assert "no traces and no plan.json" in ask("bench_problems.open_runs", **problem_of("bare.jsonl"), rivals=[])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"count": None}, "at least one problem"),
        ({"count": 1000, "budgets": [3, 5, 7]}, "3,000 runs"),
        ({"decoders": []}, "at least one decoder"),
        ({"folder": " "}, "Type the path"),
        ({"folder": "results/mine"}, "other settings"),
        ({"dataset": "custom"}, "needs a file"),
    ],
)
def test_a_run_that_cannot_start_says_why(folder, change, named):
    assert named in asking()("bench_run.start", **START | {"folder": "new"} | change)


@pytest.mark.parametrize("change", [{}, {"generated_tokens": 999}, {"correct": "flipped"}])
def test_a_run_decoded_again_is_marked_if_it_differs_from_its_row(folder, change):
    [row] = [row for row in rows(folder) if (row["problem"], row["decoder"]) == ("0", "semie")]
    rewrite(folder, **{key: not row[key] if value == "flipped" else value for key, value in change.items()})
    ask = asking()
    asked = problem_of(folder, label="Mine")
    runs = [run["id"] for run in ask("bench_problems.decode_again", **asked)["runs"]]
    while not ask("race.advance", runs=runs, have=[0])[0]["answer"]:
        pass
    labels = ask("bench_problems.decoded", **asked, runs=runs)["labels"]
    assert labels == ["Mine (differs from its row)" if change else "Mine"]


def test_a_shared_server_offers_only_what_it_will_do(folder, tmp_path, semie_cli):
    for name, skip in (("first", 0), ("again", 0), ("later", 1)):
        assert (
            semie_cli(*arguments("word-problems", f"results/{name}", "--limit", 1, "--skip", skip, "--budgets", 3))[0]
            == 0
        )
    shutil.rmtree(tmp_path / "results/first/traces")
    asked = problem_of("recorded:first", dataset="word-problems") | {"rivals": []}
    assert asking(address="0.0.0.0")("bench_problems.open_runs", **asked)["again"]["refusal"] is None
    ask = asking(address="0.0.0.0", model="other")  # never served
    assert "does not offer the model table" in ask("bench_problems.open_runs", **asked)["again"]["refusal"]
    pairs = ask("benchmarks.comparable", sources=ask("benchmarks.catalogue")["recorded"])
    assert pairs == [("recorded:again", "recorded:first"), ("recorded:first", "recorded:again")]
