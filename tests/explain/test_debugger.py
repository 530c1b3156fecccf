import math
from dataclasses import replace

import pytest

from semie.answers.grader import Grade
from semie.bench.results.misses import miss_of
from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.explain.case import case_of_samples, case_of_step, regrouped
from semie.explain.evidence import NotRecorded, fully_judged, recorded_models, scores_in
from semie.explain.miss import find_miss
from semie.explain.pairs import as_labelled, corrections, labelled_pairs, pairs_to_jsonl, score_judge
from semie.explain.reasons import differences, explain
from semie.explain.rejudge import changes
from semie.explain.warnings import warnings_for
from semie.forking.edits import branch_from_edit, branch_from_node, branch_unchanged
from semie.judges.base import Sample
from semie.judges.controls import NO_CLUSTERING
from semie.judges.meaning import MeaningJudge
from semie.judges.plugin import by_function
from semie.search.run import Run, new_trace
from semie.settings import DECODERS, Settings
from semie.tables import TableFile
from semie.tables.samples import load_samples
from semie.trace import Scores, Verdict
from semie.trace.file import parse_trace, trace_to_json
from tests.support import by_last_initial, finish, judge_by, random_engine, resumed, shape, start

CITIES = TableEngine.from_texts(
    {("Lyon", " it", " is"): 0.6, ("lyon", " I", " say"): 0.3, ("Oslo", " for", " sure"): 0.1}
)
BY_CITY = judge_by(lambda text: text.lower()[:4])
ALL_SAME = judge_by(lambda text: 0)
WIDE = {"rollouts": 64, "lookahead": 1, "estimator": "distinct"}


def place_of(step, text):
    return next(place for place, c in enumerate(step.candidates) if c.text == text)


def test_splitting_a_cluster_gives_the_figures_on_paper_and_a_branch_with_both():
    trace = finish(CITIES, BY_CITY, **WIDE)
    edited = regrouped(case_of_step(trace, 0), range(3))
    assert edited.step.semantic_entropy == pytest.approx(-sum(p * math.log(p) for p in (0.6, 0.3, 0.1)))
    assert (trace.steps[0].branching_factor, edited.step.branching_factor) == (2, 3)
    branch = Run(branch_from_edit(trace, 0, edited, "split"), CITIES, NO_CLUSTERING).finish()
    assert branch.steps[0].edit.description == "split" and branch.origin.step == 0
    assert " I" in {c.text for c in branch.steps[1].candidates} - {c.text for c in trace.steps[1].candidates}


@pytest.mark.parametrize("decoder", DECODERS)
def test_continuing_from_an_unedited_step_decodes_afresh_and_gives_the_original(decoder):
    engine, judge = random_engine(4), judge_by(by_last_initial)
    original = finish(engine, judge, decoder=decoder, max_tokens=12, lookahead=2)
    for index in range(len(original.steps) - 1):
        branch = branch_unchanged(original, index)
        assert len(branch.steps) == index + 1 and branch.answer is None
        again = resumed(branch, engine, judge).finish()
        assert (shape(again), again.answer) == (shape(original), original.answer)


def test_a_saved_vote_in_words_keeps_its_answer_in_an_unedited_branch():
    engine = TableEngine.from_texts({("hm.", " Oslo"): 0.28, **{(f"{word}.", " Lyon"): 0.18 for word in "wxyz"}})
    by_city = judge_by(lambda text: text.split()[-1])
    start = new_trace(engine, "Which?", Settings(decoder="self-consistency", budget=32, lookahead=1))
    voted = Run(start, engine, NO_CLUSTERING, replace(by_city, view="answer")).finish()
    saved = parse_trace(trace_to_json(voted).encode(), "run.json")
    for index in range(len(saved.steps)):
        again = Run(branch_unchanged(saved, index), engine, NO_CLUSTERING, replace(by_city, view="answer"))
        assert again.finish().answer == voted.answer
    assert voted.answer.text.endswith("Lyon")
    assert finish(engine, decoder="self-consistency", budget=32).answer.text.endswith("Oslo")  # no number to vote on


def test_continuing_from_a_pruned_node_ends_in_that_nodes_answer():
    trace = finish(CITIES, BY_CITY, max_width=1, **WIDE)
    oslo = trace.steps[0].candidates[place_of(trace.steps[0], "Oslo")]
    assert not oslo.promoted
    assert Run(branch_from_node(trace, oslo.id), CITIES, BY_CITY).finish().answer.text == "Oslo for sure"


def test_ended_and_live_rollouts_cannot_be_merged_by_hand():
    trace = finish(TableEngine.from_texts({(): 0.5, ("a", "b"): 0.5}), **WIDE)
    with pytest.raises(SemieError, match="finished sample cannot be merged"):
        regrouped(case_of_step(trace, 0), [0, 0])


def rival(engine, text, **settings):
    """A finished run whose answer is `text`."""
    trace = finish(engine, decoder="best-of-n", budget=32, **settings)
    return replace(trace, answer=next(beam for beam in trace.final_beams if beam.text == text))


@pytest.mark.parametrize(
    ("cause", "step", "text", "settings"),
    [
        ("found", 3, "Lyon it is", WIDE),
        ("merged", 0, "lyon I say", WIDE),
        ("pruned", 0, "Oslo for sure", WIDE | {"max_width": 1}),
        ("never sampled", 0, "Oslo for sure", {"rollouts": 3, "temperature": 0.01}),
        ("outscored", 3, "Oslo for sure", WIDE),
        ("cut at T", 1, "Oslo for sure", WIDE | {"max_tokens": 2}),
        ("narrowed", 1, "Oslo for sure", WIDE | {"rollouts": 32, "cap": True, "budget": 15, "max_tokens": 4}),
    ],
)
def test_each_cause_of_a_miss(cause, step, text, settings):
    miss = find_miss(finish(CITIES, BY_CITY, **settings), rival(CITIES, text))
    assert (miss.cause, miss.step) == (cause, step)


