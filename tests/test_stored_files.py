"""Files that version 1 wrote. Every later release must open them whole, so never regenerate them."""

import json
from pathlib import Path

from semie import load_trace
from semie.bench.results.rows import read_results
from semie.bench.running.folder import read_plan
from semie.trace.file import trace_to_dict
from semie.view.export import export_html

STORED = Path(__file__).parent / "fixtures" / "version-1"


def assert_holds(new, old):
    if isinstance(old, dict):
        for key in old.keys() - {"version"}:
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


def test_a_results_folder_opens_with_its_plan_and_its_traces():
    folder = STORED / "results"
    stored = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    rows = read_results(folder)
    assert_holds([vars(row) for row in rows], stored)
    assert read_plan(folder)[0].ablation == "judges"
    assert [load_trace(folder / row.trace).cost.generated_tokens for row in rows] == [
        r["generated_tokens"] for r in stored
    ]
