import copy
from functools import partial

import pytest
import torch
from transformers import AutoModelForSequenceClassification

from semie.engine.catalogue import NLI_MODEL
from semie.engine.hub import model_folder
from semie.errors import SemieError
from semie.explain.case import case_of_samples
from semie.explain.warnings import warnings_for
from semie.judges.base import Compared, Sample
from semie.judges.controls import NO_CLUSTERING, Control, drawn_labels
from semie.judges.entailment import ByRule
from semie.judges.meaning import MeaningJudge
from semie.judges.nli_model import NliModel
from semie.judges.partition import partition
from semie.judges.plugin import by_function, load_function
from semie.judges.reader import Reader
from semie.settings import VIEWS, Settings
from semie.trace import Scores

E, N, C = Scores(0.8, 0.1, 0.1), Scores(0.1, 0.8, 0.1), Scores(0.1, 0.1, 0.8)
LONG_PREFIX = " ".join(
    f"On day {day} the ferry left the harbour at dawn and came back with the mail." for day in range(1, 12)
)


def clusters(judge, *texts, prefix=""):
    return len(set(partition([Sample(text, prefix) for text in texts], judge).labels))


@pytest.fixture(scope="module")
def plain_nli():
    return AutoModelForSequenceClassification.from_pretrained(model_folder(NLI_MODEL), dtype=torch.float32)


@pytest.mark.parametrize("checks", ["all", "off"])
@pytest.mark.parametrize("rule", ["strict", "loose"])
def test_unrelated_sentences_are_two_clusters(models, rule, checks):
    assert clusters(models.judge(Settings(rule=rule, checks=checks)), "The oven is hot.", "My aunt plays chess.") == 2


def test_one_way_entailment_splits_under_strict_and_merges_under_loose(models):
    texts = "It is a trout.", "It is a fish."
    assert [clusters(models.judge(Settings(rule=rule)), *texts) for rule in ("strict", "loose")] == [2, 1]


class Scripted:
    def __init__(self, forward, backward):
        self.answers, self.asked = {("a", "b"): forward, ("b", "a"): backward}, []

    def scores(self, pairs):
        self.asked += pairs
        return [self.answers[pair] for pair in pairs]

    def fits(self, pair):
        return True


@pytest.mark.parametrize(
    ("forward", "backward", "merging_rules"),
    [
        (E, E, "strict loose consistent"),
        (E, N, "loose consistent"),
        (N, E, "loose consistent"),
        (N, N, "consistent"),
        (E, C, ""),
        (C, E, ""),
    ],
)
def test_the_three_rules(forward, backward, merging_rules):
    for rule in ("strict", "loose", "consistent"):
        scorer = Scripted(forward, backward)
        [verdict] = ByRule(Reader({NLI_MODEL: scorer}.get, "fragments"), rule)([Compared("a", "b")])
        assert verdict.same == (rule in merging_rules)
        assert len(scorer.asked) == (1 if forward is C or (forward is N and rule == "strict") else 2)
        assert (verdict.backward is None) == (len(scorer.asked) == 1)


def test_a_candidate_joins_only_the_first_cluster_that_matches():
    judge = MeaningJudge(by_function(lambda a, b: "B" in (a, b)), "sentence")
    samples = [Sample("B", log_weight=-3), Sample("A", log_weight=-1), Sample("C", log_weight=-2)]
    assert partition(samples, judge).labels == (1, 1, 2)


def test_equal_texts_need_no_model_and_ended_ones_stay_apart():
    judge = MeaningJudge(lambda pairs: pytest.fail("asked"), "sentence")
    result = partition([Sample("yes"), Sample("yes"), Sample("yes", finished=True)], judge)
    assert (result.labels, result.model_pairs) == ((0, 0, 2), 0)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("where", ["prefix", "text"])
def test_a_difference_after_a_thousand_shared_words_reaches_the_model(models, view, where):
    shared = "The committee met and spoke of the weather at length. " * 100
    endings = ["The motion passed.", "The motion failed."]
    samples = [
        Sample(ending, shared) if where == "prefix" else Sample(shared + ending + " " + shared) for ending in endings
    ]
    read = []

    class Spy:
        fits = models.nli().fits

        def scores(self, pairs):
            encoded = [models.nli().tokenizer(*pair, truncation=True, max_length=512)["input_ids"] for pair in pairs]
            read.extend(map(models.nli().tokenizer.decode, encoded))
            return [N] * len(pairs)

    partition(samples, models.judge(Settings(view=view, checks="off"), lambda name: Spy()))
    assert "passed" in read[0] and "failed" in read[0]


def test_the_default_judge_splits_after_a_thousand_shared_words(models):
    shared = "The committee met and spoke of the weather at length. " * 100
    assert clusters(models.judge(Settings()), shared + "The motion passed.", shared + "The motion failed.") == 2


def test_labels_in_another_order_and_case_give_the_same_scores(models, plain_nli):
    shuffled = copy.deepcopy(plain_nli)
    order = [2, 0, 1]
    shuffled.classifier.weight.data, shuffled.classifier.bias.data = (
        p.data[order] for p in shuffled.classifier.parameters()
    )
    shuffled.config.id2label = {new: plain_nli.config.id2label[old].upper() for new, old in enumerate(order)}
    pairs = [("It is a trout.", "It is a fish."), ("It is red.", "It is blue."), ("It is a fish.", "It is a trout.")]
    scores = NliModel(shuffled, models.nli().tokenizer, "shuffled").scores(pairs)
    assert [s.label for s in scores] == [s.label for s in models.nli().scores(pairs)]
    assert [s.label for s in scores[:2]] == ["entailment", "contradiction"]
    shuffled.config.id2label = {0: "negative", 1: "positive"}
    with pytest.raises(SemieError, match="not an NLI model"):
        NliModel(shuffled, models.nli().tokenizer, "sentiment")


