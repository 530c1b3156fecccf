"""The fitted judge: its arithmetic, its file, and teaching it."""

import json
import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import semie
from benchmarks.pairs import FILES, shipped_pairs
from semie.debug.explain import explain
from semie.debug.pairs import LabelledPair, pairs_to_jsonl
from semie.debug.teaching import Example, errors, examples_of, taught
from semie.engine.table import TableEngine
from semie.judges.base import Sample
from semie.judges.entailment import by_rule
from semie.judges.fitted import KINDS, weights_for
from semie.judges.inputs import INPUTS, counts, inputs
from semie.search.run import Run, new_trace
from semie.settings import Settings
from semie.trace import Scores
from semie.trace.file import parse_trace, trace_to_json

SHIPPED = weights_for(Settings())
PLACES = "Lisbon Geneva Boston Cairo Quito Dublin Nairobi Osaka Perth Riga Tunis Vienna Zagreb Hanoi Lima".split()


def judge_file(**changes):
    return json.dumps(json.loads(SHIPPED.text) | changes)


class Fixed:
    """The longer text entails the shorter with one chance, and the shorter the longer with another."""

    def __init__(self, down=0.9, up=0.1, contradiction=0.01):
        self.chances, self.contradiction, self.asked = (up, down), contradiction, []

    def scores(self, pairs):
        self.asked += pairs
        chances = (self.chances[len(a) > len(b)] for a, b in pairs)
        return [Scores(each, 1 - each - self.contradiction, self.contradiction) for each in chances]

    def fits(self, pair):
        return True


def test_p_same_on_paper():
    own = {"starting point": 1, "entailment both ways": 3, "a number in one alone": -2, "any words in one alone": -1}
    weights = replace(SHIPPED, weights=dict.fromkeys(INPUTS, 0) | own, threshold=0.1)
    [verdict] = by_rule([("She has eggs", "She has 9 eggs")], Fixed(), weights)
    # 1 + 3 × (0.5 + log10(0.1) ÷ 3) − 2 − ln(1 + 1)
    assert verdict.probability == pytest.approx(1 / (1 + math.exp(0.5 + math.log(2))), abs=1e-3)
    assert verdict.same and dict(verdict.pushes)["a number in one alone"] == -2
    settings = Settings(judge_weights=replace(weights, labels=1).text)
    assert explain(verdict, settings) == "Same meaning: P(same) is 23%, and merging needs over 10%."


TEXTS = st.lists(st.sampled_from(["a", "red", "harbour", "Oslo", "7", "+", "quietly", "雨", ""]), max_size=9).map(
    " ".join
)


@given(TEXTS, TEXTS, st.floats(0, 0.5), st.floats(0, 0.5), st.floats(0, 0.5), st.sampled_from([*KINDS.values()]))
def test_skipping_the_model_changes_no_verdict(first, second, down, up, contradiction, kind):
    scorer, weights = Fixed(down, up, contradiction), weights_for(Settings(**kind))
    [verdict] = by_rule([(first, second)], scorer, weights)
    whole = inputs(counts(first, second), *scorer.scores([(first, second), (second, first)]))
    assert errors(weights, [Example(whole, verdict.same)]) == 0


def test_the_model_is_not_asked_where_the_counts_are_sure():
    scorer = Fixed()
    pair = "Sailors often watch distant storm clouds gather", "Bakers knead their heavy dough before sunrise"
    [verdict] = by_rule([pair], scorer, SHIPPED)
    assert (verdict.same, scorer.asked) == (False, []) and "at most" in explain(verdict, Settings())


def test_the_fit_finds_the_optimum_that_scipy_does():
    generator = np.random.default_rng(0)
    rows, same = generator.normal(size=(40, len(INPUTS))), np.arange(40) % 2
    start = np.array([SHIPPED.weights[name] for name in INPUTS])

    def loss(weights):
        return np.logaddexp(0, (1 - 2 * same) * (rows @ weights)).sum() + 0.6 / 2 * ((weights - start) ** 2).sum()

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in INPUTS.values()]
    fitted = taught(SHIPPED, list(map(Example, rows.tolist(), map(bool, same))))
    assert list(fitted.weights.values()) == pytest.approx(minimize(loss, start, bounds=bounds).x, abs=5e-3)


def with_and_without_a_place(places):
    """This user holds that naming a place is another meaning, and that an adverb is not."""
    pairs = []
    for place, thing in zip(places, ["firm", "choir", "school", "club", "bank"] * 3, strict=False):
        plain, prefix = Sample(" opened a new hall", f"The {thing}"), f"The {thing}"
        pairs.append(LabelledPair(place, (plain, Sample(f"{plain.text} in {place}", prefix)), False))
        pairs.append(LabelledPair(f"no {place}", (plain, Sample(f" then also{plain.text}", prefix)), True))
    return pairs


