"""The baselines against independent references, and Proposition 4.4."""

import math
from dataclasses import replace

import pytest
import torch

import semie
from semie import load_trace
from semie.engine.table import TableEngine
from semie.engine.transformer import TransformerEngine
from semie.judges.controls import NO_CLUSTERING
from semie.search.decoders import DECODER_PARTS
from semie.search.propose import Proposal, Rollout, candidates_from
from semie.search.run import Batch
from semie.trace import AnswerForm, Cost
from semie.trace.state import State
from semie.view.frames import Frames
from tests.support import FIXTURES, WORDS, finish, random_engine, random_table, start
from tests.tiny_models import tiny_model, tiny_tokenizer

LENGTH = 6


def every_token(state, context):
    """SEMIE's lookahead with L=1, enumerating the vocabulary instead of sampling it."""
    replies = yield [context.query(beam.token_ids, top=len(WORDS)) for beam in state.beams]
    rollouts = [
        Rollout(beam).extended(token, logprob, reply.entropy)
        for beam, reply in zip(state.beams, replies, strict=True)
        for token, logprob in reply.top
    ]
    return Proposal(candidates_from(rollouts, state, context), replies[0].entropy, Cost())


@pytest.fixture
def enumerating(monkeypatch):
    monkeypatch.setitem(DECODER_PARTS, "semie", replace(DECODER_PARTS["semie"], propose=every_token))


def reference_search(table, width_of):
    """The beams after each token. `width_of` sees the next token's probabilities after the likeliest one."""
    beams, history = {(): 1.0}, []
    for _ in range(LENGTH):
        extensions = {(*words, word): p * q for words, p in beams.items() for word, q in table(words).items()}
        width = width_of(table(next(iter(beams))).values())
        beams = dict(sorted(extensions.items(), key=lambda item: -item[1])[:width])
        history.append(["".join(words) for words in beams])
    return history


def beams_after_each_step(trace):
    return [[beam.text for beam in State.replay(trace.steps[: n + 1]).beams] for n in range(len(trace.steps))]


def token_level(seed, **settings):
    engine = random_engine(seed, ends=False)
    return beams_after_each_step(finish(engine, lookahead=1, weights="path", max_tokens=LENGTH, **settings))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("width", [1, 3, 5])
def test_proposition_4_4_a_beam_search(enumerating, seed, width):
    expected = reference_search(random_table(seed, ends=False)[1], lambda _: width)
    assert token_level(seed, budget=width, alpha=1e6) == expected
    assert token_level(seed, budget=width, decoder="beam") == expected


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("alpha", [0.5, 1])
def test_proposition_4_4_b_eden(enumerating, seed, alpha):
    def width(probabilities):
        return min(7, math.ceil(alpha * math.exp(-sum(p * math.log(p) for p in probabilities))))

    expected = reference_search(random_table(seed, ends=False)[1], width)
    assert token_level(seed, budget=7, alpha=alpha, decoder="eden") == expected
    # From one prefix, SEMIE's entropy is the next token's. After that it counts the spread among branches too.
    assert token_level(seed, budget=7, alpha=alpha)[0] == expected[0]


def test_eden_narrows_where_the_next_token_is_sure_however_its_branches_spread():
    engine = TableEngine.from_texts({(start, " is", end): 1 / 6 for start in "ABC" for end in (" hot", " cold")})
    steps = finish(engine, decoder="eden").steps[:3]
    assert [step.semantic_entropy for step in steps] == pytest.approx([math.log(3), 0, math.log(2)])
    assert [step.branching_factor for step in steps] == [3, 1, 2]


def test_a_stored_run_of_eden_shows_the_arithmetic_that_it_ran_with():
    stored, new = load_trace(FIXTURES / "40127de" / "eden.json.gz"), finish(random_engine(0), decoder="eden")
    for trace, where in ((stored, "over all (branch, token) pairs"), (new, "at the end of the likeliest branch")):
        [(_, line), *_] = Frames().whole(trace)["steps"][1]["derivation"]
        assert line.endswith(where)
        assert float(line.split()[2]) == pytest.approx(trace.steps[1].semantic_entropy, abs=0.005)


