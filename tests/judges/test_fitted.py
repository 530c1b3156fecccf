"""The fitted judge: its arithmetic, its file, and teaching it."""

import itertools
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
from benchmarks.judge.subjects import SUBJECTS
from benchmarks.training import labelled
from semie.engine.catalogue import NLI_MODEL
from semie.engine.table import TableEngine
from semie.explain.pairs import LabelledPair, pairs_to_jsonl
from semie.explain.reasons import explain
from semie.explain.teaching import Example, errors, examples_of, taught
from semie.judges.base import Sample
from semie.judges.fitted import KINDS, parse_weights, weights_for
from semie.judges.inputs import INPUTS
from semie.models import Models
from semie.search.run import Run, new_trace
from semie.settings import Settings
from semie.trace import Scores
from semie.trace.file import parse_trace, trace_to_json
from tests.support import FIXTURES

SHIPPED = weights_for(Settings())
PLACES = "Lisbon Geneva Boston Cairo Quito Dublin Nairobi Osaka Perth Riga Tunis Vienna Zagreb Hanoi Lima".split()


def judge_file(**changes):
    return json.dumps(json.loads(SHIPPED.text) | changes)


class Fixed:
    """Stands in for every model. Its first label has one chance if the premise is the longer text, and else another."""

    def __init__(self, down=0.9, up=0.1):
        self.chances, self.loaded, self.asked = (up, down), set(), []

    def load(self, name):
        self.loaded.add(name)
        return self

    def scores(self, pairs):
        self.asked += pairs
        return [Scores(each, 0.99 - each, 0.01) for each in (self.chances[len(a) > len(b)] for a, b in pairs)]

    def fits(self, pair):
        return True


def verdict_on(first, second, scorer, **settings):
    samples = [Sample(first, question="What is there?"), Sample(second, question="What is there?")]
    return Models().judge(Settings(**settings), scorer.load).verdicts(samples, [(0, 1)])[0]


def own_judge(weights, threshold=0.5):
    return judge_file(labels=1, threshold=threshold, weights=dict.fromkeys(INPUTS, 0) | weights)


def test_p_same_on_paper():
    own = own_judge({"starting point": 1, "trained model": 2, "a number in one alone": -2}, 0.1)
    verdict = verdict_on("She has eggs", "She has 9 eggs", scorer := Fixed(), judge_weights=own)
    # 1 + 2 × ln(0.9 ÷ 0.1) ÷ 4 − 2, which is odds of 3 to e
    assert verdict.probability == pytest.approx(3 / (3 + math.e), abs=1e-3)
    assert verdict.same and dict(verdict.contributions)["a number in one alone"] == -2
    assert explain(verdict, Settings(judge_weights=own)) == "Same meaning: P(same) is 52%, and merging needs over 10%."
    assert (scorer.loaded, len(scorer.asked)) == ({"fragments"}, 1)


def test_p_same_from_plain_scores_on_paper():
    own = {"starting point": 1, "entailment both ways": 3, "a number in one alone": -2, "any words in one alone": -1}
    verdict = verdict_on("She has eggs", "She has 9 eggs", scorer := Fixed(), judge_weights=own_judge(own))
    # 1 + 3 × (0.5 + log10(0.1) ÷ 3) − 2 − ln(1 + 1)
    assert verdict.probability == pytest.approx(1 / (1 + math.exp(0.5 + math.log(2))), abs=1e-3)
    assert scorer.loaded == {NLI_MODEL}


def test_a_chance_next_to_the_threshold_is_told_apart_from_it():
    own = own_judge({"starting point": 0.004})
    why = explain(verdict_on("red", "blue", Fixed(), judge_weights=own), Settings(judge_weights=own))
    assert why == "Same meaning: P(same) is 50.1%, and merging needs over 50.0%."


TEXTS = st.lists(
    st.sampled_from(["a", "red", "harbour", "Oslo", "7", "-", "9", "kg", "=", "雨"]), min_size=1, max_size=9
)


@given(TEXTS.map(" ".join), TEXTS.map(" ".join), st.sampled_from([*KINDS.values()]), st.booleans())
def test_no_count_decides_a_pair_against_the_weights(first, second, kind, is_sure):
    chance, own = 0.98 if is_sure else 0.02, own_judge({"trained model": 4})
    verdict = verdict_on(first, second, Fixed(chance, chance), judge_weights=own, **kind)
    assert verdict.same == (is_sure or first == second)


