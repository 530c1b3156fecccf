"""Where an answer was decided, a user's own text in a run, and a user's scorer."""

import json
import math
import runpy
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import semie
from semie.engine.table import END, TableEngine
from semie.errors import SemieError
from semie.forking.along_answer import Forking
from semie.forking.edits import branch_from_text, with_answer
from semie.models import Models
from semie.search.run import Run, new_trace
from semie.settings import DECODERS, MAX_TOKENS, Settings
from semie.trace import AnswerForm
from semie.trace.file import parse_trace, trace_to_json
from semie.view.frames import Frames
from tests.support import SMALL_MODEL, resumed, worst_logprob_error

QUESTION = "What is 4 times 6, less 9?"
START, RIGHT, SLIP, SELL = "There are trays.", " That makes 24.", " That makes 28.", " She sells some."
ENDS = {15: " So 15 are left.", 19: " So 19 are left.", 7: " So 7 are left."}
WRONG = START + SLIP + SELL + ENDS[19]
BUNS = TableEngine.from_texts(
    {(START, RIGHT, SELL, ENDS[15]): 0.8, (START, RIGHT, SELL, ENDS[7]): 0.1, (START, SLIP, SELL, ENDS[19]): 0.1}
)


def pasted(engine, answer, **settings):
    return with_answer(new_trace(engine, QUESTION, Settings(judge="exact", **settings)), answer, engine)


def forked(trace, engine):
    forking = Forking(trace, engine, Models().judge)
    forking.finish()
    return forking


def reopened(trace):
    return parse_trace(trace_to_json(trace).encode(), "saved")


def test_the_turn_is_marked_and_said_in_words():
    turns = forked(pasted(BUNS, WRONG), BUNS).turns
    assert (turns.answer, turns.sentences, turns.decided) == (WRONG, [START, SLIP[1:], SELL[1:], ENDS[19][1:]], 1)
    before = turns.outcomes[1]
    assert turns.finding.startswith("Sentence 2 decided it. Before this, ")
    assert turns.finding.endswith(
        f"{sum(before.values())} end on 15. After it, all {turns.outcomes[2]['19']} end on 19."
    )


@pytest.mark.parametrize("filler", [0, 12])
def test_an_answer_that_corrects_itself_turns_where_it_comes_to_its_own_outcome(filler):
    sure = [f" Step {number} is clear." for number in range(filler)]
    wait = " Wait, it makes 24."
    engine = TableEngine.from_texts(
        {(RIGHT, ENDS[15]): 0.99, (SLIP, *sure, ENDS[19]): 0.0099, (SLIP, *sure, wait, ENDS[15]): 0.0001}
    )
    trace = with_answer(new_trace(engine, QUESTION, Settings()), f"x{SLIP}{''.join(sure)}{wait}{ENDS[15]}", engine)
    turns = forked(trace, engine).turns
    assert turns.sentences[turns.decided] == wait.strip()
    assert turns.finding.endswith("Before this, all 8 end on 19. After it, all 8 end on 15.")


def test_the_shares_converge_to_the_true_ones():
    pooled = [Counter() for _ in range(5)]
    for seed in range(150):
        for counts, own in zip(pooled, forked(pasted(BUNS, WRONG, seed=seed), BUNS).turns.outcomes, strict=True):
            counts.update(own)
    shares = [{name: times / counts.total() for name, times in counts.items()} for counts in pooled]
    assert shares == [pytest.approx({"15": 0.8, "7": 0.1, "19": 0.1}, abs=0.03)] * 2 + [{"19": 1}] * 3


@pytest.mark.parametrize("odds", [(0.5, 0.5, 0), (0.4, 0.3, 0.3)])
def test_an_answer_with_no_turn_is_marked_in_under_one_seed_of_twenty(odds):
    """The word that decides comes after the answer, which is cut. Sentences vary, so that draws are independent."""
    fillers = [f" It is {word}." for word in ("red", "blue", "grey", "tall", "old")]

    def table(before):
        if len(before) < 6:
            return dict.fromkeys(fillers, 1)
        return dict(zip(ENDS.values(), odds, strict=True)) if len(before) == 6 else {END: 1}

    engine, marked = TableEngine([*fillers, *ENDS.values(), END], table), 0
    for seed in range(100):
        settings = Settings(decoder="self-consistency", budget=1, max_tokens=6, seed=seed)
        trace = resumed(new_trace(engine, QUESTION, settings, answer_form=AnswerForm("number")), engine).finish()
        turns = forked(trace, engine).turns
        marked += turns.decided is not None
        assert turns.decided is not None or turns.finding.startswith(
            ("No deciding sentence was found", "The answer was settled")
        )
    assert marked < 5


