"""No cache at all: each prefix goes through the model whole. Slow, and right for any model."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

from semie.engine.base import Extent, Prefix
from semie.engine.runtime import call_model
from semie.engine.sampling import on_device
from semie.sharing import in_one_slice


class PlainPasses:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model

    @staticmethod
    def slots_for(extent: Extent) -> int:
        return 0

    def slots_after(self, prefixes: Sequence[Prefix]) -> int:
        return 0

    def logits(self, prefixes: Sequence[Prefix], max_rows: int, waiting: Sequence[Prefix] = ()) -> Tensor:
        """Returns the next token's logits for each prefix.

        They run one at a time, because a model that needs this fallback may also get padding and batching wrong.
        """
        rows = [self._last_logits(prompt + tokens) for prompt, tokens in prefixes]
        return torch.stack(rows) if rows else torch.empty(0)

    def _last_logits(self, tokens: Sequence[int]) -> Tensor:
        ids = on_device([tokens], self._model.device)
        mask = torch.ones_like(ids)
        logits = in_one_slice(
            lambda: call_model(self._model, input_ids=ids, attention_mask=mask, use_cache=False)
        ).logits
        return logits[0, -1].clone()  # a view would keep the whole pass's logits in memory
