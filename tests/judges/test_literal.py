from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.answers.words import words_of
from semie.judges.base import Sample
from semie.judges.literal import after_the_model, before_the_model
from semie.judges.views import read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,250.50", "1250.5"),
        ("ninety-nine", 99),
        ("two thousand five hundred and six", 2506),
        ("3 million", 3_000_000),
        ("6.2 x 10^3", 6200),
        ("25%", "1/4"),
        ("twenty percent", "1/5"),
        (".5", "1/2"),
    ],
)
def test_one_number_in_any_spelling(text, value):
    assert words_of(text) == [Fraction(value)]


@pytest.mark.parametrize(
    ("first", "second", "check"),
    [
        ("It fell to -7 today.", "It fell to 7 today.", "sign"),
        ("It is 1921.", "It is 1912.", "numbers"),
        ("18", "180", "numbers"),
        ("It weighs 5 kg.", "It weighs 5 grams.", "units"),
        ("It costs $5.", "It costs 5 cents.", "units"),
        ("if n <= 1", "if n < 1", "operators"),
        ("We get 9 - 4", "We get 4 - 9", "operators"),
        ("We get 9 × 4.", "We get 9 times 4.", "wording"),
        ("It is 3/4 full.", "It is 75% full.", "wording"),
        ("Step 2: **Count** the eggs", "3. Count the eggs and", "wording"),
        ("def area(side):\n  return side * side", "def square(n):\n  return n * n", "names"),
        ("Sailors often watch distant storm clouds gather", "Next we", "far apart"),
        # These differ in meaning, so no check may merge them. The model decides.
        ("The answer is A", "The answer is B", None),
        ("He flew to Rome.", "He flew from Rome.", None),
        ("The dog bit the man.", "The man bit the dog.", None),
        ("It is safe", "It is not safe", None),
        ("return a_min", "return a_max", None),
        ("👍", "👎", None),
    ],
)
def test_checks_by_kind(first, second, check):
    assert before_the_model(first, second, True) == before_the_model(second, first, True) == check


def test_fragment_checks_leave_whole_answers_to_the_model():
    assert before_the_model("Sailors often watch distant storm clouds gather", "Next we", False) is None
    assert before_the_model("Sailors often watch distant storm clouds gather.", "We rest.", True) is None


def test_the_second_look_at_fragments():
    unsure, one_way = ("neutral", "neutral"), ("entailment", "neutral")
    assert after_the_model("We add the daily cost", "We add the cost of", unsure) == "one more word"
    assert after_the_model("We add the cost", "We never add the cost", unsure) is None
    assert after_the_model("We add the cost", "We add the cost, tax, tip, fare", one_way) == "one way"


@settings(max_examples=300)
@given(
    *[
        st.lists(st.sampled_from([*"0129/-*.,%$e^ \n٣²", "half", " one", " hundred", " and", "a"]), max_size=12).map(
            "".join
        )
    ]
    * 2
)
def test_checks_take_any_text(first, second):
    assert before_the_model(first, second, True) in (
        None,
        "wording",
        "numbers",
        "sign",
        "operators",
        "units",
        "far apart",
        "names",
    )


@pytest.mark.parametrize(
    ("prefix", "text", "reading"),
    [
        ("She has 9 eggs. Then she", " sells", "Then she sells"),
        ("She has 9 eggs.", " Then she", "Then she"),
        ("Fine. It costs 3.", "50 now", "It costs 3.50 now"),
        ("Fine. Ask Dr. Lee", " now", "Ask Dr. Lee now"),
        ("Steps:\n2. Add", " them", "2. Add them"),
        ("def f(x):\n    return", " x", "return x"),
        ("Fine. It is 7.", "\n\n", "It is 7."),
    ],
)
def test_the_sentence_view(prefix, text, reading):
    assert read(Sample(text, prefix), "sentence") == reading


def test_long_context_is_cut_from_the_left():
    sample = Sample(" end", "word " * 500, "Why?")
    assert read(sample, "sentence").startswith("…word") and len(read(sample, "sentence")) < 210
    assert read(Sample(" end", "The", "Why?"), "full") == "Why?\nThe end"
