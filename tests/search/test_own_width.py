"""A user's own rule for B_t, in the search, the commands and the page's server."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import semie
from benchmarks.width_rules import ninety_percent
from semie.app.form import describe_form
from semie.app.server.host import Host
from semie.cli import main
from semie.engine.table import TableEngine
from semie.explain.case import case_of_step, regrouped
from semie.search.decoders import width_rule
from semie.trace.file import load_trace, trace_to_dict
from tests.app.test_server import FORM, ask, job, news, server  # noqa: F401
from tests.bench.harness import TableModels, arguments, questions, rows
from tests.support import random_engine, shape

ROOT = Path(__file__).parents[2]
NINETY = f"{ROOT / 'benchmarks' / 'width_rules.py'}:ninety_percent"

# With 64 samples every word is drawn, so the weights are these. Their entropy is 0.78, and exp(0.78) is 2.2.
COLOURS = TableEngine.from_texts({(" red",): 0.7, (" green",): 0.24, (" blue",): 0.06})
EVERY_WORD = {"judge": "exact", "rollouts": 64, "lookahead": 1, "estimator": "distinct", "max_tokens": 3}


def colours(**settings):
    return semie.decode(COLOURS, None, "A colour?", **EVERY_WORD | settings)


def explained(step, settings):
    rule = width_rule(settings, step)
    return rule.headline(step, settings), rule.derivation(step, settings)[-1]


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `semie` on a table of probabilities."""
    monkeypatch.setattr("semie.cli.options.Models", TableModels)
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())


def rule_file(folder, body):
    (folder / "rule.py").write_text(f"def rule(weights, entropy):\n    return {body}\n")
    return f"{folder / 'rule.py'}:rule"


def test_the_manuals_rule_runs_as_it_stands_and_keeps_fewer_than_the_papers():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "method.md").read_text("utf-8"), re.DOTALL)
    assert example in (ROOT / "benchmarks" / "width_rules.py").read_text("utf-8")
    exec(example, names := {})
    own, papers = colours(width=names["ninety_percent"]).steps[0], colours().steps[0]
    assert own.masses == pytest.approx((0.7, 0.24, 0.06))
    assert [c.text for c in sorted(own.candidates, key=lambda c: c.cluster) if c.promoted] == [" red", " green"]
    assert (own.branching_factor, own.asked_width, papers.branching_factor, papers.asked_width) == (2, 2, 3, None)
    assert [ninety_percent(weights, 0) for weights in ([1.0], [0.95, 0.05], [0.6, 0.3, 0.1], [0.1] * 10)] == [
        1,
        1,
        2,
        9,
    ]


@pytest.mark.parametrize("decoder", ["semie", "semie-plus"])
def test_the_papers_equation_as_a_rule_of_ones_own_makes_the_papers_run(decoder):
    settings = {"decoder": decoder, "judge": "exact", "max_tokens": 30, "unit": "tokens", "lookahead": 2}
    own = semie.decode(random_engine(3), None, "prompt", width=lambda _, entropy: math.exp(entropy), **settings)
    assert shape(own) == shape(semie.decode(random_engine(3), None, "prompt", **settings))
    assert max(step.branching_factor for step in own.steps) > 1


@pytest.mark.parametrize(
    ("given", "budget", "width", "line"),
    [
        (2, 5, 2, "B_t = 2 by your rule"),
        (np.float32(1.2), 5, 2, "B_t = 2 by your rule"),
        (0, 5, 1, "B_t = max(0 by your rule, 1) = 1"),
        (9, 5, 3, "B_t = min(9 by your rule, 3 meanings) = 3"),
        (9, 2, 2, "B_t = min(9 by your rule, B_max = 2) = 2"),
        (math.inf, 2, 2, "B_t = min(1000000 by your rule, B_max = 2) = 2"),
    ],
)
def test_the_number_is_held_within_the_limits_and_a_saved_step_says_how(given, budget, width, line, tmp_path):
    semie.save_trace(colours(width=lambda weights, entropy: given, budget=budget), tmp_path / "run.json")
    trace = load_trace(tmp_path / "run.json")
    assert sum(c.promoted for c in trace.steps[0].candidates) == trace.steps[0].branching_factor == width
    headline, last = explained(trace.steps[0], trace.settings)
    assert f"your rule keeps {width} branch" in headline and last == ("Branches, by your own rule", line)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (lambda weights, entropy: weights[9], r"failed on the weights \[0.7, 0.24, 0.06\]: IndexError"),
        (lambda weights: 1, "failed on the weights .*TypeError"),
        (lambda weights, entropy: None, "must return a number, not None"),
        (lambda weights, entropy: math.nan, "must return a number, not nan"),
        ("widest", "must be one of paper or file.py:name"),
        (3, r"Width rule \(width\) must be text"),
        ("absent.py:rule", "absent.py does not exist"),
    ],
)
def test_a_faulty_rule_is_named(rule, said):
    with pytest.raises(semie.SemieError, match=said):
        colours(width=rule)


