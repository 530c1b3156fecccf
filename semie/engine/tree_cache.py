"""A KV cache shaped like the search tree, for models with plain attention in every layer.

Each token's keys and values are stored once, in its prompt's pool. A prefix is a list of slots in that pool, so a
fork copies nothing, and a slot is reused when no live prefix holds it. New tokens go through the model as one
sequence, and a mask lets each see only its own prefix.
"""

import itertools
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AttentionInterface, PreTrainedModel

from semie.engine.base import Extent, Prefix
from semie.engine.runtime import call_model
from semie.engine.sampling import on_device
from semie.trace import Tokens

Slots = NDArray[np.int64]

_ATTENTION = "semie_tree"
# A mask cannot fork convolution or recurrent state, and it fails silently there. So only tested families qualify.
_FAMILIES = {"granite", "granitemoehybrid", "lfm2", "llama", "mistral", "qwen2", "qwen3", "smollm3"}
_LENGTH_INDEPENDENT_ROPE = {"default", "linear", "llama3", "yarn"}
_ALIGNMENT = 16  # fused attention kernels want this of a mask's rows


def supports_tree_cache(model: PreTrainedModel) -> bool:
    config = model.config
    return (
        config.model_type in _FAMILIES
        and type(model).__module__.startswith("transformers.")
        and set(getattr(config, "layer_types", None) or ()) <= {"attention", "full_attention"}
        and not getattr(config, "sliding_window", None)
        and (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default") in _LENGTH_INDEPENDENT_ROPE
        and len({parameter.device for parameter in model.parameters()}) == 1
    )


@dataclass(frozen=True)
class NewToken:
    pool: "_Pool"
    token: int
    slots: Slots  # of its prefix, ending with its own
    ends: Prefix | None  # the prefix that was asked for, if this is its last token


class _Pool:
    """The keys and values of one prompt and of everything that grew from it."""

    def __init__(self, prompt: Tokens) -> None:
        self.prompt = prompt
        self.held: dict[Tokens, Slots] = {}
        self.capacity = 0
        self.layers: dict[int, Tensor] = {}  # each [1, key heads + value heads, capacity, head size]

    def capacity_for(self, prefixes: Sequence[Tokens]) -> int:
        ordered = sorted(prefixes)
        shared = sum(itertools.starmap(_common_length, itertools.pairwise(ordered)))
        return self._enough_for(len(self.prompt) + sum(map(len, ordered)) - shared)

    def _enough_for(self, slots: int) -> int:
        return self.capacity if _aligned(slots) <= self.capacity else _with_room(_aligned(slots))

    def plan(self, wanted: Sequence[Tokens], waiting: Sequence[Tokens]) -> list[NewToken]:
        """Returns the tokens to run for `wanted`, parents first, and keeps only those prefixes and `waiting`."""
        parents = {tokens: self.held.get(tokens[:-1]) if tokens else None for tokens in wanted}
        slots_of = {tokens: self.held[tokens] for tokens in waiting}
        free = _free_slots([slots for slots in (*parents.values(), *slots_of.values()) if slots is not None])
        new: list[NewToken] = []
        previous: Tokens = ()
        previous_slots: Slots = np.empty(0, dtype=np.int64)
        for tokens in sorted(wanted):
            whole, known = self.prompt + tokens, parents[tokens]
            if known is None:
                # Sorted neighbours share the most, so a resumed search computes each token of its tree once.
                known = previous_slots[: _common_length(previous, whole)]
            slots = np.concatenate([known, np.fromiter(free, np.int64, len(whole) - len(known))])
            new += [NewToken(self, whole[end], slots[: end + 1], None) for end in range(len(known), len(whole) - 1)]
            new.append(NewToken(self, whole[-1], slots, (self.prompt, tokens)))
            slots_of[tokens] = previous_slots = slots
            previous = whole
        self.held = slots_of
        self.capacity = self._enough_for(max((int(token.slots[-1]) + 1 for token in new), default=0))
        return new

    def store(self, layer: int, slots: Tensor, extent: int, keys_and_values: Tensor) -> Sequence[Tensor]:
        """Writes the new tokens' keys and values into `slots`. Returns the keys and the values of `extent` slots."""
        stored = self.layers.get(layer)
        if stored is None or stored.shape[2] < self.capacity:
            grown = keys_and_values.new_zeros(1, keys_and_values.shape[1], self.capacity, keys_and_values.shape[3])
            if stored is not None:
                grown[:, :, : stored.shape[2]] = stored
            stored = self.layers[layer] = grown
        return stored.index_copy_(2, slots, keys_and_values).narrow(2, 0, extent).chunk(2, 1)


@dataclass(frozen=True)
class Segment:
    """The neighbouring tokens of a forward pass that belong to one pool."""

    pool: _Pool
    span: slice
    slots: Tensor
    mask: Tensor  # [1, 1, query groups × tokens, extent]


class TreeCache:
    def __init__(self, model: PreTrainedModel) -> None:
        self._pools: dict[Tokens, _Pool] = {}

    @staticmethod
    def slots_for(extent: Extent) -> int:
        return _with_room(_aligned(extent.tokens))

    def slots_after(self, prefixes: Sequence[Prefix]) -> int:
        groups = _by_prompt(prefixes).items()
        return sum((self._pools.get(prompt) or _Pool(prompt)).capacity_for(own) for prompt, own in groups)

    def plan(self, prefixes: Sequence[Prefix], waiting: Sequence[Prefix] = ()) -> list[NewToken]:
        """Returns the tokens that `forward` must run, in order. The last call's prefixes in `waiting` stay cached."""
        wanted, kept = _by_prompt(prefixes), _by_prompt(waiting)
        self._pools = {prompt: self._pools.get(prompt) or _Pool(prompt) for prompt in wanted | kept}
        return [
            token
            for prompt, pool in self._pools.items()
            for token in pool.plan(wanted.get(prompt, []), kept.get(prompt, []))
        ]


def forward(model: PreTrainedModel, new: Sequence[NewToken]) -> Tensor:
    """Runs the tokens, which may be of several caches. Returns the logits after each one that ends a prefix."""
    outputs, device = [place for place, token in enumerate(new) if token.ends], model.device
    with _tree_attention(model):
        result = call_model(
            model,
            input_ids=on_device([[token.token for token in new]], device),
            position_ids=on_device([[len(token.slots) - 1 for token in new]], device),
            logits_to_keep=on_device(outputs or [0], device),
            use_cache=False,
            tree_segments=list(_segments(model, new)),
        )
    return result.logits[0, : len(outputs)]


def _segments(model: PreTrainedModel, new: Sequence[NewToken]) -> Iterator[Segment]:
    device, dtype, start = model.device, model.dtype, 0
    query_groups = model.config.num_attention_heads // model.config.num_key_value_heads
    for pool, group in itertools.groupby(new, key=lambda token: token.pool):
        paths = [token.slots for token in group]
        mask = np.full((len(paths), _aligned(max(int(path.max()) for path in paths) + 1)), -np.inf, np.float32)
        for row, path in enumerate(paths):
            mask[row, path] = 0
        yield Segment(
            pool,
            slice(start, start + len(paths)),
            on_device([path[-1] for path in paths], device),
            on_device(mask, device, dtype).repeat(query_groups, 1)[None, None],
        )
        start += len(paths)


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    scaling: float,
    tree_segments: Sequence[Segment],
    **unused: Any,
) -> tuple[Tensor, None]:
    """The attention function that transformers' own layers call."""
    return attend_in_pools(module.layer_idx, query, torch.cat([key, value], dim=1), scaling, tree_segments), None


