"""The one vote, with the real judge for whole answers."""

import math

import pytest

import semie
from semie.engine.table import TableEngine
from semie.search.run import Run, new_trace
from semie.search.vote import group_names
from semie.settings import Settings
from semie.trace import AnswerForm


def winner(models, question, chances, **settings):
    engine = TableEngine.from_texts({(text,): chance for text, chance in chances.items()})
    trace = new_trace(engine, question, Settings(temperature=1, max_tokens=4, **settings))
    return Run.of(trace, engine, models.judge).finish().answer.text


@pytest.mark.parametrize("decoder", ["self-consistency", "adaptive-consistency", "semie-plus"])
@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What is the capital of Chile?", ["It is Santiago. Glad to help!"], "It is Valparaiso. Glad to help!"),
        ("Who wrote Dracula?", ["Bram Stoker wrote it. It is a novel."], "Oscar Wilde wrote it. It is a novel."),
        ("Which language did Hejlsberg design?", ["The answer is C#."], "The answer is C++."),
        ("Who won at Waterloo?", ["The answer is Gen. Wellington."], "The answer is Gen. Ney."),
    ],
)
def test_the_commonest_meaning_wins(models, decoder, question, right, wrong):
    chances = dict.fromkeys(right, 0.8 / len(right)) | {wrong: 0.2}
    assert winner(models, question, chances, decoder=decoder, budget=32) in right


def test_many_wordings_outvote_one_likelier_text(models):
    right = ["The answer is Ottawa.", "The answer is Ottawa, in Ontario.", "So it is Ottawa.", "The capital is Ottawa."]
    chances = dict.fromkeys(right, 0.18) | {"The answer is Toronto.": 0.28}
    assert winner(models, "What is the capital of Canada?", chances, decoder="self-consistency", budget=32) in right


def test_a_stray_number_does_not_take_the_vote(models):
    chances, question = {"Paris": 0.9, "Lyon, since 1900.": 0.1}, "What is the capital of France?"
    winners = {winner(models, question, chances, decoder="self-consistency", budget=9, seed=seed) for seed in range(20)}
    assert winners == {"Paris"}


def test_a_group_is_named_by_what_sets_it_apart():
    tail = " The city lies on a river, and covers 2,790 square kilometres."
    groups = {f"meaning {at}": [f"Well. The capital is {name}.{tail}"] for at, name in enumerate(["Ottawa", "Toronto"])}
    groups["meaning 2"] = ["Hm. The answer is Quebec. Glad to help!"]
    assert list(group_names(groups, "What is the capital?", AnswerForm("meaning")).values()) == [
        (None, "The capital is Ottawa."),
        (None, "The capital is Toronto."),
        ("Quebec", "The answer is Quebec."),
    ]


def test_repeats_of_a_text_do_not_count_its_probability_twice():
    chances = [0.6] * 6 + [0.3] * 3 + [0.1]
    found = semie.cluster(list("aaaaaabbbc"), logprobs=[math.log(chance) for chance in chances], judge="exact")
    assert found.semantic_entropy == pytest.approx(-sum(p * math.log(p) for p in (0.6, 0.3, 0.1)))


def test_a_long_answer_with_no_spaces_still_has_a_name():
    [name] = group_names({"meaning 1": ["首都是北京" * 40]}, "", AnswerForm("meaning")).values()
    assert name.sentence == "首都是北京" * 18 + "…"
