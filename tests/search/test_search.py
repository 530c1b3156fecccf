import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.engine.table import END, TableEngine
from semie.errors import SemieError
from semie.judges.meaning import MeaningJudge
from semie.models import Models
from semie.search.allotment import affordable_rollouts
from semie.search.run import Batch, Run
from semie.settings import DECODERS, ESTIMATORS, Settings
from semie.trace import Beam
from semie.trace.state import State
from tests.support import by_last_initial, finish, judge_by, random_engine, start, untimed

JUDGE = judge_by(by_last_initial)
any_settings = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "budget": st.integers(1, 5),
        "max_width": st.none() | st.integers(1, 6),
        "rollouts": st.integers(1, 6),
        "lookahead": st.integers(1, 6),
        "max_tokens": st.integers(1, 20),
        "alpha": st.sampled_from([0.3, 1, 4]),
        "weights": st.sampled_from(["rollout", "path"]),
        "estimator": st.sampled_from(ESTIMATORS),
        "temperature": st.sampled_from([0.5, 1, 2]),
    }
)


def test_one_step_worked_out_on_paper():
    engine = TableEngine.from_texts({("Lyon",): 0.6, ("lyon",): 0.3, ("Oslo",): 0.1})
    [step] = finish(engine, judge_by(str.lower), rollouts=64, estimator="distinct").steps
    assert step.masses == pytest.approx((0.9, 0.1))
    assert step.semantic_entropy == pytest.approx(0.3251, abs=5e-5)
    assert step.lexical_entropy == step.token_entropy == pytest.approx(0.8979, abs=5e-5)
    assert {c.text for c in step.candidates if c.promoted} == {"Lyon", "Oslo"}
    assert (step.samples, step.cost.generated_tokens, step.cost.computed_tokens) == (64, 128, 4)


@given(any_settings)
def test_lemma_3_1_and_the_bounds_on_the_width(settings):
    trace = finish(random_engine(settings["seed"]), JUDGE, **settings)
    answers = 0
    for step in trace.steps:
        assert step.semantic_entropy <= step.lexical_entropy + 1e-12
        assert 1 <= step.branching_factor <= trace.settings.width_limit - answers
        promoted = [c for c in step.candidates if c.promoted]
        assert sorted(c.cluster for c in promoted) == list(range(step.branching_factor))
        for leader in promoted:
            members = [c for c in step.candidates if c.cluster == leader.cluster]
            assert leader.log_weight == max(c.log_weight for c in members)
            assert {c.finished for c in members} == {leader.finished}
        answers += sum(c.finished for c in promoted)


@pytest.mark.parametrize("decoder", DECODERS)
@given(any_settings, st.booleans())
def test_under_the_cap_no_decoder_passes_the_budget(decoder, settings, ends):
    trace = finish(random_engine(settings["seed"], ends), JUDGE, decoder=decoder, cap=True, **settings)
    assert trace.cost.computed_tokens <= trace.cost.generated_tokens <= settings["budget"] * settings["max_tokens"]
    assert trace.answer.finished or len(trace.answer.token_ids) == settings["max_tokens"]


def test_a_capped_run_with_a_budget_of_3_branches_and_later_narrows():
    trace = finish(random_engine(0, ends=False), budget=3, max_tokens=60, cap=True)
    assert len({c.parent for c in trace.steps[1].candidates}) > 1
    assert not trace.steps[0].narrowed and trace.steps[-1].narrowed
    assert finish(random_engine(0, ends=False), budget=3, max_tokens=60).cost.generated_tokens > 180


@pytest.mark.parametrize(("left", "expected"), [(55, (3, 3)), (54, (2, 3)), (25, (1, 3)), (24, (1, 2)), (15, (1, 1))])
def test_the_cap_drops_beams_before_it_lowers_m(left, expected):
    # 5 tokens in, so this step takes 5 for each rollout and 10 must stay.
    state = State(beams=(Beam(token_ids=(0,) * 5),) * 3, generated_tokens=100 - left)
    beams, rollouts = expected
    assert affordable_rollouts(state, Settings(max_tokens=20, cap=True)) == [rollouts] * beams


