import pytest

from benchmarks.pairs import shipped_pairs
from semie.debug.explain import explain
from semie.judges.entailment import ByEntailment
from semie.settings import Settings
from semie.trace import Scores

ENTAILS, NEUTRAL = Scores(1, 0, 0), Scores(0, 1, 0)


class LongerEntailsShorter:
    """The NLI model's own habit, which the checks are there to correct."""

    def scores(self, pairs):
        return [ENTAILS if len(premise) >= len(hypothesis) else NEUTRAL for premise, hypothesis in pairs]

    def fits(self, pair):
        return True


@pytest.mark.parametrize(
    ("first", "second", "reason", "same"),
    [
        ("Mia has 3 packs of 6, so 3 * 6 = 18 stickers.", "Mia has 3 packs of 6 stickers.", "one result", False),
        ("That makes 9 + 4 = 13 hens.", "In all, the farmer owns 4 + 9 = 13.", "same result", True),
        ("That makes 9 + 4 = 13 hens.", "That makes 9 + 4 = 12 hens.", "numbers", False),
        ("That makes 9 + 4 = 13 hens.", "That makes 13 hens.", "loose", True),
        ("Red apples sold = 5", "Green apples sold = 5", "loose", True),
        ("left[0] = size_of(1)", "right[0] = size_of(1)", "loose", True),
        ("The river Inn flows through it.", "The river Rhine flows through it.", "other names", False),
        ("Let us begin with the hens.", "Divide the eggs among the boxes.", "little shared", False),
        ("Ada has 7 hens.", "Ada has 7 hens and 2 geese.", "adds a number", False),
        ("We subtract the sold eggs.", "Next we subtract the eggs that were sold.", "loose", True),
    ],
)
def test_what_decides_a_pair_of_sentences(first, second, reason, same):
    judge = ByEntailment(LongerEntailsShorter(), "loose", "sentences")
    for verdict in judge([(first, second), (second, first)]):
        assert (verdict.reason, verdict.same) == (reason, same)
        assert ("A check decided" in explain(verdict, Settings(decoder="semie-plus"))) == (reason != "loose")


def test_the_halves_of_the_labelled_sentences_share_no_question():
    tune, test = (
        {pair.samples[0].question for pair in shipped_pairs("sentence_pairs.jsonl", half)} for half in ("tune", "test")
    )
    assert tune and test and not tune & test
