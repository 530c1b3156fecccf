"""The sentence that a run ends on, and the shading of its answer, on runs that can be worked out on paper."""

import math

import pytest

from semie.engine.table import TableEngine
from semie.forking.edits import with_answer
from semie.search.run import new_trace
from semie.settings import Settings
from semie.trace import AnswerForm
from semie.view.frames import Frames
from tests.support import finish, judge_by

BY_LAST_WORD = judge_by(lambda text: text.split()[-1:])


def voted(texts, **settings):
    engine = TableEngine.from_texts(texts)
    settings = {"decoder": "semie-plus", "rollouts": 64, "temperature": 1} | settings
    return Frames().whole(finish(engine, BY_LAST_WORD, "How many?", answer_form=AnswerForm("number"), **settings))


def test_wordings_of_one_answer_agree_and_part_nowhere():
    verdict = voted({("She has exactly 7.",): 1, ("There are now 7.",): 1, ("I make it 7.",): 1})["answer"]["verdict"]
    assert verdict == {
        "sentence": "The samples agree: they all give one answer.",
        "caution": "Agreeing is not the same as being right.",
        "parting": None,
    }


def test_scattered_answers_disagree_and_every_one_is_shaded():
    whole = voted({(f"It must be {number}.",): 1 for number in range(5)})
    verdict, clusters = whole["answer"]["verdict"], whole["steps"][0]["clusters"]
    most = max(node["count"] for node in whole["steps"][0]["nodes"]) / 64
    assert (
        verdict["sentence"]
        == f"The samples disagree: 5 different answers, and none has more than {most:.0%} of the weight."
    )
    assert "making this up" in verdict["caution"] and verdict["parting"] == 0
    assert max(cluster["agreement"] for cluster in clusters) == pytest.approx(most)


def test_the_parting_is_where_the_rival_answer_left_and_not_the_first_fork():
    texts = {
        (start, middle, f" That leaves her {answer}."): weight
        for start in ("Let us first count.", "We begin by adding.")
        for middle, answer, weight in ((" Together they make 18.", 14, 3), (" Together they make 9.", 5, 1))
    }
    whole = voted(texts)
    assert whole["steps"][0]["fork"]
    rivals = [answer["text"] for answer in whole["answer"]["answers"] if answer["final"] != "14"]
    winner = whole["answer"]["text"]
    assert rivals and whole["answer"]["verdict"]["parting"] == (1 if rivals[0][:5] == winner[:5] else 0)
    same_start = voted({text: weight for text, weight in texts.items() if text[0].startswith("Let")})
    assert same_start["answer"]["verdict"]["parting"] == 1


def test_agreement_counts_samples_even_where_weights_are_probabilities():
    engine = TableEngine.from_texts({(" yes",): 0.75, (" no",): 0.25})
    [step] = Frames().whole(finish(engine, rollouts=64))["steps"]
    yes = next(node["count"] for node in step["nodes"] if node["text"] == " yes")
    assert step["clusters"][0]["agreement"] == yes / 64
    assert step["clusters"][0]["weight"] == pytest.approx(0.75 * yes / (0.75 * yes + 0.25 * (64 - yes)))


def test_the_equation_counts_the_answers_that_ended_earlier():
    texts = {
        ("It is just 7.",): 0.5,
        ("Let me think first.", " It must be 8."): 1,
        ("Wait for one moment.", " So it is 9."): 1,
    }
    first, second = voted(texts)["steps"]
    weights = [cluster["weight"] for cluster in first["clusters"]]
    assert second["entropy"] == pytest.approx(-sum(weight * math.log(weight) for weight in weights))
    line = next(line for _, line in second["derivation"] if line.startswith("Ĥ_sem"))
    assert "Σ" not in line and line.endswith(f"= {second['entropy']:.2f}")


def test_a_pasted_answer_and_a_lone_sample_claim_no_agreement():
    engine = TableEngine.from_texts({("It is just 7.",): 1})
    pasted = with_answer(new_trace(engine, "How many?", Settings(decoder="semie-plus")), "It is just 7.", engine)
    assert "your own text" in Frames().whole(pasted)["answer"]["verdict"]["sentence"]
    alone = voted({("It is just 7.",): 1}, rollouts=None, budget=1)
    assert "one sample" in alone["answer"]["verdict"]["sentence"]
