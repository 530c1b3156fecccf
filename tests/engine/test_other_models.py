"""Models as people hold them: other architectures, wrapped, compiled, offloaded or half in training."""

from contextlib import nullcontext

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, LlamaForCausalLM

import semie
from semie.engine.loading import load_engine
from semie.engine.plain_passes import PlainPasses
from semie.engine.row_cache import RowCache
from semie.engine.runtime import best_dtype
from semie.engine.transformer import TransformerEngine
from semie.engine.tree_cache import TreeCache, supports_tree_cache
from semie.search.run import Batch
from tests.support import finish, paths, shape, start, worst_logprob_error
from tests.tiny_models import model_of, tiny_engine, tiny_model, tiny_tokenizer

SEARCH = {"prompt": "w10 w11 w12 w13 w14 w15", "max_tokens": 6, "lookahead": 3, "budget": 2}


def worst_error_of_two_prompts(engine):
    """Against a plain pass for each token, since some models score a text otherwise once it has grown."""
    runs = [start(engine, **SEARCH), start(engine, prompt="w20 w21", decoder="beam", budget=2, max_tokens=8)]
    Batch(engine, runs).finish()

    @torch.no_grad()
    def logprob(ids):
        return engine.model(input_ids=torch.tensor([ids[:-1]]), use_cache=False).logits[0, -1].log_softmax(-1)[ids[-1]]

    return max(
        abs(c.logprob - sum(logprob(start + before + c.token_ids[: n + 1]) for n in range(len(c.token_ids))))
        for start, trace in ((run.trace.prompt_token_ids, run.trace) for run in runs)
        for before, c in paths(trace)
    )


@pytest.mark.parametrize("kind", ["mamba", "falcon_mamba"])
def test_recurrent_models_keep_their_cache_and_match_plain_passes(kind):
    engine = TransformerEngine(model_of(kind, state_size=8), tiny_tokenizer())
    assert engine._cache_type is RowCache
    assert worst_error_of_two_prompts(engine) < 1e-3


@pytest.mark.parametrize("original", [4, 8])  # the longer prompt starts past it, or passes it on the way
def test_phi_matches_plain_passes_on_both_sides_of_its_original_context(original):
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [2.0, 4.0, 8.0, 16.0]}
    model = model_of("phi3", rope_parameters=rope, original_max_position_embeddings=original)
    engine = TransformerEngine(model, tiny_tokenizer())
    assert engine._cache_type is RowCache
    assert worst_error_of_two_prompts(engine) < 1e-3


class ForgetsPositions(LlamaForCausalLM):
    def forward(self, input_ids, attention_mask=None, past_key_values=None, use_cache=None):
        positions = torch.arange(input_ids.shape[1]).expand_as(input_ids)
        return super().forward(input_ids, attention_mask, positions, past_key_values, use_cache=use_cache)


def test_a_model_whose_cache_is_wrong_is_found_out_once_and_run_without_it(recwarn):
    model = tiny_model()
    model.__class__ = ForgetsPositions
    engine = TransformerEngine(model, tiny_tokenizer())
    assert "off by" in str(recwarn.pop(UserWarning).message)
    assert worst_error_of_two_prompts(engine) < 1e-3
    model.register_forward_pre_hook(lambda *_: pytest.fail("checked again"))
    assert TransformerEngine(model, tiny_tokenizer())._cache_type is PlainPasses


def test_a_model_with_no_cache_runs_and_one_that_is_no_decoder_is_refused():
    with pytest.warns(UserWarning, match="right but slow"):
        engine = TransformerEngine(model_of("openai-gpt"), tiny_tokenizer())
    assert worst_logprob_error(engine.model, finish(engine, **SEARCH)) < 1e-3

    from transformers import T5Config, T5ForConditionalGeneration

    t5 = T5ForConditionalGeneration(T5Config(vocab_size=300, d_model=8, d_ff=8, num_layers=1, num_heads=1))
    with pytest.raises(semie.SemieError, match="cannot be run as a causal language model"):
        semie.decode(t5, tiny_tokenizer(), "w10")


