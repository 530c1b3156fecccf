import copy
import math
from collections import Counter
from dataclasses import replace

import pytest
import torch
from tokenizers import processors

from semie.engine.base import Query
from semie.engine.fused_llama import fold_scales, fuse_layers
from semie.engine.packing import pack_linear_layers
from semie.engine.row_cache import RowCache
from semie.engine.sampling import read_replies
from semie.engine.transformer import TransformerEngine
from semie.engine.tree_cache import supports_tree_cache
from semie.errors import SemieError
from semie.search.allotment import largest_extent
from semie.search.run import Batch
from semie.settings import DECODERS
from tests.support import finish, paths, resumed, shape, start, worst_logprob_error
from tests.tiny_models import ARCHITECTURES, tiny_engine, tiny_model, tiny_tokenizer

PROMPT = "w10 w11 w12 w13 w14 w15"
SEARCH = {"prompt": PROMPT, "max_tokens": 12, "lookahead": 3, "budget": 3}
BOTH_CACHES = ["llama-3.2", "lfm2"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_forked_shared_and_resumed_beams_match_fresh_passes(architecture):
    engine = tiny_engine(architecture)
    alone = finish(engine, **SEARCH)
    assert max(len({c.parent for c in step.candidates}) for step in alone.steps) > 1
    assert worst_logprob_error(engine.model, alone) < 1e-3

    again = resumed(replace(alone, steps=alone.steps[:2]), engine)
    runs = [start(engine, **SEARCH), again, start(engine, prompt="w20 w21", decoder="beam", max_tokens=9)]
    batch = Batch(engine, runs)
    batch.tick()
    runs.append(start(engine, prompt="w30", decoder="best-of-n", max_tokens=7))
    batch.add(runs[-1])
    batch.finish()
    assert shape(runs[0].trace) == shape(again.trace) == shape(alone)
    assert max(worst_logprob_error(engine.model, run.trace) for run in runs) < 1e-3


def test_only_plain_attention_gets_the_tree_cache():
    with_tree = {name for name in ARCHITECTURES if supports_tree_cache(tiny_model(name))}
    assert with_tree == {"llama-3.2", "mistral", "granite", "granite-4", "qwen2", "qwen3", "smollm3"}


def test_the_real_model_as_loaded_matches_a_plain_forward_pass(engine, plain):
    if engine.model.dtype != torch.float32:
        pytest.skip("the 1e-3 bound is for float32")
    trace = finish(engine, prompt="Why is the sky blue?", max_tokens=15, temperature=0.7, budget=3)
    assert worst_logprob_error(plain[0], trace) < 1e-3


def test_the_generation_config_changes_nothing():
    engine = tiny_engine()
    before = finish(engine, temperature=0.7, **SEARCH)
    engine.model.generation_config.update(do_sample=True, top_k=2, repetition_penalty=3.0, temperature=0.1)
    after = finish(TransformerEngine(engine.model, engine.tokenizer), temperature=0.7, **SEARCH)
    assert shape(after) == shape(before)
    assert worst_logprob_error(engine.model, after) < 1e-3


def test_token_entropy_is_equation_1():
    engine = tiny_engine()
    trace = finish(engine, **SEARCH)
    logits = engine.model(torch.tensor([trace.prompt_token_ids])).logits[0, -1]
    assert trace.steps[0].token_entropy == pytest.approx(
        torch.distributions.Categorical(logits=logits).entropy().item(), abs=1e-4
    )


@pytest.mark.parametrize("architecture", BOTH_CACHES)
def test_the_prompt_and_every_prefix_are_computed_once(architecture):
    engine = tiny_engine(architecture)
    fed = []
    engine.model.register_forward_pre_hook(
        lambda _, args, kwargs: fed.append(kwargs["input_ids"].numel()), with_kwargs=True
    )
    trace = finish(engine, temperature=0.3, **SEARCH)
    prefixes = {before + c.token_ids[:n] for before, c in paths(trace) for n in range(len(c.token_ids))}
    assert len(fed) == 12
    assert sum(fed) == len(trace.prompt_token_ids) + len(prefixes) - 1
    assert len(prefixes) == trace.cost.computed_tokens < trace.cost.generated_tokens


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_sentence_rollouts_match_a_plain_pass_and_no_prefix_is_computed_twice(architecture, monkeypatch):
    engine = tiny_engine(architecture)
    # Every fourth word ends a sentence.
    monkeypatch.setattr(engine, "decode", lambda tokens: "".join(f" w{t}" + "." * (t % 4 == 0) for t in tokens))
    fed = []
    hook = engine.model.register_forward_pre_hook(
        lambda _, args, kwargs: fed.append(kwargs["input_ids"].numel()), with_kwargs=True
    )
    search = {"prompt": PROMPT, "decoder": "semie-plus", "max_tokens": 20, "budget": 3, "temperature": 5}
    trace = finish(engine, **search)
    hook.remove()
    assert any(len({len(c.token_ids) for c in step.candidates if c.promoted}) > 1 for step in trace.steps[:-1])
    assert worst_logprob_error(engine.model, trace) < 1e-3
    prefixes = {
        before + c.token_ids[:n]
        for before, c in paths(trace)
        for n in range(len(c.token_ids) + (not c.finished and len(before + c.token_ids) < 20))
    }
    assert sum(fed) == len(trace.prompt_token_ids) + len(prefixes) - 1
    assert trace.cost.computed_tokens == len(prefixes)

    runs = [start(engine, **search), resumed(replace(trace, steps=trace.steps[:1]), engine)]
    runs.append(start(engine, prompt=PROMPT, decoder="adaptive-consistency", max_tokens=5, budget=4))
    Batch(engine, runs).finish()
    assert shape(runs[0].trace) == shape(runs[1].trace) == shape(trace)
    assert max(worst_logprob_error(engine.model, run.trace) for run in runs) < 1e-3


def test_a_run_records_its_dtype_and_is_refused_in_another():
    engine = TransformerEngine(tiny_model().to(torch.bfloat16), tiny_tokenizer())
    assert finish(engine, **SEARCH).dtype == finish(engine, dtype="bfloat16", **SEARCH).dtype == "bfloat16"
    with pytest.raises(SemieError, match=r"asks for float32, but .* is loaded in bfloat16"):
        start(engine, dtype="float32", **SEARCH)


def test_any_end_id_ends_a_rollout_and_nothing_after_it_counts():
    engine = tiny_engine(eos_token_id=list(range(1, 60)))
    [step] = finish(engine, prompt=PROMPT, rollouts=32, lookahead=8, max_tokens=8).steps
    assert len({c.token_ids[-1] for c in step.candidates if c.finished}) > 3
    for c in step.candidates:
        assert [token in engine.end_ids for token in c.token_ids] == [False] * (len(c.token_ids) - 1) + [c.finished]
        assert len(c.text.split()) == sum(token >= 60 for token in c.token_ids)
    assert step.cost.generated_tokens == sum(len(c.token_ids) * c.count for c in step.candidates) < 32 * 8


def test_one_start_token_with_a_template_or_without():
    tokenizer = tiny_tokenizer()
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        single="w5 $A", special_tokens=[("w5", 5)]
    )
    engine = TransformerEngine(tiny_model(), tokenizer)
    assert engine.encode("w10 w11") == (5, 10, 11)
    tokenizer.chat_template = "w5 w6 {{ messages[0].content }}{% if add_generation_prompt %} w7{% endif %}"
    assert engine.encode("w10 w11") == (5, 6, 10, 11, 7)


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_samples_follow_the_tempered_distribution(temperature):
    probabilities = {3: 0.5, 255: 0.25, 256: 0.15, 599: 0.1}
    logits = torch.full((1, 600), -math.inf)
    logits[0, list(probabilities)] = torch.tensor(list(probabilities.values())).log()
    [reply] = read_replies(logits, [0], [Query((1,), (), tuple(range(4000)), temperature=temperature, top=9)])
    counts = Counter(token for token, _ in reply.samples)
    total = sum(p ** (1 / temperature) for p in probabilities.values())
    assert {t: n / 4000 for t, n in counts.items()} == pytest.approx(
        {t: p ** (1 / temperature) / total for t, p in probabilities.items()}, abs=0.025
    )
    assert {t: math.exp(logprob) for t, logprob in reply.samples} == pytest.approx(probabilities)
    assert [token for token, _ in reply.top] == list(probabilities)


