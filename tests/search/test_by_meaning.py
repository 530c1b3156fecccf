"""Sentence rollouts, carried weights and the votes, on tables whose meanings are known."""

import math
from collections import Counter
from dataclasses import replace
from itertools import product, takewhile
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semie
from semie.engine.base import Query
from semie.engine.table import END, TableEngine
from semie.explain.case import case_of_step, regrouped
from semie.explain.miss import find_miss
from semie.forking.edits import branch_from_edit, branch_from_node, branch_unchanged
from semie.search.answer import VoteByMass
from semie.search.decoders import vote_judge
from semie.settings import Settings
from semie.trace import AnswerForm
from semie.trace.file import parse_trace, trace_to_dict, trace_to_json
from semie.trace.state import State
from semie.view.frames import Frames
from tests.support import finish, judge_by, random_table, resumed, untimed
from tests.tiny_models import tiny_model, tiny_tokenizer

NUMBER = AnswerForm("number")
BY_LAST_WORD = judge_by(lambda text: (text.split() or [""])[-1])
PLUS = {"decoder": "semie-plus", "temperature": 1}
any_search = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "budget": st.integers(1, 5),
        "rollouts": st.integers(1, 4),
        "max_tokens": st.integers(1, 70),
        "answer_form": st.sampled_from([None, NUMBER, AnswerForm("meaning")]),
    }
)


def prose(seed, ends=True):
    """Sentences of any length, with 4 or 6 for an answer."""
    words, table = random_table(seed, ends)
    renamed = dict(zip(words, (" 4", " 6", " so", " it is.", END), strict=False))
    return TableEngine(list(renamed.values()), lambda before: {renamed[w]: p for w, p in table(before).items()})


def tokens(text):
    return tuple(text.split("|"))


@pytest.mark.parametrize(
    "sentences",
    [
        ["She| has| 18|.", " It| is| 3|.|5| kg|.", " Then| ask| Dr|.| Lee| now|!"],
        ["Here| they| are|:|\n", "1|.| Count| the| eggs|.", "\n|2|.| Add| them| up|."],
        ["Yes|.| It| is| so|.", " That| is| all|."],
        ["这是|猫|。", "那是|狗|。"],
        ["def| f|(x|):|\n   ", " y| =| x|.|real|\n   ", " return| y| +| 1"],
        ["|".join([" on"] * 48), " on| and| on"],
    ],
)
def test_where_a_sentence_rollout_stops(sentences):
    trace = finish(TableEngine.from_texts({tokens("|".join(sentences)): 1}), unit="sentence")
    assert [step.candidates[0].text for step in trace.steps] == [text.replace("|", "") for text in sentences]


def test_a_full_stop_that_may_be_a_decimal_point_ends_no_rollout():
    engine = TableEngine.from_texts({tokens("It| is| 3|.|5| kg|."): 0.3, tokens("It| is| 3|.| That| is| all|."): 0.7})
    [step] = finish(engine, unit="sentence", rollouts=32).steps
    assert {c.text for c in step.candidates} == {"It is 3.5 kg.", "It is 3. That is all."}


def two_sentences(first):
    """Three wordings of two plans. The plan alone decides the answer's odds."""
    plans = {"We| add| up|.": first * 0.6, "So| add| up|.": first * 0.4, "We| take| away|.": 1 - first}
    odds = {True: {" 7": 0.8, " 9": 0.2}, False: {" 7": 0.1, " 9": 0.9}}
    return TableEngine.from_texts(
        {
            (*tokens(plan), opening, " is", answer): p * q / 2
            for plan, p in plans.items()
            for answer, q in odds["add" in plan].items()
            for opening in (" It", " That")
        }
    )


@pytest.mark.parametrize("first", [0.3, 0.7])
def test_carried_masses_converge_to_the_true_ones(first):
    def error(rollouts, seed):
        trace = finish(two_sentences(first), BY_LAST_WORD, rollouts=rollouts, seed=seed, answer_form=NUMBER, **PLUS)
        votes = {answer["ballot"]: answer["votes"] for answer in Frames().whole(trace)["answer"]["answers"]}
        return votes.get("7", 0) - (first * 0.8 + (1 - first) * 0.1)

    errors = {m: [error(m, seed) for seed in range(16)] for m in (4, 16, 64)}
    spreads = {m: math.sqrt(sum(e * e for e in errors[m]) / 16) for m in errors}
    assert all(spread < 0.75 / math.sqrt(m) for m, spread in spreads.items()) and spreads[64] < spreads[4] / 2
    assert abs(sum(errors[64]) / 16) < 0.04


def test_a_kept_rollout_carries_its_clusters_mass():
    trace = finish(two_sentences(0.7), BY_LAST_WORD, rollouts=10, answer_form=NUMBER, **PLUS)
    first, second = trace.steps
    adding = sum(c.count for c in first.candidates if "add" in c.text) / 10
    [leader] = [c for c in first.candidates if c.promoted and "add" in c.text]
    assert leader.count / 10 < adding
    for c in second.candidates:
        assert math.exp(c.log_weight) == pytest.approx((adding if c.parent == leader.id else 1 - adding) * c.count / 10)


