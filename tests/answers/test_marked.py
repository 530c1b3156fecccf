import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.answers.marked import chosen_letters, marked_answer
from semie.answers.numeric import worked_result
from semie.answers.thinking import without_thinking


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("<think>a</think> b", "b"),
        ("a\n</think>\nb", "b"),
        ("<think>a", ""),
        ("b <think>a</think>c <think>d", "b c"),
        ("[THINK]a[/THINK]b", "b"),
        ("I think b.", "I think b."),
    ],
)
def test_thinking_is_left_out(response, answer):
    assert without_thinking(response) == answer


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("Let me see. The answer is St. Paul. He wrote letters.", "St. Paul"),
        ("**Final Answer**\n\nQuito\n\nAnything else?", "Quito"),
        ("<answer> Quito </answer>", "Quito"),
        ('{"final_answer": "Quito", "sure": 1}', "Quito"),
        (r"\boxed{\text{Quito}}", "Quito"),
        ("\\boxed{H_2O}\nAnswer: C", "C"),
        ("So the answer is blue.", "blue"),
        ("The answer is Quito. I hope this answer is helpful!", "Quito"),
        ("It is Quito. I hope this helps!", None),
        ("The answer is complicated. You should go.", None),
        ("Answer:\n1. Boil it.\n2. Peel it.", None),
        ("#### 1. Add them", None),
        ("It was built in 1930.", None),
        ("def one():\n    x = 1\n    return x", None),
    ],
)
def test_only_what_is_marked_is_read(response, answer):
    assert marked_answer(response) == answer


@pytest.mark.parametrize(
    ("response", "letters"),
    [
        ("b", "B"),
        ("(A) is purple, so the answer is **B**.", "B"),
        ("The answer is B because a lemon is.", "B"),
        ("Answer: C and A", "AC"),
        ("A lemon is.", ""),
        ("The answer is C++.", ""),
        ("A. Plums are purple.\nB. Lemons are yellow.", ""),
    ],
)
def test_option_letters(response, letters):
    assert chosen_letters(response) == list(letters)


@pytest.mark.parametrize(
    ("question", "response"),
    [
        ("Is 91 a prime?", "It is not: 7 × 13 = 91."),
        ("What is a square number?", "A number times itself, as in 3 × 3 = 9."),
        ("What is left of 5 × 4?", "5 × 4 = 20. Then 6 go, and 14 stay."),
    ],
)
def test_an_equation_is_not_always_the_result(question, response):
    assert worked_result(response, question) is None


@given(st.integers(-999, 999), st.integers(1, 9999))
def test_a_sum_gives_its_result(a, b):
    assert worked_result(f"We add them.\n{a} + {b} = {a + b:,}.", f"What is 0.5 + {a} + {b} - 0.5?").value == a + b
