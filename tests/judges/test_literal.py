from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.answers.words import words_of
from semie.judges.base import Compared, Sample
from semie.judges.inputs import INPUTS, inputs
from semie.judges.views import read
from semie.trace import Verdict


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


FINDINGS = list(INPUTS)[-5:]
SAME_WORDS, NUMBERS, NOTATION, SAME_RESULT, OTHER_RESULT = FINDINGS


def findings(first, second):
    found = dict(zip(INPUTS, inputs(Compared(first, second), Verdict(False, "fitted")), strict=True))
    return {name for name in FINDINGS if found[name]}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("It fell to -7 today.", "It fell to 7 today.", {NOTATION}),
        ("It is 1921.", "It is 1912.", {NUMBERS}),
        ("18", "180", {NUMBERS, OTHER_RESULT}),
        ("It weighs 5 kg.", "It weighs 5 pounds.", {NOTATION}),
        ("It weighs 5 kg.", "It weighs 5,000 grams.", {SAME_WORDS}),
        ("It weighs 5 kg.", "It weighs 5 grams.", {NOTATION}),
        ("It costs $5.", "It costs 5 cents.", {NOTATION}),
        ("if n <= 1", "if n < 1", {NOTATION}),
        ("We get 9 - 4", "We get 4 - 9", {NOTATION}),
        ("We get 9 × 4.", "We get 9 times 4.", {SAME_WORDS}),
        ("It is 3/4 full.", "It is 75% full.", {SAME_WORDS}),
        ("Step 2: **Count** the eggs", "3. Count the eggs", {SAME_WORDS}),
        ("That makes 9 + 4 = 13 hens.", "In all, the farmer owns 4 + 9 = 13.", {SAME_RESULT}),
        ("That makes 9 + 4 = 13 hens.", "That makes 9 + 4 = 12 hens.", {NUMBERS, OTHER_RESULT}),
        ("The answer is A", "The answer is B", set()),
        ("The dog bit the man.", "The man bit the dog.", set()),
        ("👍", "👎", set()),
    ],
)
def test_what_the_counts_find(first, second, expected):
    assert findings(first, second) == findings(second, first) == expected


TEXTS = st.lists(st.sampled_from([*"0129/-*.,%$e^= \n٣²", "half", " one", " hundred", " and", "a"]), max_size=12)


@settings(max_examples=300)
@given(TEXTS.map("".join), TEXTS.map("".join))
def test_the_counts_take_any_text_and_find_no_difference_between_equal_ones(first, second):
    assert not findings(first, second) >= {SAME_RESULT, OTHER_RESULT}
    assert findings(first, first) <= {SAME_WORDS, SAME_RESULT}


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
