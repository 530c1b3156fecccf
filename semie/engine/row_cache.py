"""A cache that keeps one row of the model's own cache for each prefix.

Unlike `TreeCache`, it also suits hybrid, recurrent and sliding-window models.
"""

import copy
import inspect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

from semie.engine.base import Extent, Prefix
from semie.engine.runtime import call_model
from semie.engine.sampling import on_device
from semie.errors import SemieError
from semie.sharing import in_one_slice

# The name of the cache argument differs by transformers version and model family.
_CACHE_NAMES = ("cache", "past_key_values", "cache_params")
# These multiply their input by the mask, so it must cover the new tokens alone.
_RECURRENT = {"falcon_mamba", "mamba", "mamba2"}


@dataclass(eq=False)
class _Rows:
    """Prefixes that go through the model together, padded on the left."""

    prefixes: Sequence[Prefix]
    mask: Tensor  # [rows, length]
    cache: Any = None


class RowCache:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._device = model.device
        # Adapters such as PEFT's take **kwargs and hand them to the model that they wrap.
        wrapped = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._accepts = inspect.signature(wrapped.forward).parameters
        self._cache_name = next((name for name in _CACHE_NAMES if name in self._accepts), "")
        if not self._cache_name:
            raise SemieError(f"{type(model).__name__} keeps no cache that a search could fork.")
        config = wrapped.config.get_text_config()
        self._is_recurrent = config.model_type in _RECURRENT
        # Past this length, LongRoPE (as in Phi) rotates every position by other angles, in every row of the pass.
        rope = getattr(config, "rope_parameters", None) or {}
        original = "original_max_position_embeddings"
        self._switch = (rope.get(original) or getattr(config, original)) if "long_factor" in rope else math.inf
        self._held: dict[Prefix, tuple[_Rows, int]] = {}

    @staticmethod
    def slots_for(extent: Extent) -> int:
        """Returns the most token slots that a search of this extent can take."""
        return 2 * extent.rows * extent.length  # a fork copies the rows

    def slots_after(self, prefixes: Sequence[Prefix]) -> int:
        """Returns the most token slots in use once these prefixes have been run."""
        return 2 * len(prefixes) * max(len(prompt) + len(tokens) for prompt, tokens in prefixes)

    def logits(self, prefixes: Sequence[Prefix], max_rows: int, waiting: Sequence[Prefix] = ()) -> Tensor:
        """Returns the next token's logits for each prefix, running at most `max_rows` in a pass.

        `waiting` are prefixes of the last call that stay in the cache, and are not run again.
        """
        children: dict[_Rows, list[Prefix]] = {}
        orphans: dict[bool, list[Prefix]] = {}
        for prompt, tokens in prefixes:
            length = len(prompt) + len(tokens)
            if tokens and length - 1 != self._switch and (parent := self._held.get((prompt, tokens[:-1]))):
                children.setdefault(parent[0], []).append((prompt, tokens))
            else:
                orphans.setdefault(length > self._switch, []).append((prompt, tokens))

        staying: dict[_Rows, dict[Prefix, int]] = {}
        for prefix in waiting:
            staying.setdefault(self._held[prefix][0], {})[prefix] = self._held[prefix][1]
        kept = [self._select(rows, row_of, in_place=rows not in children) for rows, row_of in staying.items()]

        passes = [
            self._extend(parents, chunk, in_place=last)
            for parents, group in children.items()
            for chunk, last in _chunks(group, max_rows)
        ]
        passes += [self._prefill(chunk) for group in orphans.values() for chunk, _ in _chunks(group, max_rows)]
        groups = [rows for rows, _ in passes] + kept
        self._held = {prefix: (rows, row) for rows in groups for row, prefix in enumerate(rows.prefixes)}
        if not passes:
            return torch.empty(0)
        place_of = {prefix: place for place, prefix in enumerate(self._held)}
        order = on_device([place_of[prefix] for prefix in prefixes], self._device)
        return torch.cat([logits for _, logits in passes])[order]

    def _prefill(self, prefixes: Sequence[Prefix]) -> tuple[_Rows, Tensor]:
        wholes = [prompt + tokens for prompt, tokens in prefixes]
        length = max(map(len, wholes))
        ids = on_device([(0,) * (length - len(whole)) + whole for whole in wholes], self._device)
        mask = on_device([[0] * (length - len(whole)) + [1] * len(whole) for whole in wholes], self._device)
        return self._forward(_Rows(prefixes, mask), ids)

    def _extend(self, parents: _Rows, prefixes: Sequence[Prefix], in_place: bool) -> tuple[_Rows, Tensor]:
        row_of = {(prompt, tokens): self._held[prompt, tokens[:-1]][1] for prompt, tokens in prefixes}
        rows = self._select(parents, row_of, in_place)
        ids = on_device([tokens[-1:] for _, tokens in rows.prefixes], self._device)
        rows.mask = torch.cat([rows.mask, torch.ones_like(ids)], dim=1)
        return self._forward(rows, ids)

    def _select(self, source: _Rows, row_of: dict[Prefix, int], in_place: bool) -> _Rows:
        """Returns a row for each prefix, forked from the row of `source` that `row_of` gives."""
        prefixes = sorted(row_of, key=row_of.__getitem__)
        rows = [row_of[prefix] for prefix in prefixes]
        cache, mask = source.cache if in_place else copy.deepcopy(source.cache), source.mask
        if rows != list(range(len(source.prefixes))):
            # `reorder_cache` is the only way to fork that is also right on hybrid caches.
            index = on_device(rows, self._device)
            cache.reorder_cache(index)
            mask = mask[index]
        return _Rows(prefixes, mask, cache)

    def _forward(self, rows: _Rows, ids: Tensor) -> tuple[_Rows, Tensor]:
        optional = {"position_ids": (rows.mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :], "logits_to_keep": 1}
        inputs = {
            "input_ids": ids,
            "attention_mask": rows.mask[:, -ids.shape[1] :] if self._is_recurrent else rows.mask,
            self._cache_name: rows.cache,
        } | {name: value for name, value in optional.items() if name in self._accepts}
        result = in_one_slice(partial(call_model, self._model, use_cache=True, **inputs))
        rows.cache = next(result[name] for name in _CACHE_NAMES if name in result)
        return rows, result.logits[:, -1]


def _chunks(prefixes: Sequence[Prefix], size: int) -> Iterator[tuple[Sequence[Prefix], bool]]:
    for start in range(0, len(prefixes), size):
        yield prefixes[start : start + size], start + size >= len(prefixes)
