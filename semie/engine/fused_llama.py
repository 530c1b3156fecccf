"""Runs Llama's layers in fewer operations.

In a pass of a few rows, most operations take longer to start than to do, so their number sets the time.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import silu
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutputWithPast

from semie.engine.packing import take_scale
from semie.engine.tree_cache import Segment, attend_in_pools, supports_tree_cache


def fuse_layers(model: PreTrainedModel) -> PreTrainedModel:
    """Replaces a plain Llama's layers in place, after which it runs only with the tree cache. Other models stay."""
    config = model.config
    if (
        config.model_type == "llama"
        and supports_tree_cache(model)
        and config.hidden_act == "silu"
        and not (config.attention_bias or config.mlp_bias or getattr(config, "quantization_config", None))
    ):
        model.model = _FusedStack(model.model, config).eval()
    return model


def fold_scales(model: PreTrainedModel) -> PreTrainedModel:
    """Moves the factor that follows each packed product into an operation that its fused layer does anyway."""
    for layer in model.modules():
        if isinstance(layer, _FusedLayer):
            # The factors are powers of two, so no digit changes.
            layer.first_norm.weight.data *= take_scale(layer.qkv)
            layer.second_norm.weight.data *= take_scale(layer.gate_up)
            layer.out_scale *= take_scale(layer.out)
            layer.down_scale *= take_scale(layer.down)
    return model


class _FusedStack(nn.Module):
    """The embeddings, the layers and the last norm. What all layers need is worked out once for each pass."""

    def __init__(self, stack: Any, config: Any) -> None:
        super().__init__()
        self.embed_tokens, self.rotary_emb, self.norm = stack.embed_tokens, stack.rotary_emb, stack.norm
        self.layers, self.value_heads = stack.layers, config.num_key_value_heads
        self.turning_heads = config.num_attention_heads + config.num_key_value_heads
        for place in range(len(self.layers)):  # one at a time, so that the weights are never held twice
            self.layers[place] = _FusedLayer(self.layers[place], config)

    def forward(
        self, input_ids: Tensor, position_ids: Tensor, tree_segments: Sequence[Segment], **unused: Any
    ) -> BaseModelOutputWithPast:
        hidden = self.embed_tokens(input_ids)
        cos, sin = self._rotation(hidden, position_ids)
        for layer in self.layers:
            hidden = layer(hidden, cos, sin, tree_segments)
        return BaseModelOutputWithPast(last_hidden_state=self.norm(hidden))

    def _rotation(self, hidden: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the rotary embedding's two factors, each [tokens, q + k + v heads, 2 halves, size / 2].

        The value heads get cos 1 and sin 0, so a layer can turn all its heads at once and leave those as they are.
        """
        cos, sin = (part.view(positions.shape[1], 1, 2, -1) for part in self.rotary_emb(hidden, positions))
        sin = torch.cat([-sin[:, :, :1], sin[:, :, 1:]], dim=2)
        turning, still = (-1, self.turning_heads, -1, -1), (-1, self.value_heads, -1, -1)
        return (
            torch.cat([cos.expand(turning), torch.ones_like(cos).expand(still)], dim=1),
            torch.cat([sin.expand(turning), torch.zeros_like(sin).expand(still)], dim=1),
        )


class _FusedLayer(nn.Module):
    def __init__(self, layer: Any, config: Any) -> None:
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp
        self.index, self.scaling, self.head_size = attention.layer_idx, attention.scaling, attention.head_dim
        self.head_counts = (config.num_attention_heads, 2 * config.num_key_value_heads)
        self.first_norm = _Norm(layer.input_layernorm.weight, config.rms_norm_eps)
        self.second_norm = _Norm(layer.post_attention_layernorm.weight, config.rms_norm_eps)
        self.qkv, self.out = _joined(attention.q_proj, attention.k_proj, attention.v_proj), attention.o_proj
        self.gate_up, self.down = _joined(mlp.gate_proj, mlp.up_proj), mlp.down_proj
        self.out_scale = self.down_scale = 1.0

    def forward(self, hidden: Tensor, cos: Tensor, sin: Tensor, segments: Sequence[Segment]) -> Tensor:
        # The parts' `forward` is called directly, since calling a module takes as long as one of these operations.
        tokens = hidden.shape[1]
        halves = self.qkv.forward(self.first_norm.forward(hidden)).view(cos.shape)
        heads = halves.flip(2).mul_(sin).addcmul_(halves, cos).view(1, tokens, -1, self.head_size).transpose(1, 2)
        query, keys_and_values = heads.split_with_sizes(self.head_counts, 1)
        attended = attend_in_pools(self.index, query, keys_and_values, self.scaling, segments)
        hidden = hidden.add(self.out.forward(attended.flatten(2)), alpha=self.out_scale)
        gate, up = self.gate_up.forward(self.second_norm.forward(hidden)).chunk(2, -1)
        return hidden.add_(self.down.forward(silu(gate).mul_(up)), alpha=self.down_scale)


class _Norm(nn.Module):
    """RMSNorm. On a CPU torch's own takes about ten operations, and this takes four."""

    def __init__(self, weight: Tensor, eps: float) -> None:
        super().__init__()
        self.eps, self.by_length = eps, weight.dtype == torch.float32  # in 16 bits, a length could overflow
        # x / √(mean(x²) + ε) = x·√n / hypot(‖x‖, √(nε))
        self.weight = nn.Parameter(weight.detach() * (math.sqrt(len(weight)) if self.by_length else 1), False)
        self.least_length = nn.Parameter(weight.new_tensor(math.sqrt(len(weight) * eps)), False)

    def forward(self, hidden: Tensor) -> Tensor:
        if not self.by_length:
            return torch.rms_norm(hidden, hidden.shape[-1:], self.weight, self.eps)
        return (hidden * self.weight).div_(torch.linalg.vector_norm(hidden, 2, -1, True).hypot_(self.least_length))


def _joined(*parts: nn.Linear) -> nn.Linear:
    """Returns one linear layer whose output is that of `parts`, side by side."""
    weight = torch.cat([part.weight.detach() for part in parts])
    joined = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
    joined.weight = nn.Parameter(weight, requires_grad=False)
    return joined
