import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.answers.sentences import sentence_ends, sentences_of


@pytest.mark.parametrize(
    "sentences",
    [
        ["1. Dr. J. Smith walks 3.5 km.", "Far?"],
        ["遠い。", "はい"],
        ["Col. Mustard left at noon.", "It rained."],
        ["See Fig. 7 on p. 30 for the map."],
        ["It closed on Dec. 2 in Vienna."],
        ["## 3. Find the rest"],
        ["**4. Take off the tax**"],
        ["2.) Double the price"],
        ["Step 1. Add the hens"],
        ["Carrots are rich in vitamin A.", "It helps the eyes."],
        ["He flew to the U.S.", "Then he retired."],
        ["There are 4! ways to seat them."],
        ['"Wait." she said.'],
        ['He said "We go."', "Then he left."],
        ["The odd numbers 1, 3, ... never end."],
        ["I said no.", "Tom ran."],
        ["**It is five.**", "Then we add."],
        ["So x = 5.", "y is 3."],
        ["Call `a. B` here.", "It works."],
    ],
)
def test_sentences(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


def test_code_is_split_only_by_its_lines():
    assert sentences_of('```py\nprint("Hi. Bye.")\n```\nIt greets. It ends.')[1:] == [
        'print("Hi. Bye.")',
        "It greets.",
        "It ends.",
    ]


@pytest.mark.parametrize(
    ("text", "ends"), [("It is 3.", []), ("It is 3. ", [8]), ("Ask Dr. ", []), ("Go.\n2. ", [3, 4])]
)
def test_unfinished_text(text, ends):
    assert list(sentence_ends(text)) == ends


@given(st.lists(st.sampled_from([*"a.!?。`*\n 1", "Dr", "Then", "```", '"'])).map("".join))
def test_ends_rise_and_stay_within_the_text(text):
    assert all(a < b for a, b in itertools.pairwise([0, *sentence_ends(text), len(text) + 1]))