@pytest.mark.filterwarnings("ignore:With a cache")
@pytest.mark.parametrize("kind", ["PromptTuning", "PrefixTuning", "Lora"])
def test_a_peft_adapter_is_heeded_by_decode_and_inside_generate(kind):
    import peft

    own = {"init_lora_weights": False} if kind == "Lora" else {"num_virtual_tokens": 4}
    model = peft.get_peft_model(tiny_model(), getattr(peft, f"{kind}Config")(task_type="CAUSAL_LM", **own))
    engine = TransformerEngine(model, tiny_tokenizer())
    assert (engine._cache_type is RowCache) == (kind == "Lora")
    assert worst_error_of_two_prompts(engine) < 1e-3
    greedy = semie.custom_generate(engine.tokenizer, decoder="greedy")
    output = model.generate(input_ids=torch.tensor([[10, 11]]), max_new_tokens=6, custom_generate=greedy)
    expected = finish(engine, prompt="w10 w11", decoder="greedy", max_tokens=6).answer.token_ids
    assert expected != finish(tiny_engine(), prompt="w10 w11", decoder="greedy", max_tokens=6).answer.token_ids
    assert tuple(output[0, 2:].tolist()) == expected


def test_a_compiled_model_gives_the_plain_models_run():
    compiled = torch.compile(tiny_model(), backend="eager")
    trace = semie.decode(compiled, tiny_tokenizer(), judge="exact", **SEARCH)
    assert shape(trace) == shape(finish(tiny_engine(), **SEARCH))


def test_offloaded_layers_work_and_offloaded_embeddings_are_refused(tmp_path):
    tiny_model().save_pretrained(tmp_path)

    def offloaded(part):
        parts = ["model.embed_tokens", "model.layers", "model.norm", "model.rotary_emb", "lm_head"]
        places = dict.fromkeys(parts, "cpu") | {part: "disk"}
        return AutoModelForCausalLM.from_pretrained(tmp_path, device_map=places, offload_folder=tmp_path / "disk")

    trace = semie.decode(offloaded("model.layers"), tiny_tokenizer(), judge="exact", **SEARCH)
    assert worst_logprob_error(tiny_model(), trace) < 1e-3
    with pytest.raises(semie.SemieError, match=r"embeddings of .* are offloaded"):
        semie.decode(offloaded("model.embed_tokens"), tiny_tokenizer(), "w10")


@pytest.mark.parametrize("training", [True, False])
def test_each_layer_keeps_its_own_mode_and_none_drops_out(training):
    engine = tiny_engine(attention_dropout=0.5, architecture="gemma-3")
    expected = finish(engine, **SEARCH)
    engine.model.train(training).model.layers[0].train(not training)
    modes = [module.training for module in engine.model.modules()]
    assert shape(finish(engine, **SEARCH)) == shape(expected)
    assert [module.training for module in engine.model.modules()] == modes


@pytest.mark.parametrize(
    ("architecture", "overrides", "cache"),
    [
        ("granite-4", {}, TreeCache),
        ("granite-4", {"position_embedding_type": "nope", "num_local_experts": 4}, TreeCache),
        ("granite-4-hybrid", {}, RowCache),
        ("lfm2", {"layer_types": ["full_attention"] * 2}, TreeCache),
    ],
)
def test_the_layers_decide_the_cache_and_packing_changes_no_number(architecture, overrides, cache, tmp_path):
    model = tiny_model(architecture, **overrides)
    model.save_pretrained(tmp_path)
    tiny_tokenizer().save_pretrained(tmp_path)
    engine = load_engine(str(tmp_path), dtype="float32")
    assert engine._cache_type is cache and supports_tree_cache(model) == (cache is TreeCache)
    assert worst_logprob_error(model, finish(engine, **SEARCH)) < 1e-3
    if torch.backends.cpu.get_cpu_capability().startswith("AVX") and engine.model.device.type == "cpu":
        assert engine.model.lm_head.weight.is_mkldnn == (cache is TreeCache)


@pytest.mark.parametrize(
    ("kind", "saved", "on_a_mac", "on_an_older_card"),
    [
        ("granitemoehybrid", "bfloat16", torch.bfloat16, torch.float32),
        ("gemma3", "bfloat16", torch.bfloat16, torch.float32),
        ("gpt2", None, torch.bfloat16, torch.float32),
        ("opt", "float16", torch.float16, torch.float16),
        ("llama", "bfloat16", torch.float16, torch.float16),
    ],
)
def test_float16_is_chosen_only_for_models_that_fit_in_it(kind, saved, on_a_mac, on_an_older_card, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    config = AutoConfig.for_model(kind, dtype=saved)
    chosen = [best_dtype(torch.device(device), config) for device in ("mps", "cuda", "cpu")]
    assert chosen == [on_a_mac, on_an_older_card, torch.float32]
