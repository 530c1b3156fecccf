"""Files that the releases wrote. Every later release must open them whole, so never regenerate them."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from semie import load_trace
from semie.bench.results.rows import read_results
from semie.bench.running.folder import read_plan
from semie.explain.reasons import explain
from semie.tables import TableFile
from semie.trace.file import parse_trace, trace_to_dict, trace_to_json
from semie.view.export import export_html
from tests.bench.harness import TableModels, arguments, rows
from tests.support import FIXTURES

STORED = FIXTURES / "version-1"


@pytest.fixture
def models():
    return TableModels()


def assert_holds(new, old):
    """Checks that `new` has all that `old` has. The name of an exact check may have become its explanation."""
    if isinstance(old, dict):
        is_in_words = "reason" in old and new["reason"].endswith(
            "This verdict comes from a fixed rule in an earlier version of the app"
        )
        for key in old.keys() - {"version", *["reason"] * is_in_words}:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


def test_a_trace_with_branches_loses_nothing():
    trace = load_trace(STORED / "trace.json")
    assert_holds(trace_to_dict(trace), json.loads((STORED / "trace.json").read_text()))
    assert [branch.origin.step for branch in trace.branches] == [1, 1]
    assert trace.answer.text[:20] in export_html(trace)


@pytest.mark.parametrize("name", ["version-2/trace", "40127de/semie-plus", "40127de/taught"])
def test_a_trace_of_version_2_loses_nothing_and_explains_its_verdicts(name):
    file = FIXTURES / f"{name}.json.gz"
    trace = load_trace(file)
    assert_holds(trace_to_dict(trace), json.loads(gzip.decompress(file.read_bytes())))
    assert trace.answer.text[:20] in export_html(trace)
    verdicts = [verdict for step in trace.steps for verdict in step.verdicts]
    assert verdicts and all(len(explain(each, trace.settings).split()) > 7 for each in verdicts)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (
            {"reason": "numbers"},
            "each has a number that the other lacks. "
            "This verdict comes from a fixed rule in an earlier version of the app",
        ),
        ({"reason": "lacking claim", "claim": "It rains"}, "one says “It rains”, which the other lacks"),
        ({"reason": "same claims"}, "neither has a claim that the other contradicts or plainly lacks"),
        ({"reason": "out of reach", "pushes": [["starting point", -2.2]]}, "P(same) is at most 10%"),
    ],
)
def test_an_earlier_verdict_is_explained_in_a_run_a_branch_and_a_history_and_after_saving(stored, cause):
    document = json.loads((STORED / "trace.json").read_text())
    for run in (document, document["branches"][0]):
        verdict = {"same": False} | stored
        run["steps"][0]["verdicts"] = [verdict, {"same": False, "reason": "equal", "history": verdict}]
    trace = parse_trace(json.dumps(document).encode(), "run")
    for run in (trace, trace.branches[0]):
        assert [cause in explain(each, run.settings) for each in run.steps[0].verdicts] == [True, True]
    assert parse_trace(trace_to_json(trace).encode(), "run") == trace


def test_answers_that_were_grouped_by_their_words_are_grouped_by_meaning():
    document = json.loads((STORED / "trace.json").read_text()) | {"answer_form": {"kind": "words"}}
    assert parse_trace(json.dumps(document).encode(), "run").answer_form.by_meaning


@pytest.mark.parametrize(("version", "varied"), [(1, ("judges", {})), (2, (None, {"alpha": (1, 2)}))])
def test_a_results_folder_opens_with_its_plan_and_its_traces(version, varied):
    folder = FIXTURES / f"version-{version}" / "results"
    stored = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    read = read_results(TableFile(str(folder)))
    assert_holds([vars(row) | {"alpha": float(row.variant[-1]) if version == 2 else None} for row in read], stored)
    assert (read_plan(folder).plan.ablation, read_plan(folder).plan.vary) == varied
    assert [load_trace(folder / row.trace).cost.generated_tokens for row in read] == [
        r["generated_tokens"] for r in stored
    ]


@pytest.mark.parametrize("folder", ["version-1/half-done", "version-2/results"])
def test_a_stored_folder_keeps_its_rows_apart_from_new_ones(folder, semie_cli, tmp_path):
    copy = shutil.copytree(FIXTURES / folder, tmp_path / "out")
    code, _, said = semie_cli(*arguments("word-problems", copy, "--limit", 1, "--budgets", 3, "--decoders", "semie"))
    assert code == 0 and "before a change to the grader and judges" in said
    assert rows(copy) == rows(FIXTURES / folder) and len(rows(copy / "later")) == 1


def test_stored_samples_and_verdicts_are_read_and_resumed(semie_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "version-2", tmp_path / "copy"))
    samples, verdicts = Path("samples.jsonl").read_bytes(), Path("verdicts.jsonl").read_bytes()
    said = semie_cli("cluster", "samples.jsonl", "--judge", "exact", "--verdicts", "verdicts.jsonl", "--json")[1]
    groups = json.loads(said)["groups"]
    assert [(group["clusters"], group["correct"]) for group in groups] == [([0, 1, 2, 3], False), ([0, 1, 0, 2], None)]
    Path("questions.txt").write_text(Path("questions.txt").read_text() + "One more?")
    assert semie_cli(*"ask questions.txt --model table --samples 3 --max-tokens 3 --out samples.jsonl".split())[0] == 0
    assert (
        Path("samples.jsonl").read_bytes().startswith(samples) and Path("samples.jsonl").read_text().count("\n") == 12
    )
    assert Path("verdicts.jsonl").read_bytes().startswith(verdicts)