@pytest.mark.parametrize(
    ("miss", "right", "width"),
    [("outscored", "Oslo", 2), ("merged away", "lyon", 2), ("pruned", "Oslo", 1), ("never generated", "Bern", 2)],
)
def test_each_kind_of_wrong_answer(miss, right, width):
    trace = finish(CITIES, BY_CITY, max_width=width, **WIDE | {"lookahead": 4})
    assert miss_of(trace, lambda text: Grade(right in text, "")) == miss


def test_a_miss_needs_two_finished_runs_on_one_prompt():
    ours = finish(CITIES)
    with pytest.raises(SemieError, match="same prompt"):
        find_miss(ours, finish(CITIES, prompt="another"))
    with pytest.raises(SemieError, match="finished"):
        find_miss(ours, start(CITIES).trace)


def titles(samples, judge, complete=False):
    case = case_of_samples(samples, Settings(), judge)
    step = fully_judged(case, judge, None) if complete else case.step
    return {warning.title for warning in warnings_for(step, case.samples, case.settings)}


def test_each_kind_of_warning():
    assert titles([Sample("9 eggs"), Sample("nine eggs"), Sample("some eggs")], ALL_SAME, complete=True) == set()
    assert titles([Sample("9 eggs"), Sample("11 eggs")], ALL_SAME) == {"numbers differ"}
    assert titles([Sample(" go", f"I have {n}. We") for n in (9, 11)], ALL_SAME) == {"histories disagree"}
    agreeing = [Sample(" go", f"I have {sum}13. We") for sum in ("", "10 + 3 = ")]
    assert titles(agreeing, ALL_SAME, complete=True) == set()
    assert titles([Sample(end, "word " * 99) for end in "ab"], ALL_SAME) == {"cut text"}
    through_b = MeaningJudge(by_function(lambda a, b: "B" in (a, b)), "sentence")
    chain = [Sample(text, log_weight=-place) for place, text in enumerate("ACB")]
    assert titles(chain, through_b) == set()
    assert titles(chain, through_b, complete=True) == {"broken transitivity", "depends on the order"}


@pytest.mark.parametrize(
    ("forward", "backward", "close"),
    [
        (Scores(0.52, 0.48, 0), Scores(0, 1, 0), True),
        (Scores(0.52, 0.48, 0), Scores(1, 0, 0), False),  # the other direction settles it
        (Scores(0.9, 0.1, 0), Scores(0, 1, 0), False),
    ],
)
def test_a_close_call_is_one_that_could_change_the_decision(forward, backward, close):
    judge = MeaningJudge(lambda pairs: [Verdict(True, "loose", forward=forward, backward=backward)], "sentence")
    assert titles([Sample("x"), Sample("y")], judge) == ({"close call"} if close else set())


def test_a_fully_judged_step_answers_any_rule_with_no_model(models):
    samples = [Sample("It is a trout."), Sample("It is a fish."), Sample("It is 3 fish."), Sample("It is 4 fish.")]
    case = case_of_samples(samples, Settings(rule="loose"), models.judge(Settings(rule="loose")))
    recorded = recorded_models(
        scores_in(replace(case, step=fully_judged(case, models.judge(case.settings), models.nli)))
    )
    strict = Settings(rule="strict", checks="off")
    assert case_of_samples(samples, strict, models.judge(strict, recorded)) == case_of_samples(
        samples, strict, models.judge(strict)
    )
    with pytest.raises(NotRecorded):
        recorded("fragments").scores([("new", "pair")])


def test_explanations_name_what_decided():
    by_rule = Verdict(False, "strict", forward=Scores(0.9, 0.1, 0), backward=Scores(0.1, 0.9, 0))
    assert "strict rule" in explain(by_rule, Settings()) and "entailment one way and neutral the other" in explain(
        by_rule, Settings()
    )
    assert explain(Verdict(False, "their units differ"), Settings()) == "Different meanings: their units differ."
    assert differences("She has 9 eggs", "She has 11 eggs") == [("She has", False), (" 9", True), (" eggs", False)]


def test_corrections_export_as_pairs_that_score_the_judge():
    judged = case_of_step(finish(CITIES, BY_CITY, **WIDE), 0)
    labels = [c.text == "Lyon" for c in judged.step.candidates]
    assert corrections(judged, regrouped(judged, labels)) == 2
    exported = pairs_to_jsonl(as_labelled(regrouped(judged, labels), "step"))
    pairs = labelled_pairs(load_samples(TableFile("corrections.jsonl", exported.encode())).rows)
    assert {(frozenset(s.text for s in pair.samples), pair.same) for pair in pairs} == {
        (frozenset(["Lyon", "lyon"]), False),
        (frozenset(["lyon", "Oslo"]), True),
        (frozenset(["Lyon", "Oslo"]), False),  # left alone
    }
    score = score_judge(pairs, BY_CITY)
    assert (score.wrong_merges, score.wrong_splits, score_judge(pairs, ALL_SAME).wrong_splits) == (1, 1, 0)


def test_rejudging_lists_only_the_steps_that_change():
    trace = finish(CITIES, BY_CITY, **WIDE)
    assert changes(trace, trace.settings, BY_CITY) == []
    [change] = changes(trace, trace.settings, NO_CLUSTERING)
    assert (change.step, change.clusters, change.branching_factor, change.other_beams) == (1, (2, 3), (2, 3), True)
