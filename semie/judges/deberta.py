"""Speeds up a DeBERTa classifier by skipping work that does not change its result.

In the transformers library, every layer projects all 512 relative positions on every call, which for one sentence is
more work than the sentence. The last layer also computes every token, though the classifier reads only the first.
"""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor


@torch.no_grad()
def trim_deberta(model: Any) -> None:
    """Changes a DeBERTa model in place so that it skips that work. Any other kind of model is left as it is."""
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if not config.relative_attention or set(config.pos_att_type or ()) != {"c2p", "p2c"}:
        return
    encoder = model.deberta.encoder
    positions = encoder.get_rel_embedding()[None]
    for layer in encoder.layer:
        attention = layer.attention.self
        keys, queries = (
            attention.transpose_for_scores(project(positions), attention.num_attention_heads)
            for project in (attention.key_proj, attention.query_proj)
        )
        attention.disentangled_attention_bias = partial(_position_bias, keys, queries)
    encoder.layer[-1].attention.output.register_forward_pre_hook(lambda _, inputs: tuple(x[:, :1] for x in inputs))


def _position_bias(
    position_keys: Tensor,  # [heads, 2 × span, head size]
    position_queries: Tensor,
    queries: Tensor,  # [batch × heads, length, head size]
    keys: Tensor,
    distances: Tensor,  # [1, length, length], already bucketed
    unused_embeddings: Tensor,
    scale_factor: int,
) -> Tensor:
    """Returns DeBERTa's attention bias for relative positions, from positions that were projected beforehand."""
    heads, span = position_keys.shape[0], position_keys.shape[1] // 2
    rows, length, size = queries.shape
    reach = min(span, length + 1)

    def towards(content: Tensor, positions: Tensor, offsets: Tensor) -> Tensor:
        scores = content.view(-1, heads, length, size) @ positions[:, span - reach : span + reach].transpose(1, 2)
        index = (offsets + reach).clamp(0, 2 * reach - 1).expand(rows, length, length)
        return scores.view(rows, length, -1).gather(-1, index)

    bias = towards(queries, position_keys, distances) + towards(keys, position_queries, -distances).transpose(1, 2)
    return bias / math.sqrt(size * scale_factor)
