"""vLLM's and SGLang's documented shapes, on a mock whose probabilities are known."""

import json
import math
import subprocess
import sys
import threading
from collections import Counter

import pytest
from scipy.stats import chisquare

import semie
from semie import SemieError
from semie.engine.served.dialects import _placed
from semie.engine.served.session import Drawn
from semie.engine.table import END
from semie.equations import entropy
from semie.search.run import Batch
from semie.trace.file import parse_trace, trace_to_dict, trace_to_json
from tests.support import finish, paths, random_engine, resumed, shape, start, untimed

SENTENCES = (
    (" It", " is", " about", " 3", "5", ".", END),
    lambda words: (
        {" It": 1.0}
        if not words
        else {" is": 1.0}
        if words[-1] == " It"
        else {" about": 0.8, " 3": 0.2}
        if words[-1] in (" is", " about")
        else {".": 1.0}
        if words[-1] != "."
        else {"5": 0.6, " It": 0.4}
        if words[-2] == " 3"
        else {" It": 0.6, END: 0.4}
    ),
)


def true_logprob(server, before, tokens):
    words = tuple(server.pieces[token] for token in before + tokens)
    return sum(math.log(server.table(words[:place])[words[place]]) for place in range(len(before), len(words)))


@pytest.mark.parametrize("kind", ["vLLM", "SGLang"])
@pytest.mark.parametrize("decoder", ["semie", "semie-plus", "best-of-n", "adaptive-consistency"])
def test_every_rollout_has_the_tables_probability_and_text(mock, kind, decoder):
    server = mock(kind)
    trace = finish(semie.connect(server.url), decoder=decoder, max_tokens=12, lookahead=3, temperature=0.7)
    assert (trace.model, trace.served.kind) == ("colours (served)", kind)
    assert any(candidate.finished for _, candidate in paths(trace))
    for before, candidate in paths(trace):
        assert candidate.logprob == pytest.approx(true_logprob(server, before, candidate.token_ids), abs=1e-6)
        assert candidate.text + END * candidate.finished == server.text(candidate.token_ids)
    assert trace_to_dict(trace)["version"] == 2
    assert parse_trace(trace_to_json(trace).encode(), "run") == trace
    assert "127.0.0.1" not in trace_to_json(trace)


@pytest.mark.parametrize("decoder", ["greedy", "beam"])
def test_greedy_and_beam_search_equal_the_local_engines(mock, decoder):
    def texts(engine):
        trace = finish(engine, decoder=decoder, budget=3, max_tokens=20)
        return [[(c.parent, c.text, c.finished, c.promoted) for c in step.candidates] for step in trace.steps]

    assert texts(semie.connect(mock().url)) == texts(random_engine(1))


def test_samples_follow_the_tempered_distribution(mock):
    server = mock(model=((" a", " b", " c"), lambda words: {" a": 0.6, " b": 0.3, " c": 0.1}))
    engine, drawn = semie.connect(server.url), Counter()
    for seed in range(4):
        [step] = finish(engine, rollouts=64, budget=1, max_tokens=1, temperature=2, seed=seed).steps
        drawn.update({candidate.text: candidate.count for candidate in step.candidates})
    weights = [chance**0.5 for chance in (0.6, 0.3, 0.1)]
    assert chisquare([drawn[w] for w in (" a", " b", " c")], [256 * w / sum(weights) for w in weights]).pvalue > 0.01


def test_sentences_stop_by_the_local_rule_and_resume_the_same(mock):
    server = mock(model=SENTENCES)
    settings = {"unit": "sentence", "max_tokens": 60, "rollouts": 4, "temperature": 1}
    whole = finish(semie.connect(server.url), **settings)
    texts = [c.text for before, c in paths(whole) if not c.finished and len(c.token_ids) < min(48, 60 - len(before))]
    # At the first "3.5.", and never after "3.", where "5" may follow.
    assert texts and all(text.partition("5.")[1:] == ("5.", "") for text in texts)
    assert any(len(candidate.token_ids) > 16 for _, candidate in paths(whole))  # so in more than one request
    again = semie.resume(semie.connect(server.url), None, whole, steps=1).finish()
    assert untimed(again.steps) == untimed(whole.steps)


