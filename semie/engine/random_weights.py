"""A model of real size with random weights, for checks and timings that need no download."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

from semie.engine.catalogue import CPU_MODEL, GPU_MODEL
from semie.engine.runtime import loading

_VOCABULARY = 49152
_FIELDS = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
SHAPES = {CPU_MODEL: (32, 960, 2560, 15, 5), GPU_MODEL: (24, 2048, 8192, 32, 32)}


@contextmanager
def random_model(name: str) -> Iterator[str]:
    """Yields a temporary model folder with the shape of `name` and random weights. Its tokens are w0, w1, and so on."""
    shape = dict(zip(_FIELDS, SHAPES[name], strict=True))
    config = LlamaConfig(vocab_size=_VOCABULARY, max_position_embeddings=8192, tie_word_embeddings=True, **shape)
    words = Tokenizer(models.WordLevel({f"w{token}": token for token in range(_VOCABULARY)}, unk_token="w0"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    with tempfile.TemporaryDirectory(prefix="semie-", ignore_cleanup_errors=True) as folder:
        with torch.random.fork_rng([]), loading(name, "a model with random weights"):
            torch.default_generator.manual_seed(0)
            AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
        PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(folder)
        yield folder
