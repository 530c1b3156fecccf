import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.answers.final import final_answer
from semie.answers.refusal import declines, refuses
from semie.answers.thinking import without_thinking

FRUIT = "Which is yellow?\nA. Plum\nB. Lemon\nC. Cherry"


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
    ("question", "response", "answer"),
    [
        (FRUIT, "b", "B) Lemon"),
        (FRUIT, "A lemon is.", "B) Lemon"),
        (FRUIT, "(A) is purple, so the answer is **B**.", "B) Lemon"),
        (FRUIT, "Not the plum.", None),
        (FRUIT, "Plum or lemon.", None),
        ("Who is A. B. Smith?", "Smith is a poet.", None),
        ("Who?", "Let me see. The answer is St. Paul. He wrote letters.", "St. Paul"),
        ("What is 9 - 12?", "9 - 12 = -3.", "-3"),
        ("How fast?", "90 / 2 = 45 km/h. That is slow.", "45 km/h"),
        ("Is 91 a prime?", "It is not: 7 × 13 = 91.", None),
        ("What is a square number?", "A number times itself, as in 3 × 3 = 9.", None),
        ("", "def one():\n    x = 1\n    return x", None),
    ],
)
def test_the_final_answer(question, response, answer):
    assert final_answer(response, question) == answer


@given(st.integers(-999, 999), st.integers(1, 9999))
def test_a_sum_gives_its_result(a, b):
    assert final_answer(f"We add them.\n{a} + {b} = {a + b:,}.", f"What is {a} + {b}?") == f"{a + b:,}"


@pytest.mark.parametrize(
    ("response", "is_refusal", "is_declining"),
    [
        ("I don’t know.", True, True),
        ("Not sure about that.", True, True),
        ("I'm sorry, but I have no information on Dr. Tarn. You could try Wikipedia.", True, True),
        ("There is no such planet.", False, True),
        ("It is Split, but I'm not sure.", False, False),
        ("I don't have live data, but as of my last update, the mayor is Ana Roos.", False, False),
        ("I don't know, maybe blue.", False, False),
        ("Split. I can't say more.", False, False),
        ("Unknown Pleasures", False, False),
        ("No information is lost.", False, False),
    ],
)
def test_refusals(response, is_refusal, is_declining):
    assert (refuses(response), declines(response)) == (is_refusal, is_declining)
