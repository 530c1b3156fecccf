"""Chooses the fastest cache that gives a model's true probabilities.

A cache that does not suit the model raises no error and only gives wrong numbers, so untested models are checked.
"""

import math
import warnings
from weakref import WeakKeyDictionary

import torch
from transformers import PreTrainedModel

from semie.engine.base import Prefix
from semie.engine.plain_passes import PlainPasses
from semie.engine.row_cache import RowCache
from semie.engine.runtime import is_out_of_memory
from semie.engine.tree_cache import TreeCache, supports_tree_cache
from semie.errors import SemieError

Cache = TreeCache | RowCache | PlainPasses

# The tests compare these with plain passes. Any other model is compared when it is first used.
_TESTED = {"gemma3_text", "gpt2", "granite", "granitemoehybrid", "lfm2", "llama", "mistral", "qwen2", "qwen3"}
# What rounding alone may move a sampled token's log probability by, in nats. On SmolLM2-135M it is 0.00001 in float32
# and 0.09 in bfloat16, and a dropped mask moves it by 1.4. The check cannot see a fault that begins in longer texts.
FULL_PRECISION, HALF_PRECISION = 1e-3, 0.25

_checked: WeakKeyDictionary[PreTrainedModel, type[Cache]] = WeakKeyDictionary()


def cache_for(model: PreTrainedModel, name: str) -> type[Cache]:
    """Returns the cache class for a model. An untested model is checked once, and runs without a cache if it fails."""
    if supports_tree_cache(model):
        return TreeCache
    if model.config.model_type in _TESTED and type(model).__module__.startswith("transformers."):
        return RowCache
    if model not in _checked:
        with torch.inference_mode():
            fault = (
                "would get the extra prompt of its prompt-tuning adapter again at every token"
                if adds_a_prompt(model)
                else _fault_of_the_row_cache(model, name)
            )
        if fault:
            slower = "So every token takes a whole pass with no cache, which is right but slow."
            warnings.warn(f"With a cache, {name} {fault}. {slower}", stacklevel=2)
        _checked[model] = PlainPasses if fault else RowCache
    return _checked[model]


def adds_a_prompt(model: PreTrainedModel) -> bool:
    """Returns whether the model has an adapter that prepends a prompt, as PEFT's prompt and prefix tuning do.

    This is read from the config, because comparing probabilities would miss it while the adapter is switched off.
    """
    return bool(getattr(getattr(model, "active_peft_config", None), "is_prompt_learning", False))


def _fault_of_the_row_cache(model: PreTrainedModel, name: str) -> str | None:
    calls = _short_search(model.get_input_embeddings().weight.shape[0])
    try:
        truth = torch.cat([PlainPasses(model).logits(prefixes, 1) for prefixes, _ in calls]).float().log_softmax(-1)
    except Exception as error:  # a foreign model can fail in any way
        raise SemieError(f"{name} cannot be run as a causal language model: {_first_line(error)}") from error
    try:
        cache = RowCache(model)
        cached = torch.cat([cache.logits(prefixes, 8, waiting) for prefixes, waiting in calls]).float().log_softmax(-1)
        error_of_a_sample = (truth.exp() * (cached - truth).abs()).masked_fill(truth == -math.inf, 0).sum(-1)
    except Exception as error:
        if is_out_of_memory(error):
            raise SemieError(f"{name} leaves no memory to run it in. Choose a smaller model.") from None
        return f"fails ({_first_line(error)})"
    is_full = model.dtype.itemsize >= 4 and torch.get_float32_matmul_precision() == "highest"
    worst = error_of_a_sample.max().item()
    # NaN is the model's own fault, and sampling reports it.
    if worst <= (FULL_PRECISION if is_full else HALF_PRECISION) or truth.isnan().any():
        return None
    return f"gives log probabilities that are off by {worst:.2g} nats"


def _short_search(vocabulary: int) -> list[tuple[list[Prefix], list[Prefix]]]:
    """Returns the calls of a small test search, each as (prefixes, waiting prefixes).

    Together they pad a prompt, fork rows, drop a row, and leave one waiting.
    """
    ids = tuple((vocabulary // 8 + 13 * place) % vocabulary for place in range(18))
    long, short, (a, b, c) = ids[:11], ids[11:15], ids[15:]
    return [
        ([(long, ()), (short, ())], []),
        ([(short, (a,)), (long, (a,)), (short, (b,))], []),
        ([(short, (b, c))], [(long, (a,))]),
        ([(long, (a, b)), (short, (b, c, a))], []),
    ]


def _first_line(error: Exception) -> str:
    return f"{str(error).strip().partition(chr(10))[0] or type(error).__name__:.200}"