@pytest.mark.parametrize("seed", range(20))
def test_proposition_4_4_c_best_of_n(seed):
    words, table = random_table(seed)
    engine = TableEngine(words, table)
    settings = {"max_tokens": LENGTH, "seed": seed, "length_penalty": 0}
    trace = finish(engine, NO_CLUSTERING, rollouts=5, lookahead=LENGTH, estimator="distinct", max_width=1, **settings)
    [step] = trace.steps
    samples = [tuple(words[token] for token in c.token_ids) for c in step.candidates for _ in range(c.count)]
    best = max(samples, key=lambda sample: math.prod(table(sample[:n])[word] for n, word in enumerate(sample)))
    assert len(samples) == 5
    assert tuple(words[token] for token in trace.answer.token_ids) == best
    # The best-of-n decoder draws those very samples, a few tokens at a time.
    chains = finish(engine, decoder="best-of-n", budget=5, lookahead=2, **settings).final_beams
    assert sorted(tuple(words[token] for token in beam.token_ids) for beam in chains for _ in beam.draws) == sorted(
        samples
    )


def test_self_consistency_counts_votes_where_best_of_n_takes_the_likeliest():
    engine = TableEngine.from_texts(
        {("It is 7",): 0.28, **{(f"{word} 9",): 0.18 for word in ("So", "Thus", "Hence", "Say")}}
    )
    assert finish(engine, decoder="best-of-n", budget=32).answer.text == "It is 7"
    assert finish(engine, decoder="self-consistency", budget=32, answer_form=AnswerForm()).answer.text.endswith("9")


def test_repeated_samples_vote_once_each_and_no_answer_falls_back_on_the_score():
    repeated = TableEngine.from_texts({("It is 7",): 0.8, ("So 9",): 0.1, ("Thus 9",): 0.1})
    assert finish(repeated, decoder="self-consistency", budget=32).answer.text == "It is 7"
    wordy = TableEngine.from_texts({("maybe",): 0.3, ("perhaps",): 0.7})
    assert finish(wordy, decoder="self-consistency", budget=32).answer.text == "perhaps"


# By the number of beams. Each has answers that end, and one that the length limit cuts.
PROMPTS = {
    1: ["What is 2 + 2?", "Say hello.", "Name the capital of Italy.", "Write a Python function that adds two numbers."],
    3: ["Translate 'good morning' into French.", "Is ice cold? Answer yes or no.", "Tell me a story about a fox."],
    5: ["What is 2 + 2?", "Who wrote Hamlet?"],
}


@pytest.mark.parametrize(("width", "prompts"), PROMPTS.items())
def test_greedy_and_beam_search_return_the_tokens_of_transformers(plain, width, prompts):
    model, tokenizer = plain
    engine = TransformerEngine(model, tokenizer)
    runs = [
        start(engine, prompt=p, decoder="beam" if width > 1 else "greedy", budget=width, max_tokens=16) for p in prompts
    ]
    Batch(engine, runs).finish()
    options = {"num_beams": width, "early_stopping": True, "length_penalty": 1.0} if width > 1 else {}
    for run in runs:
        prompt = torch.tensor([run.trace.prompt_token_ids])
        expected = model.generate(
            prompt, attention_mask=torch.ones_like(prompt), do_sample=False, max_new_tokens=16, **options
        )
        assert list(run.trace.answer.token_ids) == expected[0, prompt.shape[1] :].tolist(), run.trace.prompt
    assert {run.trace.answer.finished for run in runs} == {True, False}


@pytest.mark.parametrize("seed", range(12))
def test_beam_search_ends_as_transformers_does_when_ends_are_common(seed):
    model = tiny_model(eos_token_id=list(range(1, 25)))
    prompt = torch.tensor([[30 + seed, 40, 50]])
    expected = model.generate(
        prompt, num_beams=3, early_stopping=True, length_penalty=1.0, max_new_tokens=12, do_sample=False
    )
    trace = semie.decode(model, tiny_tokenizer(), f"w{30 + seed} w40 w50", decoder="beam", budget=3, max_tokens=12)
    assert list(trace.answer.token_ids) == expected[0, 3:].tolist()
