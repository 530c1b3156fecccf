import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from semie.answers import symbolic
from semie.bench.tasks import open_task
from semie.bench.tasks.problem import Problem
from semie.search.vote import ballot

TASK = open_task("math500")


def grade_in_a_thread(response, gold):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(TASK.grade, Problem("0", "", gold), response).result().right


@pytest.mark.parametrize(
    ("response", "gold", "correct"),
    [
        (r"\boxed{\frac{\sqrt{5}}{4}}", r"\frac{\sqrt5}{4}", True),
        (r"\boxed{9}, so once more: \boxed{9}", "9", True),
        (r"\boxed{2} or rather \boxed{9}", "9", True),
        (r"\boxed{9} or rather \boxed{2}", "9", False),
        (r"\boxed{0.125}", r"\frac18", True),
        (r"\boxed{(2, \pi)}", r"\left( 2, \pi \right)", True),
        ("The answer is $x^2 + 2x + 1$.", "(x+1)^2", True),
        (r"\boxed{\frac{1}{3}}", r"\frac18", False),
        (r"\boxed{\frac{1}{7^{30}}}", r"\frac{1}{7^{31}}", False),
        (r"\boxed{7^{-30}}", r"\frac{1}{7^{30}}", True),
        (r"\boxed{0.0000002}", "0.0000003", False),
        (r"\boxed{(1, 0.0000002)}", "(1, 0.0000003)", False),
        (r"\boxed{0.0000002}", "0", False),
        (r"\boxed{2 \times 10^{-7}}", "0.0000002", True),
        (r"\boxed{0.333333}", r"\frac13", True),
        (r"\boxed{24_{6}}", "24_5", False),
        ("It is $24_6$.", "24_5", False),
        (r"\boxed{24_{5}}", "24_5", True),
        (r"\boxed{24}", "24_5", True),
        (r"\boxed{9:05 \text{ a.m.}}", r"9:05 \text{ p.m.}", False),
        (r"\boxed{9:05\ \text{PM}}", r"\text{9:05 p.m.}", True),
        (r"\boxed{21:05}", r"\text{9:05 p.m.}", True),
        (r"\boxed{3 - 4\mathrm{i}}", "3-4i", True),
        (r"\boxed{\pi \, \mathrm{i} + 2 \imath}", r"2i + i\pi", True),
        (r"\boxed{3 + 4\mathrm{i}}", "3-4i", False),
        (r"<think>\boxed{2}? No.</think> It is $6$.", "6", True),
        (r"<think>\boxed{2}? No.</think> It is $6$.", "2", False),
        ("", "0", False),
    ],
)
def test_grading(response, gold, correct):
    assert grade_in_a_thread(response, gold) is correct


def test_equal_values_vote_together():
    keys = [
        ballot(TASK.answer_form(None), response)
        for response in (r"\boxed{0.25}", r"\boxed{\frac28}", r"\boxed{4}", "Hm.")
    ]
    assert keys == ["1/4", "1/4", "4", None]
    assert ballot(TASK.answer_form(None), r"\boxed{24_5}") != ballot(TASK.answer_form(None), r"\boxed{24_6}")


def test_an_endless_computation_is_wrong_and_grading_goes_on(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(symbolic, "SECONDS", 0.5)
        assert not grade_in_a_thread(r"\boxed{9^{9^{9^{9}}}}", "1")
    assert grade_in_a_thread(r"\boxed{1}", "1")


def test_the_solution_stays_out_of_the_prompt(tmp_path):
    record = {"problem": "Halve $6$.", "solution": "Divide by two.", "answer": "3", "unique_id": "made/1.json"}
    (tmp_path / "test.jsonl").write_text(json.dumps(record))
    [problem] = open_task(f"math500={tmp_path}").problems()
    assert (problem.id, problem.answer) == ("made/1.json", "3")
    assert problem.prompt.startswith("Halve $6$.") and "Divide" not in problem.prompt