def test_an_answer_that_never_was_in_doubt_is_settled_from_the_start():
    sure = TableEngine.from_texts({(START, SLIP, SELL, ENDS[19]): 1})
    assert forked(pasted(sure, WRONG), sure).turns.finding.startswith("The answer was settled from the start")


def test_a_long_trace_costs_far_fewer_draws_than_sentences_times_draws():
    steps = [f" Step number {number} is done." for number in range(64)]
    paths = {
        (*steps[:41], turn, *steps[41:], ENDS[end]): odds for turn, end, odds in ((RIGHT, 15, 0.95), (SLIP, 19, 0.05))
    }
    engine = TableEngine.from_texts(paths)
    trace = with_answer(new_trace(engine, QUESTION, Settings()), "x" + "".join(list(paths)[1]), engine)
    turns = forked(trace, engine).turns
    assert (turns.decided, len(turns.sentences)) == (41, 66)
    assert sum(sum(own.values()) for own in turns.outcomes) < 67 * 8 / 4


def test_stopping_and_saving_on_the_way_changes_nothing():
    trace = pasted(BUNS, WRONG, seed=3)
    whole = forked(trace, BUNS).turns
    while not (forking := Forking(trace, BUNS, Models().judge)).finished:
        assert not forking.turns.finished
        while forking.endings == (trace.forks.endings if trace.forks else ()):
            forking.tick()
        trace = reopened(forking.trace)
    assert Frames().whole(trace)["answer"]["turns"] == whole


def test_answers_in_words_are_grouped_by_the_judge(models):
    big, seat = "Its largest city is famous.", "Its government sits inland."
    texts = {(big, " So it is Sydney."): 0.03, (big, " It must be Sydney."): 0.02, (seat, " So it is Canberra."): 0.95}
    engine = TableEngine.from_texts(texts)
    trace = with_answer(
        new_trace(engine, "What is the capital of Australia?", Settings()), f"{big} So it is Sydney.", engine
    )
    forking = Forking(trace, engine, models.judge)
    forking.finish()
    [(name, _)] = forking.turns.outcomes[1].items()
    assert (forking.turns.decided, "Sydney" in name) == (0, True)


def test_an_edit_keeps_the_steps_before_it_and_runs_on_to_another_answer():
    trace = pasted(BUNS, WRONG, decoder="greedy")
    branch = resumed(branch_from_text(trace, trace.answer.id, START + RIGHT, BUNS), BUNS).finish()
    assert branch.answer.text == START + RIGHT + SELL + ENDS[15]
    assert (branch.steps[0], branch.origin.step) == (trace.steps[0], 1)
    assert branch.steps[1].edit.written
    assert branch.steps[1].candidates[0].logprob == pytest.approx(math.log(0.9))
    assert reopened(replace(trace, branches=(branch,))).branches == (branch,)


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_goes_on_from_a_prefix(decoder):
    settings = Settings(decoder=decoder, judge="answer", prefix=START + SLIP)
    trace = reopened(resumed(new_trace(BUNS, QUESTION, settings), BUNS).finish())
    assert (trace.answer.text, trace.answer.logprob) == (WRONG, pytest.approx(math.log(0.1)))
    assert [step["written"] for step in Frames().whole(trace)["steps"]][:3] == [True, True, False]


def test_a_prefix_that_fills_the_answer_is_refused():
    with pytest.raises(SemieError, match="prefix has 2 tokens"):
        new_trace(BUNS, QUESTION, Settings(prefix=START + SLIP, max_tokens=2))


@pytest.mark.parametrize("context", [None, 100])
def test_the_advice_for_a_long_prefix_can_be_followed(context):
    engine = TableEngine([" la", END], lambda _: {" la": 1})
    engine.context_length = context
    largest = context - len(QUESTION) if context else MAX_TOKENS
    with pytest.raises(SemieError, match=f"no room to continue. Shorten it to {largest - 1:,}"):
        new_trace(engine, QUESTION, Settings(prefix=" la" * largest, max_tokens=5))
    with pytest.raises(SemieError, match=f"Raise T to between {largest:,} and {largest:,}"):
        new_trace(engine, QUESTION, Settings(prefix=" la" * (largest - 1), max_tokens=5))
    assert new_trace(engine, QUESTION, Settings(prefix=" la" * (largest - 1), max_tokens=largest)).steps