def test_first_tokens_are_sampled_independently():
    engine = TableEngine.from_texts({("a",): 0.5, ("b",): 0.5})
    agreeing = sum(len(finish(engine, rollouts=2, seed=seed).steps[0].candidates) == 1 for seed in range(400))
    assert 160 < agreeing < 240


def test_the_length_penalty_counts_generated_tokens_only():
    engine = TableEngine.from_texts({("a",): 0.6, ("b", "b", "b"): 0.4})
    # ln 0.6 / 2 < ln 0.4 / 4, but not with a long prompt added to both lengths.
    assert finish(engine, prompt="p" * 500, rollouts=32).answer.text == "bbb"
    assert finish(engine, rollouts=32, length_penalty=0).answer.text == "a"


def test_a_beam_cut_at_t_wins_only_if_none_ended():
    engine = TableEngine(["a", END], lambda before: {"a": 1.0} if before else {"a": 0.7, END: 0.3})
    trace = finish(engine, rollouts=32, max_tokens=10)
    assert trace.answer.token_ids == (1,) and len(trace.final_beams) == 2
    assert finish(random_engine(0, ends=False), max_tokens=7).answer.finished is False


def test_path_weights_include_the_parent():
    trace = finish(random_engine(3, ends=False), weights="path", max_tokens=4, lookahead=2)
    parents = {c.id: c.logprob for c in trace.steps[0].candidates}
    for c in trace.steps[1].candidates:
        assert math.isclose(c.log_weight, parents[c.parent] + c.logprob)


@given(any_settings, st.sampled_from(DECODERS), st.sampled_from(["exact", "random"]), st.booleans())
def test_a_run_resumed_at_any_step_equals_the_unbroken_one(settings, decoder, judge, cap):
    engine = random_engine(1)
    run = start(engine, decoder=decoder, judge=None, cap=cap, **settings)
    chosen = replace(run.trace.settings, judge=judge) if decoder == "semie" else run.trace.settings
    whole = Run.of(replace(run.trace, settings=chosen), engine, Models().judge).finish()
    for kept in range(len(whole.steps) + 1):
        resumed = Run.of(replace(whole, steps=whole.steps[:kept]), engine, Models().judge).finish()
        assert (untimed(resumed.steps), resumed.answer) == (untimed(whole.steps), whole.answer)


def test_runs_in_one_batch_equal_runs_alone():
    engine = random_engine(2)
    together = [start(engine, JUDGE, decoder=decoder, max_tokens=15) for decoder in DECODERS]
    Batch(engine, together).finish()
    for run, decoder in zip(together, DECODERS, strict=True):
        assert untimed(run.trace.steps) == untimed(finish(engine, JUDGE, decoder=decoder, max_tokens=15).steps)


def test_runs_with_one_judge_share_its_batches():
    def calls_for(*seeds):
        calls = []
        judge = MeaningJudge(lambda pairs: calls.append(pairs) or JUDGE.compare(pairs), "sentence")
        runs = [start(engine, judge, max_tokens=5, seed=seed) for seed in seeds]
        Batch(engine, runs).finish()
        return len(calls), [untimed(run.trace.steps) for run in runs]

    engine = random_engine(2, ends=False)
    alone = [calls_for(seed) for seed in range(6)]
    assert calls_for(*range(6)) == (max(calls for calls, _ in alone), [steps for _, [steps] in alone])


def test_two_judges_see_the_same_samples_until_they_disagree():
    first, second = (finish(random_engine(5), judge, max_tokens=10, seed=3).steps[0] for judge in (JUDGE, None))
    assert [c.token_ids for c in first.candidates] == [c.token_ids for c in second.candidates]


def test_a_run_goes_on_after_its_judge_failed_once():
    failures = [RuntimeError("once")]

    def key(text):
        if failures:
            raise failures.pop()
        return by_last_initial(text)

    run = start(random_engine(0, ends=False), judge_by(key), max_tokens=15)
    with pytest.raises(SemieError, match="once"):
        next(run)
    assert untimed(run.finish().steps) == untimed(finish(random_engine(0, ends=False), JUDGE, max_tokens=15).steps)
