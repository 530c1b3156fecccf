"""What the picture's bands and answer cards claim."""

import math

import pytest

from semie.engine.table import TableEngine
from semie.trace import AnswerForm
from semie.view.frames import Frames
from tests.support import by_last_initial, finish, judge_by, random_engine

CARRIED = {"weights": "carried", "pick": "vote", "lookahead": 2, "max_tokens": 12, "answer_form": AnswerForm("meaning")}


@pytest.mark.parametrize("seed", range(8))
def test_carried_weight_is_neither_made_nor_lost_between_cards(seed):
    trace = finish(random_engine(seed), judge_by(by_last_initial), seed=seed, budget=2 + seed % 3, **CARRIED)
    whole, kept = Frames().whole(trace), {None: 1.0}
    for frame in whole["steps"]:
        sent = dict(frame["passing"])
        meanings = list(zip(frame["cards"], frame["clusters"], strict=True))
        for card, cluster in meanings:
            assert cluster["weight"] == pytest.approx(math.fsum(weight for _, weight in card["sources"]))
            for source, weight in card["sources"]:
                sent[source] = sent.get(source, 0) + weight
        # What a dropped card held is shared among the rest.
        assert sent == pytest.approx({node: weight / sum(kept.values()) for node, weight in kept.items()})
        kept = dict(frame["passing"]) | {card["lead"]: own["weight"] for card, own in meanings if own["kept"]}
    ending = whole["answer"]
    assert {answer["node"] for answer in ending["answers"]} | dict(ending["open"]).keys() == kept.keys()


@pytest.mark.parametrize(
    ("prompt", "last", "final"),
    [("What is 18 - 4?", "So 18 - 4 = 14.", "14"), ("Who?", "The answer is Mia.", "Mia"), ("When?", "In 1930.", None)],
)
def test_only_a_marked_answer_heads_a_card(prompt, last, final):
    engine = TableEngine.from_texts({("Let me see. ", last): 1})
    (answer,) = Frames().whole(finish(engine, prompt=prompt))["answer"]["answers"]
    assert (answer["final"], answer["telling"]) == (final, last)
