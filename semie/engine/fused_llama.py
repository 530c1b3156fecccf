"""Llama's layer in fewer operations. In a pass of a few rows, most of them take longer to start than to do."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm, silu
from transformers import PreTrainedModel

from semie.engine.tree_cache import Segment, attend, supports_tree_cache


def fuse_layers(model: PreTrainedModel) -> PreTrainedModel:
    """In place, and afterwards it runs only with the tree cache. Any model but a plain Llama is left as it is."""
    config = model.config
    if (
        config.model_type == "llama"
        and supports_tree_cache(model)
        and config.hidden_act == "silu"
        and not (config.attention_bias or config.mlp_bias or getattr(config, "quantization_config", None))
    ):
        for place in range(len(layers := model.model.layers)):
            layers[place] = _FusedLayer(layers[place], config).eval()
    return model


class _FusedLayer(nn.Module):
    def __init__(self, layer: Any, config: Any) -> None:
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp
        self.layer_idx, self.scaling, self.head_size = attention.layer_idx, attention.scaling, attention.head_dim
        self.heads, self.kv_heads, self.eps = (
            config.num_attention_heads,
            config.num_key_value_heads,
            config.rms_norm_eps,
        )
        self.first_norm, self.second_norm = layer.input_layernorm.weight, layer.post_attention_layernorm.weight
        self.qkv, self.out = _joined(attention.q_proj, attention.k_proj, attention.v_proj), attention.o_proj
        self.gate_up, self.down = _joined(mlp.gate_proj, mlp.up_proj), mlp.down_proj

    def forward(
        self,
        hidden: Tensor,
        position_embeddings: tuple[Tensor, Tensor],
        tree_segments: Sequence[Segment],
        **unused: Any,
    ) -> Tensor:
        (cos, sin), width, turning = position_embeddings, hidden.shape[-1:], self.heads + self.kv_heads
        heads = self.qkv(rms_norm(hidden, width, self.first_norm, self.eps))
        heads = heads.view(1, hidden.shape[1], -1, self.head_size).transpose(1, 2)  # [1, q + k + v heads, tokens, size]
        both, value = heads[:, :turning], heads[:, turning:]
        low, high = both.chunk(2, -1)
        query, key = torch.addcmul(both * cos, torch.cat([-high, low], -1), sin).split([self.heads, self.kv_heads], 1)
        attended, _ = attend(self, query, key, value, None, scaling=self.scaling, tree_segments=tree_segments)
        hidden = self.out(attended.flatten(2)).add_(hidden)
        gate, up = self.gate_up(rms_norm(hidden, width, self.second_norm, self.eps)).chunk(2, -1)
        return self.down(silu(gate).mul_(up)).add_(hidden)


def _joined(*parts: nn.Linear) -> nn.Linear:
    weight = torch.cat([part.weight.detach() for part in parts])
    joined = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
    joined.weight = nn.Parameter(weight, requires_grad=False)
    return joined