def test_a_steps_rollouts_are_one_request_each_and_all_in_flight_together(mock):
    server = mock()
    engine = semie.connect(server.url)
    server.requests.clear()
    server.gate = threading.Barrier(6, timeout=30)
    next(start(engine, rollouts=6, lookahead=4))
    assert [body["max_tokens"] for body in server.generated] == [4] * 6


def test_runs_in_a_batch_share_their_round_trips_and_equal_runs_alone(mock, monkeypatch):
    engine = semie.connect(mock(model=SENTENCES).url)
    rounds, generate = [], engine._generate
    monkeypatch.setattr(engine, "_generate", lambda requests: rounds.append(requests) or generate(requests))
    chosen = [{"unit": "sentence"}, {"unit": "sentence", "seed": 1}, {"lookahead": 7}, {"decoder": "greedy"}]
    alone, most = [], 0
    for settings in chosen:
        alone.append(finish(engine, max_tokens=40, **settings))
        most, rounds[:] = max(most, len(rounds)), []
    runs = [start(engine, max_tokens=40, **settings) for settings in chosen]
    Batch(engine, runs).finish()
    assert [shape(run.trace) for run in runs] == list(map(shape, alone))
    assert len(rounds) == most


def test_rounding_in_a_servers_batches_does_not_split_equal_rollouts(mock):
    def nudge(reply):
        reply["choices"][0]["logprobs"]["token_logprobs"][1] -= 1e-4

    server = mock(model=((" a",), lambda words: {" a": 1.0}))
    engine = semie.connect(server.url)
    server.faults.append(nudge)
    assert [candidate.count for candidate in next(start(engine)).candidates] == [3]


def test_token_entropy_is_a_lower_bound_and_eden_is_refused(mock):
    chances = {f" w{n}": 2 * n / (40 * 41) for n in range(1, 41)}
    engine = semie.connect(mock(model=(tuple(chances), lambda words: chances)).url)
    assert 0.9 < next(start(engine, lookahead=1)).token_entropy / entropy(chances.values()) < 1
    with pytest.raises(SemieError, match="EDEN needs the exact entropy"):
        start(engine, decoder="eden")


def test_a_server_that_tempers_its_log_probabilities_runs_only_where_that_changes_nothing(mock):
    engine = semie.connect(mock("SGLang", tempered=True).url)
    with pytest.raises(SemieError, match=r"temperature 0\.6 would get wrong weights.*SGLANG_RETURN_ORIGINAL_LOGPROB"):
        start(engine, temperature=0.6)
    assert finish(engine, max_tokens=4).answer


def test_the_servers_context_and_its_templates_gaps_are_refused_before_a_run(mock):
    engine = semie.connect(mock().url)
    with pytest.raises(SemieError, match="do not fit the 600"):
        start(engine, max_tokens=600)
    with pytest.raises(SemieError, match="no switch for thinking"):
        start(engine, think="off")


def test_a_run_goes_on_only_through_the_kind_of_engine_that_made_it(mock):
    served = start(semie.connect(mock().url)).trace
    with pytest.raises(SemieError, match="cannot go on through a local model"):
        resumed(served, random_engine(1))
    with pytest.raises(SemieError, match="cannot go on through a chat route"):
        resumed(served, semie.connect(mock("chat").url))


def test_a_listed_token_that_could_stand_in_two_places_is_not_placed():
    seven, nine = Drawn(7, -1.0, ()), Drawn(9, -2.0, ())
    assert _placed((5, 7, 7, 9), [seven, nine]) == {3: nine}
    assert _placed((5, 7, 7, 9), [seven, seven, nine]) == {1: seven, 2: seven, 3: nine}


def test_a_benchmark_leaves_out_eden_by_name_and_never_imports_torch(mock, tmp_path):
    words = ["bench", "--dataset", "word-problems", "--limit", "2", "--budgets", "2", "--max-tokens", "6"]
    words += ["--judge", "exact", "--server", mock().url, "--out", str(tmp_path)]
    program = f"import sys, semie.cli; sys.exit(semie.cli.main({words}) or 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "cannot run them: eden." in done.stderr
    rows = [json.loads(line) for line in (tmp_path / "results.jsonl").read_text().splitlines()]
    assert len(rows) == 14
    assert {row["model"] for row in rows} == {"colours (served)"}