@given(st.integers(0, 1000), st.integers(1, 12), st.booleans())
def test_without_m_each_branch_draws_its_share_of_g(seed, budget, cap):
    trace = finish(prose(seed), BY_LAST_WORD, seed=seed, budget=budget, cap=cap, max_tokens=60, alpha=99, **PLUS)
    assert not cap or trace.cost.generated_tokens <= budget * 60
    votes = {None: budget}
    for step in takewhile(lambda step: not step.narrowed, trace.steps):
        drawn, gathered = Counter(), Counter()
        for c in step.candidates:
            drawn[c.parent] += c.count
            gathered[c.cluster] += c.count
        assert drawn == {node: count for node, count in votes.items() if node not in step.waiting}
        ends = {beam.id for beam in State.replay(trace.steps).final_beams if beam.is_complete(60)}
        votes = {c.id: gathered[c.cluster] for c in step.candidates if c.promoted and c.id not in ends}


def test_a_vote_of_g_shared_rollouts_is_unbiased():
    def share_of_seven(seed):
        trace = finish(two_sentences(0.7), BY_LAST_WORD, budget=7, seed=seed, answer_form=NUMBER, **PLUS)
        return sum(c.count for c in trace.steps[1].candidates if c.text.endswith("7")) / 7

    assert sum(map(share_of_seven, range(100))) / 100 == pytest.approx(0.7 * 0.8 + 0.3 * 0.1, abs=0.05)


def test_the_early_stop_never_changes_the_winner():
    def winner(trace):
        return Frames().whole(trace)["answer"]["answers"][0]["ballot"]

    stopped = 0
    for seed, form in product(range(24), (NUMBER, None)):
        search = {"seed": seed, "max_tokens": 50, "answer_form": form, **PLUS}
        early = finish(prose(seed), BY_LAST_WORD, **search)
        with patch.object(VoteByMass, "stops_early", False):
            whole = finish(prose(seed), BY_LAST_WORD, **search)
        assert winner(early) == winner(whole)
        assert early.steps[-1].settled == (len(early.steps) < len(whole.steps))
        stopped += early.steps[-1].settled
    assert stopped >= 5


@given(any_search, st.sampled_from(["semie", "semie-plus"]), st.booleans(), st.booleans())
def test_no_run_passes_t_the_cap_or_the_width(search, decoder, cap, ends):
    trace = finish(prose(search["seed"], ends), BY_LAST_WORD, decoder=decoder, unit="sentence", cap=cap, **search)
    state, limit = State(), search["max_tokens"]
    for step in trace.steps:
        assert all(len(state.parent(c.parent).token_ids) + len(c.token_ids) <= limit for c in step.candidates)
        state = state.after(step)
        assert len(state.live(limit)) <= search["budget"]
    assert not cap or trace.cost.generated_tokens <= search["budget"] * limit
    assert trace.answer.is_complete(limit)


def test_a_beam_cut_at_t_waits_for_the_shorter_ones():
    engine = TableEngine.from_texts({(" a",) * 9: 0.6, tokens(" bo| bo| bo|.| Bo| bo| bo| bo| bo"): 0.4})
    trace = finish(engine, unit="sentence", rollouts=16, max_tokens=8)
    assert len(trace.steps) == 2 and {len(beam.token_ids) for beam in trace.final_beams} == {8}
    assert trace.answer.text == " a" * 8
    assert find_miss(trace, finish(engine, decoder="greedy")).cause == "cut at T"


def test_answers_use_up_no_width_in_a_vote_by_mass():
    engine = TableEngine.from_texts({(f"It is {n}",): 0.2 for n in range(5)})
    trace = finish(engine, rollouts=64, budget=1, answer_form=NUMBER, **PLUS)
    assert len(trace.final_beams) == 5
    assert Frames().whole(trace)["steps"][0]["headline"] == "64 samples, 5 meanings, so 5 answers"


CITIES = TableEngine.from_texts(
    {
        tokens("Oslo"): 0.35,
        tokens("Surely| Lyon"): 0.25,
        tokens("Let| me| think|.| Lyon"): 0.2,
        tokens("Well| now| then|.| Let| me| see|.| Lyon"): 0.2,
    }
)


def test_the_vote_joins_answers_in_words_that_end_at_different_steps():
    trace = finish(CITIES, BY_LAST_WORD, rollouts=64, **PLUS)
    ballots = {beam.text.split()[-1]: set() for beam in trace.final_beams if beam.finished}
    for beam in State.replay(trace.steps).answers:
        ballots[beam.text.split()[-1]].add(beam.ballot)
    assert len(ballots["Lyon"]) == 1 and ballots["Lyon"] != ballots["Oslo"] and len(trace.steps) > 1
    assert trace.answer.text.endswith("Lyon") and trace.steps[0].masses[0] < 0.5