def test_a_pasted_answer_that_the_model_cannot_read_is_not_told_to_lower_t():
    engine = TableEngine([" la", END], lambda _: {" la": 0.5, END: 0.5})
    engine.context_length = len(QUESTION) + 74
    with pytest.raises(SemieError, match="Shorten it to 10"):
        pasted(engine, "x" + " la" * 11, max_tokens=5)
    assert pasted(engine, "x" + " la" * 10, max_tokens=5).answer


def test_written_text_has_the_log_probabilities_of_a_plain_forward_pass(plain, engine):
    text = "Café prices rose by 3.5%. " * 8 + "So:\n\n1. 雨 falls."
    trace = with_answer(new_trace(engine, "Why?", Settings()), text, engine)
    assert (trace.answer.text, len(trace.steps)) == (text, 10)
    assert worst_logprob_error(plain[0], trace) < 1e-2


def test_the_command_and_python_agree(semie_cli, plain, tmp_path):
    asked, answer = "What is 3 + 4? Answer with a number.", "It is 3 + 4 = 9. So 9."
    code, out, _ = semie_cli(
        "forks", asked, "--answer", answer, "--model", SMALL_MODEL, "--json", "--out", tmp_path / "run.json"
    )
    found = json.loads(out)
    assert (code, found["answer"], found["sentences"], len(found["outcomes"])) == (
        0,
        answer,
        ["It is 3 + 4 = 9.", "So 9."],
        3,
    )
    assert semie.forks(*plain, asked, answer).outcomes == found["outcomes"]
    assert semie.load_trace(tmp_path / "run.json").forks.tokens == found["tokens"]


def scored(scorer, **settings):
    trace = new_trace(BUNS, QUESTION, Settings(judge="answer", scorer="own.py:score", budget=32, **settings))
    return Run.of(trace, BUNS, Models().judge, scorer)


@pytest.mark.parametrize("decoder", [name for name in DECODERS if name not in ("eden", "adaptive-consistency")])
def test_a_scorer_makes_a_rare_answer_win(decoder):
    own = {"rollouts": 16, "lookahead": 2, "seed": 1} if decoder == "semie" else {"temperature": 1.0}
    assert scored(lambda _, text: 0, decoder=decoder, **own).finish().answer.text != WRONG
    assert scored(lambda _, text: -30 * ("24" in text), decoder=decoder, **own).finish().answer.text == WRONG


def test_a_scorers_number_is_added_once_to_a_carried_weight_and_is_shown():
    plain, halved = (
        scored(lambda _, text, by=by: by * ("24" in text), decoder="semie-plus", temperature=1.0, alpha=9).finish()
        for by in (0, -math.log(2))
    )
    before, after = (sorted(math.exp(c.log_weight) for c in trace.steps[2].candidates) for trace in (plain, halved))
    assert after == pytest.approx([before[0], before[1] / 2])
    [node] = [node for node in Frames().whole(reopened(halved))["steps"][1]["nodes"] if node["text"] == RIGHT]
    assert node["scorer"] == pytest.approx((-math.log(2), before[1]))
    assert node["share"] == pytest.approx(after[1] / sum(after))


@pytest.mark.parametrize(("body", "said"), [("1 / 0", "ZeroDivisionError"), ("None", "must return a number, not None")])
def test_a_scorer_that_fails_gives_one_line_and_the_run_so_far_is_kept(semie_cli, tmp_path, body, said):
    (file := tmp_path / "own.py").write_text(
        f"def score(question, text):\n    return {body} if len(text) > 30 else 0\n"
    )
    words = "--model", SMALL_MODEL, "--judge", "exact", "--lookahead", 2, "--out", tmp_path / "run.json"
    code, _, err = semie_cli("run", "Tell a long story.", "--scorer", f"{file}:score", *words)
    assert (code, said in err, err.count("\n")) == (2, True, 1)
    assert semie.load_trace(tmp_path / "run.json").steps
    assert "Give it again: as --scorer" in semie_cli("run", "--resume", tmp_path / "run.json")[2]


@pytest.mark.parametrize(
    ("text", "slips"),
    [
        ("4 * 6 = 28 buns.", 1),
        ("4 * 6 = 24.", 0),
        ("4 * 6 = 2", 0),
        ("1 + 2 + 3 = 6.", 0),
        ("$5 x 3 = $16\n9 / 2 = 4, so", 2),
    ],
)
def test_the_manuals_scorer_counts_slips(text, slips):
    score = runpy.run_path(Path(__file__).parents[2] / "docs" / "arithmetic.py")["score"]
    assert score("", text) == -5 * slips
