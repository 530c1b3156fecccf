"""Applies our trained adapter to an NLI model. An adapter is a small safetensors file, so loading runs no code."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn


class MarkingEmbedding(nn.Module):
    """Word embeddings that add a trained vector to each token which the other text of the pair lacks.

    A small model easily overlooks that one digit or name differs. With such tokens marked, it only has to learn when
    the difference matters.
    """

    def __init__(self, words: nn.Module, mark: Tensor, separator: int) -> None:
        super().__init__()
        self.words, self.mark, self._separator = words, nn.Parameter(mark), separator

    def forward(self, ids: Tensor) -> Tensor:
        is_separator = (ids == self._separator).long()  # [pairs, length]
        side = is_separator.cumsum(1) - is_separator  # 0 in the first text, 1 in the second, 2 in the padding
        are_opposite = side[:, :, None] + side[:, None, :] == 1
        is_shared = ((ids[:, :, None] == ids[:, None, :]) & are_opposite).any(2)
        return self.words(ids) + ~is_shared[..., None] * self.mark


@torch.no_grad()
def merge_adapter(model: Any, adapter: Path, separator: int) -> None:
    """Adds each pair of low-rank factors to its layer, and replaces the classifier. The model changes in place."""
    tensors = {name: tensor.float() for name, tensor in load_file(adapter).items()}
    for layer in (name.removesuffix(".up") for name in tensors if name.endswith(".up")):
        model.get_submodule(layer).weight += tensors[f"{layer}.up"] @ tensors[f"{layer}.down"]
    model.classifier.weight.copy_(tensors["classifier.weight"])
    model.classifier.bias.copy_(tensors["classifier.bias"])
    model.set_input_embeddings(MarkingEmbedding(model.get_input_embeddings(), tensors["mark"], separator))