@pytest.mark.parametrize("architecture", BOTH_CACHES)
def test_running_out_of_memory_means_smaller_batches_and_then_a_clear_error(architecture):
    engine = tiny_engine(architecture)
    expected = finish(engine, **SEARCH)
    limit = 2

    def run_out(module, inputs):
        rows = inputs[0].shape[1 if supports_tree_cache(engine.model) else 0]
        if rows > limit:
            raise torch.OutOfMemoryError("CUDA out of memory")

    # In the last layer, so that the cache is already half written.
    engine.model.model.layers[-1].register_forward_pre_hook(run_out)
    assert shape(finish(engine, **SEARCH)) == shape(expected)
    limit = 0
    with pytest.raises(SemieError, match="Out of memory in the language model"):
        finish(engine, **SEARCH)


def test_when_the_cache_itself_does_not_fit_fewer_runs_go_on_at_once(monkeypatch):
    engine = tiny_engine("lfm2")
    searches = [{"prompt": f"w{10 + n} w9", "decoder": "greedy", "max_tokens": 5 + n % 2} for n in range(8)]
    expected = [shape(finish(engine, **search)) for search in searches]
    logits, failures, fed = RowCache.logits, [], []

    def with_room_for_three(cache, prefixes, max_rows, waiting):
        if len(prefixes) + len(waiting) > 3:
            failures.append(len(prefixes))
            raise torch.OutOfMemoryError("CUDA out of memory")
        return logits(cache, prefixes, max_rows, waiting)

    monkeypatch.setattr(RowCache, "logits", with_room_for_three)
    engine.model.model.embed_tokens.register_forward_pre_hook(lambda _, ids: fed.append(ids[0].numel()))
    runs = [start(engine, **search) for search in searches]
    Batch(engine, runs).finish()
    assert [shape(run.trace) for run in runs] == expected
    assert failures == [8] * 4 + [4] * 4
    assert sum(fed) == sum(1 + len(steps) for steps in expected)  # no run lost its place in the cache