def test_twenty_labels_teach_a_rule_that_the_shipped_weights_lack(semie_cli, models, tmp_path):
    (labels := tmp_path / "pairs.jsonl").write_text(pairs_to_jsonl(with_and_without_a_place(PLACES[:10])))
    (others := tmp_path / "others.jsonl").write_text(pairs_to_jsonl(with_and_without_a_place(PLACES[10:])))
    code, out, _ = semie_cli("fit", labels, "--out", judge := tmp_path / "judge.json")
    assert code == 0 and "20 pairs of fragments" in out and out.endswith("each held out: 0.\n")
    before, after = (json.loads(semie_cli("score", others, "--json", *more)[1]) for more in ([], ["--judge", judge]))
    assert before["wrong_merges"] >= 4 and (after["wrong_merges"], after["wrong_splits"]) == (0, 0)
    assert semie_cli("fit", labels, "--out", judge)[0] == 0
    assert "is not a judge's file" in semie_cli("fit", labels, "--out", others.rename(tmp_path / "others.json"))[2]


@pytest.fixture(scope="module")
def sentences(models):
    settings = Settings(**KINDS["sentences"])
    pairs = random.Random(0).sample(shipped_pairs(FILES["sentences"], "test"), 160)
    return weights_for(settings), examples_of(pairs, models.judge(settings), models.scorer(settings))


@pytest.mark.parametrize("label", [True, False])
def test_labels_of_one_class_do_not_ruin_the_judge(sentences, label):
    """Even if they are the twenty that it is most against."""
    start, examples = sentences
    own = [each for each in examples if each.same == label]
    hardest = sorted(own, key=lambda each: sum(dict(start.pushes(each.inputs)).values()), reverse=not label)[:20]
    assert len(hardest) == 20
    assert errors(taught(start, hardest), examples) <= errors(start, examples) + 0.05 * len(examples)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a judge's file"),
        ("[1]", "not a judge's file"),
        ("[" * 5000, "not a judge's file"),
        ('{"format": "semie-trace", "version": 2}', "not a judge's file"),
        (judge_file(version=2), "another release"),
        (judge_file(threshold=7), "damaged at threshold"),
        (judge_file(weights=SHIPPED.weights | {"contradiction": math.nan}), "damaged at weights"),
        (judge_file(weights=SHIPPED.weights | {"contradiction": 1}), "wrong sign"),
        (judge_file(weights={}), "missing"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_a_clear_error(tmp_path, text, message):
    (tmp_path / "judge.json").write_text(text)
    with pytest.raises(semie.SemieError, match=rf"judge\.json .*{message}"):
        semie.cluster(["a", "b"], judge=tmp_path / "judge.json")


def test_a_trace_carries_its_weights(models):
    engine = TableEngine.from_texts({("It is red",): 0.5, ("It is blue",): 0.5})
    lenient = judge_file(labels=5, weights=dict.fromkeys(INPUTS, 0) | {"starting point": 3})
    for weights, recorded, meanings in ((lenient, lenient, 1), (None, SHIPPED.text, 2)):
        start = new_trace(engine, "Which?", Settings(judge_weights=weights, rollouts=16))
        trace = parse_trace(trace_to_json(start).encode(), "run")
        assert trace.settings.judge_weights == recorded
        assert len(next(Run.of(trace, engine, models.judge)).masses) == meanings
    assert weights_for(replace(trace.settings, view="answer")) == weights_for(Settings(view="answer")) != SHIPPED


def test_a_stored_trace_still_says_why_each_pair_merged():
    trace = semie.load_trace(Path(__file__).parents[1] / "fixtures" / "version-2" / "trace.json.gz")
    whys = {verdict.reason: explain(verdict, trace.settings) for step in trace.steps for verdict in step.verdicts}
    assert "brings in a number" in whys["adds a number"] and "the loose rule needs" in whys["loose"]
    assert not any(why.endswith(f": {reason}.") for reason, why in whys.items())


@pytest.mark.parametrize("file", FILES.values())
def test_the_halves_of_the_labelled_pairs_share_no_prompt(file):
    tune, test = (
        {pair.samples[0].question for split in (half, f"foreign-{half}") for pair in shipped_pairs(file, split)} - {""}
        for half in ("tune", "test")
    )
    assert tune and test and not tune & test
