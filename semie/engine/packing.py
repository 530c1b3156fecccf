"""Lays out a model's linear weights for an x86 CPU. The results stay the same, up to the order of their sums."""

import math
import platform
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import torch
from torch import Tensor, nn

Model = TypeVar("Model", bound=nn.Module)

# Other families read some layers' weights directly, which the packed layouts do not allow.
_PACKABLE = {"deberta-v2", "granite", "granitemoehybrid", "lfm2", "llama", "mistral", "qwen2", "qwen3", "smollm3"}
_TYPICAL_ROWS = 16
_MOST_AT_ONCE = 4  # layers being packed, each of which is held twice meanwhile
_BITS_THAT_FLOAT16_LACKS = 2**13 - 1  # of a float32's significand


class _PackedLinear(nn.Module):
    """A linear layer with its weights in oneDNN's layout, which it would otherwise rebuild for every product."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")


class _NarrowLinear(nn.Module):
    """A linear layer that computes in float32, and keeps weights that were published in 16 bits in 16.

    A pass of a few rows waits for its weights to come from memory, so half the bytes take half the time.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        # A power of two moves the weights to the top of float16's range. None loses a digit then, unless it is
        # below 2^-28 of the largest, and so too small to show in a float32 sum.
        largest = max(abs(bound.item()) for bound in linear.weight.aminmax())
        scale = 2.0 ** (15 - math.frexp(largest)[1])
        bias = None if linear.bias is None else linear.bias.detach() * scale
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach() * scale, bias)
        self.unscale: Tensor | None = torch.tensor(1 / scale)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
        return outputs if self.unscale is None else outputs.mul_(self.unscale)


def take_scale(linear: nn.Module) -> float:
    """Returns the factor that this layer applied to its outputs. From now on the caller must apply it."""
    if not isinstance(linear, _NarrowLinear) or linear.unscale is None:
        return 1.0
    factor, linear.unscale = linear.unscale.item(), None
    return factor


def pack_linear_layers(model: Model) -> Model:
    """Packs the weights in place, so use it only on a model that this package loaded itself."""
    if (
        getattr(model.config, "model_type", None) in _PACKABLE
        and "mamba" not in (name.rpartition(".")[2] for name, _ in model.named_modules())
        and platform.machine().lower() in ("x86_64", "amd64")
        and torch.backends.mkldnn.is_available()
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    ):
        # By name, so that each plain layer is freed as soon as it is replaced.
        names = [name for name, module in model.named_modules() if type(module) is nn.Linear]
        # Packing a layer uses one core, and takes as long as the rest of loading it.
        with ThreadPoolExecutor(min(torch.get_num_threads(), _MOST_AT_ONCE)) as pool:
            list(pool.map(partial(_pack, model), names))
    return model


def _pack(model: nn.Module, name: str) -> None:
    """Replaces the linear layer of this name, if its weights are on the CPU in a type that can be packed."""
    linear = model.get_submodule(name)
    dtypes = [torch.float32] + [torch.bfloat16] * torch.ops.mkldnn._is_mkldnn_bf16_supported()
    if isinstance(linear, nn.Linear) and linear.weight.is_cpu and linear.weight.dtype in dtypes:
        packed = _NarrowLinear(linear) if _is_narrow(linear.weight) else _PackedLinear(linear)
        model.set_submodule(name, packed.train(linear.training))


def _is_narrow(weight: Tensor) -> bool:
    """Whether float16 has room for every digit of these weights, and this torch can multiply by it."""
    return (
        weight.dtype == torch.float32
        and hasattr(torch.ops.quantized, "linear_prepack_fp16")
        and torch.backends.quantized.engine in ("x86", "fbgemm")
        and not (weight.detach().view(torch.int32) & _BITS_THAT_FLOAT16_LACKS).count_nonzero()
    )
