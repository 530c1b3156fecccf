"""Loads a language model by name or from a folder."""

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from semie.engine.hub import Progress, model_folder
from semie.engine.runtime import best_device, best_dtype, loading, pack_linear_layers
from semie.engine.transformer import TransformerEngine
from semie.errors import SemieError


def load_engine(
    name: str, progress: Progress | None = None, trust_remote_code: bool = False, dtype: str | None = None
) -> TransformerEngine:
    """Without `dtype`, in the one that suits the device."""
    folder = model_folder(name, progress, with_code=trust_remote_code)
    device = best_device()
    with loading(name, "a causal language model"):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=trust_remote_code)
        model, report = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=getattr(torch, dtype) if dtype else best_dtype(device, config),
            trust_remote_code=trust_remote_code,
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise SemieError(f"{name} is not a causal language model: it lacks {min(report['missing_keys'])}.")
        return TransformerEngine(pack_linear_layers(model.to(device).eval()), tokenizer, name)