def test_the_batched_trimmed_model_scores_as_the_plain_one_does(models, plain_nli):
    pairs = [
        ("He ran.", "He moved."),
        ("She has 9 eggs left", "She has some"),
        ("x", "y z"),
        (LONG_PREFIX, "It sailed."),
    ]
    for pair, scores in zip(pairs, models.nli().scores(pairs), strict=True):
        expected = plain_nli(**models.nli().tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0].tolist()
        assert vars(scores) == pytest.approx(
            {plain_nli.config.id2label[n]: p for n, p in enumerate(expected)}, abs=2e-4
        )


def test_a_pair_is_scored_once(models):
    calls = []
    hook = models.nli().model.register_forward_hook(lambda *_: calls.append(1))
    for _ in range(2):
        models.nli().scores([("A lone pair.", "Another."), ("One more.", "Again.")] * 2)
    hook.remove()
    assert len(calls) == 1


DIFFERENT = [
    ("He is left with 21 - 8 =", " 13 stamps.", " 15 stamps."),
    ("Over the month she swims", " 3,200 meters", " 800 meters"),
    ("To get the area, we", " multiply the two sides", " add the two sides"),
    ("The loan comes to", " $45,000.", " $4,500."),
    ("After that, we", " divide the price by", " multiply the price by"),
    ("The claim is therefore", " correct.", " wrong."),
    ("The largest city in Canada is", " Toronto.", " Ottawa."),
    ("We get 7 * 40 =", " 280", " 240"),
    ("So y must be", " less than 3", " greater than 3"),
    ("That leaves 30", " - 6 =", " + 6 ="),
]
SAME = [
    ("After that, we", " compute the average speed", " calculate the average speed"),
    ("To get the length, we", " sum the two sides", " add the two sides"),
    ("He is left with 21 - 8 =", " 13 stamps remaining.", " 13 stamps left."),
    ("Over the month she swims", " 800 meters a day", " 800 meters per day"),
    ("Thus", " the result is 42", ", the answer is 42"),
    ("Then", " we have to compute", " we must calculate"),
    ("The largest city in Canada is", " Toronto.", " the city of Toronto."),
    ("The fare is", " $35 in all.", " 35 dollars in total."),
    ("A crate holds", " sixteen bottles.", " 16 bottles."),
    ("Later she", " sells three more cakes", " sells 3 more cakes"),
]


@pytest.mark.parametrize("earlier", ["", LONG_PREFIX + " "], ids=["short", "long"])
def test_the_default_judge_on_model_labelled_pairs(models, earlier):
    judge = models.judge(Settings())
    assert sum(clusters(judge, a, b, prefix=earlier + prefix) == 1 for prefix, a, b in DIFFERENT) <= 1
    assert sum(clusters(judge, a, b, prefix=earlier + prefix) == 2 for prefix, a, b in SAME) <= 1


@pytest.mark.parametrize(
    ("first", "second", "by_default", "with_history"),
    [
        ("She has 9 eggs.", "She has 11 eggs.", 2, 2),
        ("The door is locked.", "The door is not locked.", 2, 2),
        ("She moved to Lisbon.", "She moved to Oslo.", 2, 2),
        ("She has 10 + 3 = 13 eggs.", "She has 13 eggs.", 1, None),
        ("It is market day.", "She wakes early.", 1, 2),
    ],
)
def test_branches_merge_unless_their_histories_conflict(models, first, second, by_default, with_history):
    samples = [Sample(" sells them", f"{earlier} Then she") for earlier in (first, second)]
    case = case_of_samples(samples, Settings(), models.judge(Settings()))
    assert len(case.step.masses) == by_default and warnings_for(case.step, case.samples, case.settings) == []
    assert partition(samples, models.judge(Settings(checks="off"))).labels == (0, 0)
    if with_history:
        assert len(set(partition(samples, models.judge(Settings(view="history"))).labels)) == with_history


def test_one_calculation_in_two_notations_is_one_step_and_another_result_is_not(models):
    question, prefix = "Eve has 36 beads and drops a third. How many does she drop?", "Eve has 36 beads."
    texts = " She drops 36/3 = 12 beads.", " That means she drops 1/3 * 36 = 12.", " She drops 36/3 = 13 beads."
    samples = [Sample(text, prefix, question) for text in texts]
    assert partition(samples, models.judge(Settings(decoder="semie-plus"))).labels == (0, 0, 2)


def test_the_embedding_judge_merges_at_its_threshold(models):
    texts = "The cat sat on the mat.", "A cat was sitting on the mat.", "Interest rates rose in May."
    assert [clusters(models.judge(Settings(judge="embedding", similarity=s)), *texts) for s in (1, 0.85, -1)] == [
        3,
        2,
        1,
    ]


def test_the_controls():
    assert clusters(NO_CLUSTERING, "same", "same", "same") == 3
    counts = [clusters(Control(partial(drawn_labels, seed)), *"abcd") for seed in range(600)]
    # Four draws from four labels use 4 × (1 − (3/4)^4) of them on average.
    assert sum(counts) / 600 == pytest.approx(2.734, abs=0.08)
    assert counts[:20] == [clusters(Control(partial(drawn_labels, seed)), *"abcd") for seed in range(20)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "does not exist"),
        ("def other(a, b): ...", "defines no function 'same'"),
        ("def same(:", "SyntaxError"),
        ("def same(a, b): return 0.3", "True or False"),
        ("def same(a, b): return 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_judge_of_ones_own_gets_a_message(tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    with pytest.raises(SemieError, match=message):
        by_function(load_function(f"{tmp_path}/mine.py:same"))([Compared("a", "b")])
