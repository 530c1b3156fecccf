"""Random-weight models of real architectures, with a tokenizer to match."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from semie.engine.transformer import TransformerEngine

VOCABULARY = 300  # more than one block of the sampler, and not a whole number of them
_COMMON = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,  # large, so that a wrong cache shows in the logits
    "max_position_embeddings": 256,
    "pad_token_id": 0,
    "bos_token_id": None,
    "eos_token_id": 1,
}
_LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500000.0,
    "factor": 32.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 16,
}
_MAMBA = {
    "mamba_n_heads": 4,
    "mamba_d_state": 8,
    "mamba_chunk_size": 8,
    "num_local_experts": 0,
    "shared_intermediate_size": 48,
}
ARCHITECTURES = {
    "llama-3.2": ("llama", {"rope_parameters": _LLAMA3_ROPE, "eos_token_id": [1, 2, 3]}),
    "lfm2": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "granite-4": ("granitemoehybrid", _MAMBA | {"layer_types": ["attention"] * 2, "position_embedding_type": "rope"}),
    "granite-4-hybrid": ("granitemoehybrid", _MAMBA | {"layer_types": ["mamba", "attention"]}),
    "gemma-3": (
        "gemma3_text",
        {"sliding_window": 4, "head_dim": 8, "layer_types": ["sliding_attention", "full_attention"]},
    ),
    "mistral-windowed": ("mistral", {"sliding_window": 4}),
    "mistral": ("mistral", {"sliding_window": None}),
    "granite": ("granite", {"attention_multiplier": 0.2, "logits_scaling": 2.0}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 16}),
    "smollm3": ("smollm3", {"no_rope_layer_interval": 2}),
    "gpt2": ("gpt2", {}),
}


def tiny_tokenizer():
    words = ["<pad>", "<end>", *(f"w{token}" for token in range(2, VOCABULARY))]
    tokenizer = Tokenizer(models.WordLevel({word: token for token, word in enumerate(words)}, unk_token="w4"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<end>", padding_side="left"
    )


def tiny_model(architecture="llama-3.2", **overrides):
    kind, own = ARCHITECTURES[architecture]
    return model_of(kind, **own | overrides)


def model_of(kind, **config):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **_COMMON | config)).eval()


def tiny_engine(architecture="llama-3.2", **overrides):
    return TransformerEngine(tiny_model(architecture, **overrides), tiny_tokenizer())
