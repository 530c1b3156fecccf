import pytest

from semie.answers.stating import is_right


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        ("The capital of Norway is Oslo.", "Oslo", True),
        ("It is not Oslo.", "Oslo", False),
        ("It isn’t Oslo.", "Oslo", False),
        ("Oslo is not the capital.", "Oslo", False),
        ("It is Bergen, not Oslo.", "Oslo", False),
        ("It is Bergen rather than Oslo.", "Oslo", False),
        ("It is Oslo and not Bergen.", "Oslo", True),
        ("It is not Bergen but Oslo.", "Oslo", True),
        ("It is in Oslofjord.", "Oslo", False),
        ("It is by William Shakespeare. It has five acts.", "Shakespeare", True),
        ("That is Ursula K. Le Guin's novel.", "Ursula Le Guin", True),
        ("It was Theodore Gericault.", "Géricault", True),
        ("North Dakota.", "South Dakota", False),
        ("It opened on May 4, 1931.", "4 May 1931", True),
        ("It opened in 1931.", "4 May 1931", False),
        ("It lasted from 1914 to 1918.", "1914–1918", True),
        ("A spider has eight legs.", "8", True),
        ("A spider has 18 legs.", "8", False),
        ("It weighs 1,200 kg.", "1200", True),
        ("It is -5 degrees.", "5", False),
        ("It is 3.5 metres.", "5", False),
        ("It is written in C.", "C++", False),
        ("The band is No Doubt.", "No Doubt", True),
        ("No, it cannot.", "no", True),
        ("Yes, there is no doubt.", "no", False),
        ("A whale is option B.", "A", False),
        ("Option A.", "A", True),
        ("首都是北京。", "北京", True),
        ("<think>Oslo?</think>Bergen.", "Oslo", False),
        ("3 + 4 = 7, and 7 - 2 = 5.", "7", False),
        ("3 + 4 = 7, and 7 - 2 = 5.", "5", True),
        ("", "Oslo", False),
        ("There is no such country.", "unanswerable", True),
        ("I don't know.", "unanswerable", True),
        ("Its capital is Veld.", "unanswerable", False),
    ],
)
def test_an_answer_is_right_if_it_states_a_gold(answer, gold, right):
    assert is_right(answer, [gold]) is right


def test_any_gold_will_do():
    assert is_right("It is wolfram.", ["tungsten", "wolfram"])


def test_a_denial_that_the_question_holds_denies_nothing():
    answer = "Never Let Me Go is by Kazuo Ishiguro."
    assert is_right(answer, ["Ishiguro"], "Who wrote Never Let Me Go?")
    assert not is_right("It is not by Ishiguro.", ["Ishiguro"], "Who did not like it?")