def test_the_tree_cache_holds_only_live_tokens():
    session, trunk = tiny_engine().open(), ()
    session.ask([Query((5, 6), (), top=1)])
    for _ in range(200):
        session.ask([Query((5, 6), (*trunk, token), top=1) for token in range(10, 20)])
        trunk += (10,)
    # 2,000 tokens went in, and 211 of them are alive.
    layers = session._cache._pools[5, 6].layers.values()
    assert all(layer.shape[2] < 400 for layer in layers)
    assert session.size == sum(tensor.nbytes for tensor in (*layers, *session._logits.values()))


@pytest.mark.parametrize("architecture", BOTH_CACHES)
@pytest.mark.parametrize("decoder", DECODERS)
def test_no_run_takes_more_memory_than_is_foreseen_for_its_settings(architecture, decoder):
    engine = tiny_engine(architecture, eos_token_id=None)
    run = start(engine, prompt=PROMPT, decoder=decoder, max_tokens=60, lookahead=20, budget=4, temperature=5)
    batch, sizes = Batch(engine, [run]), []
    while batch:
        batch.tick()
        sizes.append(batch._session.size)
    foreseen = engine.memory_for(largest_extent(run.trace.settings, 6))
    assert foreseen / 5 < max(sizes) <= foreseen


def test_a_batch_that_outgrows_its_memory_runs_fewer_at_once():
    engine = tiny_engine()
    searches = [{"prompt": f"w{10 + n} w9", "decoder": "greedy", "max_tokens": 6} for n in range(8)]
    runs, sizes = [start(engine, **search) for search in searches], []
    batch = Batch(engine, runs, memory=(room := 2.5 * engine.memory_for(largest_extent(runs[0].trace.settings, 2))))
    while batch:
        batch.tick()
        sizes.append(batch._session.size)
    assert room / 2 < max(sizes) <= room
    assert [shape(run.trace) for run in runs] == [shape(finish(engine, **search)) for search in searches]


