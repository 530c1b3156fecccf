"""The GPU path, on random-weight models, so that it needs no network."""

import warnings

import pytest
import torch
from torch.nn.attention import SDPBackend
from transformers import LlamaConfig

from semie.engine.runtime import best_device, best_dtype
from semie.engine.transformer import TransformerEngine
from tests.support import finish, shape, start, worst_logprob_error
from tests.tiny_models import tiny_model, tiny_tokenizer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

SEARCH = {"prompt": "w10 w11 w12 w13", "max_tokens": 12, "lookahead": 3, "budget": 3}


def on(device, architecture, dtype=torch.float32, **overrides):
    return TransformerEngine(tiny_model(architecture, **overrides).to(device, dtype), tiny_tokenizer())


def test_cuda_and_half_precision_are_chosen():
    assert best_device().type == "cuda"
    assert best_dtype(best_device(), LlamaConfig()) in (torch.bfloat16, torch.float16)


@pytest.mark.parametrize("architecture", ["llama-3.2", "lfm2", "granite-4"])
def test_in_float32_the_gpu_gives_the_cpus_run(architecture):
    engine = on("cuda", architecture)
    trace = finish(engine, **SEARCH)
    assert shape(trace) == shape(finish(on("cpu", architecture), **SEARCH))
    assert worst_logprob_error(engine.model, trace) < 1e-3


def test_half_precision_runs_on_fused_attention(monkeypatch):
    monkeypatch.setattr("semie.engine.runtime._ATTENTION_KERNELS", [SDPBackend.EFFICIENT_ATTENTION])
    engine = on("cuda", "llama-3.2", best_dtype(best_device(), LlamaConfig()), hidden_size=256, initializer_range=0.02)
    trace = finish(engine, **SEARCH)
    assert worst_logprob_error(engine.model, trace) < 0.1


def test_the_host_waits_at_most_once_for_each_token():
    run = start(on("cuda", "llama-3.2"), **SEARCH)
    next(run)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            next(run)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert 1 <= sum("synchroniz" in str(warning.message) for warning in caught) <= SEARCH["lookahead"]
