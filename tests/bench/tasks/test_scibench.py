import json

import pytest

from semie.bench.tasks import open_task
from semie.bench.tasks.problem import Problem
from semie.search.vote import ballot
from semie.trace import AnswerForm


@pytest.mark.parametrize(
    ("boxed", "gold", "unit", "correct"),
    [
        (r"6.2 \times 10^{5}", "6.1", r"$10^5 \mathrm{~Pa}$", True),
        ("6.2", "6.1", r"$10^5 \mathrm{~Pa}$", True),
        (r"6.2 \times 10^{4}", "6.1", r"$10^5 \mathrm{~Pa}$", False),
        ("2e-19", "2", "$10^{-19}$ J", True),
        ("0", "2", "$10^{-19}$ J", False),
        ("10^{-3}", "0.001", "", True),
        (r"p \approx 105\,\text{kPa}", "+100", "kPa", True),
        ("105.2", "100", "", False),
        ("-3", "−3", "", True),
        ("3", "−3", "", False),
        ("12{,}500", "12,345.6", "", True),
        ("0.0", "0", "", True),
        ("0.01", "0", "", False),
        (r"\frac{1}{3}", "0.333", "", True),
        (r"2\pi", "6.28", "", True),
        (r"2\pi", "2", "", False),
        ("x", "1", "", False),
    ],
)
def test_grading(boxed, gold, unit, correct):
    response = rf"First \boxed{{77}}, but in the end \boxed{{{boxed}}}."
    assert open_task("scibench").grade(Problem("0", "", gold, unit), response).right is correct


def test_votes_allow_for_rounding():
    keys = [ballot(AnswerForm("quantity"), text) for text in (r"\boxed{9.81}", r"\boxed{9.807 m}", "9.81")]
    assert keys == ["9.81", "9.81", None]


def test_a_folder_of_textbooks(tmp_path):
    record = {
        "problem_text": "How far?",
        "answer_number": " 4",
        "unit": " m\r\n",
        "problemid": "1",
        "solution": "Walk.",
    }
    for file, book, count in [("a", "a", 2), ("a_sol", "a", 1), ("b", "b", 1)]:
        (tmp_path / f"{file}.json").write_text(json.dumps([record | {"source": book}] * count))
    problems = open_task(f"scibench={tmp_path}").problems()
    assert [problem.id for problem in problems] == ["a/0", "a/1", "b/0"]
    assert "answer is m." in problems[0].prompt and "Walk" not in problems[0].prompt
