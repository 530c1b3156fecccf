from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.answers.words import words_of
from semie.judges.base import Sample
from semie.judges.literal import exact_check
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
        ("Step 2: **Count** the eggs", "3. Count the eggs", "wording"),
        ("def area(side):\n  return side * side", "def square(n):\n  return n * n", "names"),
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
    assert exact_check(first, second, "all") == exact_check(second, first, "all") == check


@pytest.mark.parametrize(
    ("first", "second", "check"),
    [
        ("Mia has 3 packs of 6, so 3 * 6 = 18 stickers.", "Mia has 3 packs of 6 stickers.", "one result"),
        ("That makes 9 + 4 = 13 hens.", "In all, the farmer owns 4 + 9 = 13.", "same result"),
        ("That makes 9 + 4 = 13 hens.", "That makes 9 + 4 = 12 hens.", "numbers"),
        ("That makes 9 + 4 = 13 hens.", "That makes 13 hens.", None),
        ("Red apples sold = 5", "Green apples sold = 5", None),
        ("left[0] = size_of(1)", "right[0] = size_of(1)", None),
    ],
)
def test_sentences_are_compared_by_their_results(first, second, check):
    assert exact_check(first, second, "sentences") == exact_check(second, first, "sentences") == check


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
    assert exact_check(first, second, "all") in (
        None,
        "wording",
        "numbers",
        "sign",
        "operators",
        "units",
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
