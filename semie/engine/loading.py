"""Loads a language model by name or from a folder."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from semie.engine.fused_llama import fold_scales, fuse_layers
from semie.engine.hub import DownloadListener, model_folder
from semie.engine.packing import pack_linear_layers
from semie.engine.runtime import best_device, best_dtype, loading
from semie.engine.transformer import TransformerEngine
from semie.errors import SemieError


def load_engine(
    name: str, progress: DownloadListener | None = None, trust_remote_code: bool = False, dtype: str | None = None
) -> TransformerEngine:
    """Loads a model onto the best device. Without `dtype`, it uses the one that suits the device."""
    folder = model_folder(name, progress, with_code=trust_remote_code)
    device = best_device()
    with loading(name, "a causal language model"):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=trust_remote_code)
        tokenizer = _tokenizer(name, folder, trust_remote_code)
        model, report = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=getattr(torch, dtype) if dtype else best_dtype(device, config),
            trust_remote_code=trust_remote_code,
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise SemieError(f"{name} is not a causal language model: it lacks {min(report['missing_keys'])}.")
        model = fold_scales(pack_linear_layers(fuse_layers(model.eval()).to(device)))
        return TransformerEngine(model, tokenizer, name)


def _tokenizer(name: str, folder: str | Path, trust_remote_code: bool) -> Any:
    """Loads the tokenizer, or raises if the folder has no tokenizer files.

    Without this check, transformers would advise installing converters, or build a tokenizer with no vocabulary.
    """
    if not any(
        any(Path(folder).glob(pattern)) for pattern in ("tokenizer*", "vocab*", "*.model", "*.tiktoken", "tekken*")
    ):
        raise SemieError(f"{name} has no tokenizer: there is no tokenizer.json, vocabulary or .model file in it.")
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