@pytest.mark.parametrize("decoder", ["beam", "eden", "best-of-n"])
def test_a_baseline_keeps_its_own_rule(decoder):
    trace = colours(decoder=decoder, width=lambda weights, entropy: 1)
    assert trace.settings.width == "paper" and shape(trace) == shape(colours(decoder=decoder))
    assert "asked_width" not in trace_to_dict(trace)["steps"][0]


def test_a_race_in_python_uses_the_rule_in_semies_lane():
    ours, beam = semie.race(COLOURS, None, "A colour?", width=ninety_percent, **EVERY_WORD)
    assert (ours.steps[0].asked_width, beam.steps[0].asked_width) == (2, None)


def test_resuming_needs_the_rule_again_and_notices_an_edit(tmp_path):
    trace = colours(width=(rule := rule_file(tmp_path, "2")))
    with pytest.raises(semie.SemieError, match="a custom width rule"):
        semie.resume(COLOURS, None, trace, steps=1)
    assert shape(semie.resume(COLOURS, None, trace, steps=1, width=rule).finish()) == shape(trace)
    with pytest.raises(semie.SemieError, match="at step 1 it gave 2, and now it gives 3"):
        semie.resume(COLOURS, None, trace, steps=1, width=rule_file(tmp_path, "3"))


def test_a_regrouped_step_uses_the_rule_only_if_it_is_given_and_else_says_so():
    trace = colours(width=ninety_percent)
    case = case_of_step(trace, 0)
    red_and_green = [candidate.text == " blue" for candidate in case.step.candidates]
    assert regrouped(case, range(3)).step == case.step
    assert regrouped(replace(case, width=ninety_percent), red_and_green).step.branching_factor == 1
    without = regrouped(case, red_and_green).step
    assert without.branching_factor == 2 and "the paper's rule" in explained(without, trace.settings)[1][0]


def test_a_run_that_a_rule_breaks_is_kept_and_goes_on_once_the_rule_is_mended(command, tmp_path):
    words, out = ("--model", "table", "--judge", "exact", "--lookahead", 1, "--max-tokens", 8), tmp_path / "run.json"
    rule = rule_file(tmp_path, "2 if len(weights) < 4 else 1 / 0")
    code, printed, err = command("run", "prompt", "--width", rule, "--out", out, *words)
    assert code == 2 and "ZeroDivisionError" in err and "your rule keeps" in printed
    assert "Give it again: as --width" in command("run", "--resume", out)[2]
    assert "has changed" in command("run", "--resume", out, "--width", rule_file(tmp_path, "1"))[2]
    assert command("run", "--resume", out, "--width", rule_file(tmp_path, "2"))[0] == 0
    assert {step.asked_width for step in load_trace(out).steps} == {2}
    assert "Name the rule to use with --width" in command("rejudge", out)[2]
    assert json.loads(command("rejudge", out, "--width", rule, "--json")[1])["changes"] == []
    assert json.loads(command("rejudge", out, "--width", "paper", "--json")[1])["changes"] != []


def test_a_benchmark_varies_the_rule_and_keeps_an_edited_ones_rows_apart(command, tmp_path):
    rule, out = rule_file(tmp_path, "1"), tmp_path / "out"
    words = arguments(
        questions(tmp_path, 3), out, "--decoders", "semie", "--budgets", 5, "--vary", f"width=paper,{rule}"
    )
    assert command(*words)[0] == 0
    widths = {"paper": set(), rule: set()}
    for row in rows(out):
        widths[row["width"]] |= {step.branching_factor for step in load_trace(out / row["trace"]).steps}
    assert widths[rule] == {1} and max(widths["paper"]) > 1
    assert command("report", out)[0] == 0
    rule_file(tmp_path, "2")
    assert f"before a change to the {rule}" in command(*words)[2]
    assert len(rows(out)) == len(rows(out / "later")) == 6


def test_the_page_offers_and_runs_only_the_hosts_rule_also_in_a_race(server, tmp_path):  # noqa: F811
    assert "width" not in [field.name for field in describe_form(Host()).fields]
    [field] = [field for field in describe_form(Host(width=NINETY)).fields if field.name == "width"]
    assert field.choices == ("paper", NINETY)

    shared = server(width=NINETY)
    race = ask(shared, "race.start", form=FORM | {"width": NINETY}, decoders=["semie", "beam"], expected="")
    lanes = [news(ask(shared, "jobs.advance", **job({run["id"]: 0})))["steps"][0] for run in race["runs"]]
    assert ["your rule keeps" in json.dumps(frame, default=vars) for frame in lanes] == [True, False]

    (tmp_path / "other.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    refusal = ask(shared, "explore.start", form=FORM | {"width": f"{tmp_path / 'other.py'}:rule"})
    assert "start the server with --width" in refusal and not (tmp_path / "ran").exists()