def test_the_vote_uses_the_runs_own_kind_of_judge_on_whole_answers():
    chosen = {judge: vote_judge(Settings(judge=judge)) for judge in ("nli", "exact", "none", "llm", "mine.py:same")}
    assert [each.judge for each in chosen.values()] == ["nli", "exact", "nli", "llm", "mine.py:same"]
    assert all(each.view == "answer" for judge, each in chosen.items() if judge != "llm")


@settings(max_examples=20)
@given(any_search, st.sampled_from(["semie-plus", "adaptive-consistency"]), st.booleans())
def test_a_saved_run_goes_on_from_any_step_as_it_did(search, decoder, cap):
    engine = prose(search["seed"])
    whole = finish(engine, BY_LAST_WORD, decoder=decoder, cap=cap, **search)
    assert trace_to_dict(whole)["version"] == 2
    saved = parse_trace(trace_to_json(whole).encode(), "run.json")
    assert saved == whole
    for index, step in enumerate(whole.steps[:3]):
        again = resumed(branch_unchanged(saved, index), engine, BY_LAST_WORD).finish()
        assert (untimed(again.steps), again.answer) == (untimed(whole.steps), whole.answer)
        edited = regrouped(case_of_step(saved, index), [c.finished for c in step.candidates])
        for branch in (
            branch_from_edit(saved, index, edited, "merged"),
            branch_from_node(saved, step.candidates[-1].id),
        ):
            ended = resumed(branch, engine, BY_LAST_WORD).finish()
            assert parse_trace(trace_to_json(ended).encode(), "run.json") == ended
            assert "does not record" not in Frames().whole(ended)["answer"]["why"]


def test_merging_by_hand_can_settle_a_vote_or_turn_it():
    engine = TableEngine.from_texts(
        {(f"It is {n}",): 0.1 for n in range(10, 17)} | {tokens("Let| me| think|.| 5"): 0.3}
    )
    trace = finish(engine, BY_LAST_WORD, rollouts=64, answer_form=NUMBER, **PLUS)
    merged = regrouped(case_of_step(trace, 0), [c.finished for c in trace.steps[0].candidates])
    branch = branch_from_edit(trace, 0, merged, "merged")
    assert trace.answer.text.endswith("5") and branch.answer.text.startswith("It is") and len(branch.steps) == 1


@pytest.mark.parametrize(("seed", "budget"), list(product(range(12), (1, 2, 7))))
def test_adaptive_consistency_draws_what_drawing_one_by_one_would(seed, budget):
    answers = {"7": 0.4, "9": 0.35, "11": 0.15, "none": 0.1}
    engine = TableEngine.from_texts({(answer,): p for answer, p in answers.items()})
    [reply] = engine.ask([Query(engine.encode("prompt"), (), tuple(range(1, budget)), seed, 0.6, top=1)])
    drawn = []
    for token, _ in [*reply.top, *reply.samples]:
        drawn.append(engine.words[token])
        first, second, *_ = (*sorted(Counter(a for a in drawn if a != "none").values(), reverse=True), 0, 0)
        if first - second >= 2:
            break
    trace = finish(engine, decoder="adaptive-consistency", budget=budget, seed=seed, answer_form=NUMBER)
    assert [text for _, text in sorted((d, beam.text) for beam in trace.final_beams for d in beam.draws)] == drawn
    assert drawn.count(trace.answer.text) == first and trace.cost.generated_tokens == 2 * len(drawn)


@pytest.mark.parametrize("decoder", ["semie-plus", "adaptive-consistency"])
def test_generate_gives_what_decode_gives(decoder):
    model, tokenizer = tiny_model(), tiny_tokenizer()
    search = {"decoder": decoder, "judge": lambda a, b: a[-1:] == b[-1:], "budget": 3}
    inputs = tokenizer("w10 w11", return_tensors="pt", return_token_type_ids=False)
    output = model.generate(**inputs, max_new_tokens=8, custom_generate=semie.custom_generate(tokenizer, **search))
    trace = semie.decode(model, tokenizer, "w10 w11", max_tokens=8, **search)
    assert output[0, 2:].tolist() == list(trace.answer.token_ids) and trace.cost.judge_pairs > 0


def test_a_decoder_brings_its_own_defaults_and_a_given_setting_wins():
    plus = Settings(decoder="semie-plus")
    assert (plus.unit, plus.weights, plus.pick, plus.temperature) == ("sentence", "carried", "vote", 0.6)
    assert Settings(decoder="semie-plus", temperature=1) == replace(plus, temperature=1)
    assert Settings().for_decoder("semie-plus") == plus and plus.for_decoder("semie") == Settings()
    assert (plus.rollouts, plus.for_decoder("semie", given=["rollouts"]).rollouts) == (None, 3)
    assert Settings(temperature=0.8).for_decoder("semie-plus").temperature == 0.8
    assert Settings().for_decoder("semie-plus", given=["unit"]).unit == "tokens"


@pytest.mark.parametrize("new", [{"unit": "sentence"}, {"weights": "carried"}, {"pick": "vote"}, {"dtype": "float32"}])
def test_each_new_part_makes_version_2(new):
    assert trace_to_dict(finish(CITIES, **new))["version"] == 2