def test_rows_that_do_not_change_are_not_copied(monkeypatch):
    monkeypatch.setattr("transformers.cache_utils.Cache.reorder_cache", lambda *_: pytest.fail("the cache was copied"))
    engine = tiny_engine("gpt2")
    assert engine._cache_type is RowCache
    assert finish(engine, prompt=PROMPT, decoder="greedy", max_tokens=8).steps


def test_the_callers_model_is_left_as_it_was():
    engine = tiny_engine(attention_dropout=0.5)
    expected = finish(engine, **SEARCH)
    engine.model.train()
    assert shape(finish(engine, **SEARCH)) == shape(expected)
    assert engine.model.training and engine.model.config._attn_implementation == "sdpa"


def test_a_prompt_too_long_for_the_model_is_refused():
    with pytest.raises(SemieError, match=r"250 tokens.*lower T to 6"):
        start(tiny_engine(), prompt="w9 " * 250, max_tokens=10)


@pytest.mark.parametrize("architecture", BOTH_CACHES)
def test_each_token_reads_from_the_device_once(architecture, monkeypatch):
    engine = tiny_engine(architecture)
    reads = []
    tolist = torch.Tensor.tolist
    monkeypatch.setattr(torch.Tensor, "tolist", lambda tensor: reads.append(1) or tolist(tensor))
    for name in ("item", "cpu", "numpy"):
        monkeypatch.setattr(torch.Tensor, name, lambda tensor: pytest.fail("a second read"))
    finish(engine, **SEARCH)
    assert len(reads) == 12


@pytest.mark.parametrize(("published", "scale"), [(torch.bfloat16, 1e-6), (torch.bfloat16, 1e6), (torch.float32, 1)])
def test_packed_layers_keep_every_digit_of_their_weights(published, scale):
    model = tiny_model("qwen2")
    layer = model.model.layers[0].self_attn
    # Far outside float16's range, and with a bias. One-hot inputs read the weights back.
    weight = layer.q_proj.weight.data = (layer.q_proj.weight.data * scale).to(published).float()
    bias = layer.q_proj.bias.data = torch.randn(32) * scale
    pack_linear_layers(model)
    with torch.inference_mode():
        assert torch.equal(layer.q_proj(torch.eye(32)), weight.T + bias)


@pytest.mark.parametrize("architecture", BOTH_CACHES)
def test_cudnn_attention_is_off_during_a_pass_and_only_then(architecture):
    engine, allowed = tiny_engine(architecture), set()
    engine.model.register_forward_pre_hook(lambda *_: allowed.add(torch.backends.cuda.cudnn_sdp_enabled()))
    finish(engine, **SEARCH)
    assert allowed == {False} and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("overrides", [{}, {"head_dim": 16}, {"attention_bias": True}, {"hidden_act": "gelu"}])
@pytest.mark.parametrize("published", [torch.float32, torch.bfloat16])
def test_fused_layers_match_a_plain_pass_of_the_model_as_it_was(overrides, published):
    plain = tiny_model(**overrides)
    for name, weight in plain.named_parameters():
        if "norm" in name or "bias" in name:  # as made, they would hide a mix-up
            weight.data.uniform_(0.5, 1.5)
        weight.data = weight.data.to(published).float()
    fused = fold_scales(pack_linear_layers(fuse_layers(copy.deepcopy(plain))))
    engine = TransformerEngine(fused, tiny_tokenizer())
    assert hasattr(engine.model.model.layers[0], "qkv") == (overrides.keys() <= {"head_dim"})
    assert worst_logprob_error(plain, finish(engine, **SEARCH)) < 1e-3
