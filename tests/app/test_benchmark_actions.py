"""What the actions on benchmarks refuse, and folders that are not quite whole."""

import json
import shutil

import pytest

from semie.app.compare import tab  # noqa: F401  (importing registers its actions)
from semie.app.server.actions import Server
from semie.app.server.host import Host
from tests.app.test_server import job, news, upload
from tests.bench.harness import TableModels, arguments, numbers_engine, questions, rows

START = {"form": {"judge": "exact"}, "dataset": "word-problems", "count": 1, "decoders": ["semie"], "budgets": [3]}


@pytest.fixture
def models():
    return TableModels()


@pytest.fixture
def folder(tmp_path, semie_cli, monkeypatch):
    """Both the user's and, as recorded:mine, the package's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("semie.app.compare.folders.SHIPPED", tmp_path / "results")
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


def test_points_that_spell_the_model_differently_are_paired(folder):
    other = shutil.copytree(folder, folder.with_name("other"))
    rewrite(other, model="TABLE")
    ask = asking()
    [a], [b] = problem_of(folder)["picks"], problem_of(other)["picks"]
    assert ask("bench_problems.against", a=a, b=b)["n"] == 2


def test_a_shared_server_shows_recorded_results_and_nothing_else(folder):
    ask = asking(address="0.0.0.0")  # never served
    (folder / "request.json").unlink()
    assert ask("benchmarks.catalogue")["own"] == []
    assert len(ask("benchmarks.view", sources=["recorded:mine"])["panels"]) == 1
    own = json.loads(ask("bench_run.start", **START)["piece"])
    on_file = {"request": {"dataset": "custom=questions.jsonl"}}
    refused = [
        ask("benchmarks.view", sources=["results/mine"]),
        ask("benchmarks.csv", sources=["recorded:../results/mine"]),
        ask("bench_problems.listing", pick=problem_of(folder)["picks"][0]),
        ask("bench_problems.open_runs", **problem_of(folder), rivals=[]),
        ask("bench_problems.decode_again", **problem_of("recorded:mine"), data="questions.jsonl"),
        ask("bench_run.start", **START | {"dataset": "custom=questions.jsonl"}),
        ask("bench_run.restore", key="benchmark:x", pieces=[{"first": 0, "text": json.dumps(own | on_file)}]),
    ]
    assert all(str(reply).endswith("is switched off on a shared server.") for reply in refused), refused


@pytest.mark.parametrize("trace", ["../../outside.json.gz", "{}/outside.json.gz", "traces/link.json.gz"])
def test_a_trace_must_lie_inside_its_folder(folder, tmp_path, trace):
    ask = asking()
    assert len(ask("bench_problems.open_runs", **problem_of(folder), rivals=[])["runs"]) == 1
    shutil.copy(folder / rows(folder)[0]["trace"], tmp_path / "outside.json.gz")
    (folder / "traces" / "link.json.gz").symlink_to(tmp_path / "outside.json.gz")
    rewrite(folder, trace=trace.format(tmp_path))
    assert "outside its results folder" in ask("bench_problems.open_runs", **problem_of(folder), rivals=[])


def test_decoding_again_needs_the_very_data_set(folder, tmp_path):
    ask = asking()
    shutil.rmtree(folder / "traces")
    (tmp_path / "questions.jsonl").rename(tmp_path / "moved.jsonl")
    offer = ask("bench_problems.open_runs", **problem_of(folder), rivals=[])
    assert offer == {"model": "table", "needs_data": True, "refusal": None}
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
    assert news(ask("jobs.advance", **job({run["id"]: 0})))["steps"]


def test_a_folders_plan_cannot_run_a_judge_file(folder, tmp_path):
    (tmp_path / "judge.py").write_text("open('ran', 'w').close()")
    (folder / "plan.json").write_text((folder / "plan.json").read_text().replace('"exact"', '"judge.py:same"'))
    ask = asking()
    assert "is not loaded" in ask("bench_problems.decode_again", **problem_of(folder))
    assert not (tmp_path / "ran").exists()


def test_rows_from_another_harness_are_plotted_without_a_plan(folder, tmp_path):
    keys = ("model", "dataset", "problem", "decoder", "budget", "correct", "generated_tokens")
    (tmp_path / "bare.jsonl").write_text("\n".join(json.dumps({key: row[key] for key in keys}) for row in rows(folder)))
    ask = asking()
    [panel] = ask("benchmarks.view", sources=["bare.jsonl"])["panels"]
    assert (len(panel["points"]), list(panel["frontier"])) == (8, ["mean_tokens"])
    assert "no traces and no plan.json" in ask("bench_problems.open_runs", **problem_of("bare.jsonl"), rivals=[])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"count": None}, "at least one problem"),
        ({"count": 1000, "budgets": [3, 5, 7]}, "3,000 runs"),
        ({"decoders": []}, "at least one decoder"),
        ({"dataset": "custom"}, "needs a file"),
    ],
)
def test_a_run_that_cannot_start_says_why(folder, change, named):
    assert named in asking()("bench_run.start", **START | change)


def finish(ask, started, done=0):
    """Its last progress, and all its pieces."""
    pieces = []
    while True:
        progress = ask("jobs.advance", job={"kind": "benchmark", "id": started["id"], "done": done})
        done, pieces = progress["done"], pieces + progress["pieces"]
        if done == progress["total"]:
            return done, pieces


def test_a_strangers_race_on_a_set_goes_on_from_the_browsers_rows(folder):
    first, restarted = asking(address="0.0.0.0"), asking(address="0.0.0.0")  # never served
    pasted = upload("Your problems", "\n".join(f"Question {n}? | 4" for n in range(5))) | {"pasted": True}
    started = first("bench_run.start", **START, pasted=pasted)
    done, pieces = finish(first, started)
    assert done == 5 == len(pieces)
    restarted("bench_run.restore", key=started["id"], pieces=[{"first": 0, "text": started["piece"]}, *pieces[:2]])
    assert len(finish(restarted, started, 2)[1]) == 3
    [pick] = problem_of(started["id"])["picks"]
    assert restarted("bench_problems.listing", pick=pick) == first("bench_problems.listing", pick=pick)
    asked = problem_of(started["id"]) | {"problem": json.loads(pieces[0]["text"])["problem"], "rivals": []}
    assert first("bench_problems.open_runs", **asked)["runs"] and "model" in restarted(
        "bench_problems.open_runs", **asked
    )


def test_a_pasted_set_is_never_written_to_a_folder_that_would_lack_its_questions(folder, tmp_path):
    pasted = upload("Your problems", "Question? | 4") | {"pasted": True}
    assert "Bad value for folder" in asking()("bench_run.start", **START, pasted=pasted, folder="new")
    assert not (tmp_path / "new").exists()


def test_a_shared_server_offers_only_what_it_will_do(folder, tmp_path, semie_cli):
    assert semie_cli(*arguments("word-problems", "results/first", "--limit", 1, "--budgets", 3))[0] == 0
    shutil.rmtree(tmp_path / "results/first/traces")
    asked = problem_of("recorded:first", dataset="word-problems") | {"rivals": []}
    assert asking(address="0.0.0.0")("bench_problems.open_runs", **asked)["refusal"] is None
    ask = asking(address="0.0.0.0", model="other")  # never served
    assert "does not offer the model table" in ask("bench_problems.open_runs", **asked)["refusal"]