@given(TEXTS.map(" ".join), TEXTS.map(" ".join), st.sampled_from([*KINDS.values()]))
def test_the_trained_model_is_asked_the_same_in_either_order(first, second, kind):
    scorers = Fixed(), Fixed()
    verdict_on(first, second, scorers[0], **kind)
    verdict_on(second, first, scorers[1], **kind)
    assert scorers[0].asked == scorers[1].asked


def test_a_model_that_the_user_names_is_the_one_that_judges():
    verdict = verdict_on("She has eggs", "She has some eggs", scorer := Fixed(0.98, 0.98), judge_model="their/model")
    assert verdict.same and scorer.loaded == {"their/model"}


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
    assert code == 0 and "20 pairs of fragments" in out and "Wrong after: 0," in out
    before, after = (json.loads(semie_cli("score", others, "--json", *more)[1]) for more in ([], ["--judge", judge]))
    assert before["wrong_merges"] >= 4 and (after["wrong_merges"], after["wrong_splits"]) == (0, 0)
    assert semie_cli("fit", labels, "--out", judge)[0] == 0
    assert "--overwrite" in semie_cli("fit", labels, "--out", others.rename(tmp_path / "others.json"))[2]


@pytest.fixture(scope="module")
def sentences(models):
    settings = Settings(**KINDS["sentences"])
    held_out = [pair for pair in labelled.look_alikes() if (pair.kind, pair.split) == ("sentences", "test")]
    return weights_for(settings), examples_of(random.Random(0).sample(held_out, 160), models.judge(settings))


@pytest.mark.parametrize("label", [True, False])
def test_labels_of_one_class_do_not_ruin_the_judge(sentences, label):
    """Even if they are the twenty that it is most against."""
    start, examples = sentences
    own = [each for each in examples if each.same == label]
    hardest = sorted(own, key=lambda each: sum(dict(start.contributions(each.inputs)).values()), reverse=not label)[:20]
    assert len(hardest) == 20
    assert errors(taught(start, hardest), examples) <= errors(start, examples) + 0.05 * len(examples)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a judge's file"),
        ("[1]", "not a judge's file"),
        ("[" * 5000, "not a judge's file"),
        ('{"format": "semie-trace", "version": 2}', "not a judge's file"),
        (judge_file(version=3), "another release"),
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_judges_file_that_an_editor_saved_is_read(encoding):
    assert parse_weights(SHIPPED.text.encode(encoding)) == SHIPPED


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
    assert any("brings in a number" in why for why in whys.values()) and "the loose rule needs" in whys["loose"]


def test_a_judge_of_version_1_keeps_its_weights_and_its_plain_model(semie_cli, tmp_path):
    file = FIXTURES / "40127de" / "judge.json"
    stored, opened = json.loads(file.read_text()), parse_weights(file.read_bytes())
    assert opened.weights.items() >= stored["weights"].items() and (opened.threshold, opened.labels) == (0.35, 7)
    scorer = Fixed(0.98, 0.98)
    assert verdict_on("It is 7 km long", "It is 7 km in length", scorer, judge_weights=opened.text).same
    assert not verdict_on("It is 7 km long", "It is 9 km long", scorer, judge_weights=opened.text).same
    assert scorer.loaded == {NLI_MODEL}

    (labels := tmp_path / "pairs.jsonl").write_text(pairs_to_jsonl(with_and_without_a_place(PLACES[:3])))
    assert semie_cli("fit", labels, "--judge", file, "--out", tmp_path / "more.json")[0] == 0
    further = parse_weights((tmp_path / "more.json").read_bytes())
    assert further.labels == 13 and further.uses("plain") and not further.uses("trained")


def test_no_prompt_of_the_test_is_trained_or_tuned_on():
    sets = [labelled.drawn_steps(), labelled.look_alikes(), labelled.look_alikes(foreign=True)]
    pairs = list(itertools.chain(*sets, labelled.near_misses(), labelled.solutions()))
    asked = [(pair.split, pair.samples[0].question) for pair in pairs]
    asked += [(each.split, each.question) for each in (*labelled.written_grades(), *labelled.graded_solutions())]
    asked += [("test", question.format(name)) for question, *names in SUBJECTS for name in names]
    test, others = (
        {question.partition(" Answer in")[0] for split, question in asked if (split == "test") == is_test} - {""}
        for is_test in (True, False)
    )
    assert len(test) > 200 and len(others) > 1000 and not test & others