def attend_in_pools(
    layer: int, query: Tensor, keys_and_values: Tensor, scaling: float, segments: Sequence[Segment]
) -> Tensor:
    """Stores the new tokens' keys and values, and lets each token attend to its own prefix.

    The inputs are [1, heads, tokens, head size], and the result is [1, tokens, heads, head size].
    """
    if len(segments) > 1:
        parts = [(query[:, :, each.span], keys_and_values[:, :, each.span], scaling, [each]) for each in segments]
        return torch.cat([attend_in_pools(layer, *part) for part in parts], dim=1)
    [segment] = segments
    keys, values = segment.pool.store(layer, segment.slots, segment.mask.shape[-1], keys_and_values)
    # Heads that share keys become extra query rows, so the keys are neither repeated nor read twice.
    folded = query.reshape(1, keys.shape[1], -1, query.shape[3])
    attended = torch.nn.functional.scaled_dot_product_attention(folded, keys, values, segment.mask, scale=scaling)
    return attended.reshape(query.shape).transpose(1, 2)


AttentionInterface.register(_ATTENTION, attend)


@contextmanager
def _tree_attention(model: PreTrainedModel) -> Iterator[None]:
    """Makes the model use `attend`, for one pass only, because the model may be the caller's."""
    own = model.config._attn_implementation
    model.config._attn_implementation = _ATTENTION
    try:
        yield
    finally:
        model.config._attn_implementation = own


def _by_prompt(prefixes: Sequence[Prefix]) -> dict[Tokens, list[Tokens]]:
    groups: dict[Tokens, list[Tokens]] = {}
    for prompt, tokens in prefixes:
        groups.setdefault(prompt, []).append(tokens)
    return groups


def _free_slots(in_use: Sequence[Slots]) -> Iterator[int]:
    uses = np.bincount(np.concatenate(in_use)) if in_use else np.empty(0)
    return itertools.chain(np.flatnonzero(uses == 0).tolist(), itertools.count(len(uses)))


def _common_length(first: Tokens, second: Tokens) -> int:
    differences = itertools.compress(itertools.count(), map(operator.ne, first, second))
    return next(differences, min(len(first), len(second)))


def _with_room(slots: int) -> int:
    """Returns a capacity with spare slots, since each growth copies the pool."""
    return _aligned(slots + slots // 4 + 64)


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT
