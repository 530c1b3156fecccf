import pytest

from semie.bench.tasks import open_task
from semie.bench.tasks.problem import Problem
from semie.search.vote import ballot
from semie.trace import AnswerForm


@pytest.mark.parametrize(
    ("response", "number"),
    [
        ("<think>The answer is 8. No, two more came.</think>\nThere are 10 hens.", "10"),
        ("The answer is 8. No, two more came.</think>\nThere are 10 hens.", "10"),
        ("<think>Perhaps 8, or else 10", None),
        ("#### 10\n\nQuestion: A cat has 4 legs. And two cats?\nAnswer: 4 + 4 = 8\n#### 8", "10"),
        ("8 + 2 = 10 hens.\n\n**Problem:** A cat has 4 legs.", "10"),
        ("Question: 8 hens and 2 more?\nThe answer is 10.\nQuestion: And 3 cats?", "10"),
        ("Given: 8 hens, 2 more.\nQuestion: how many?\nThere are 10.", "10"),
        ("Q: How many at first?\nA: 2 * 4 = 8.\nQ: And then?\nA: 8 + 2 = 10.", "10"),
    ],
)
def test_grades_and_votes_read_only_what_answers_the_question(response, number):
    assert ballot(AnswerForm("number"), response) == number
    grades = {gold: open_task("gsm8k").grade(Problem("0", "", gold), response).right for gold in ("3", "4", "8", "10")}
    assert [gold for gold, right in grades.items() if right] == ([number] if number else [])
