"""The engine for causal language models from transformers."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from semie.answers.thinking import opening_tag
from semie.chat import Chat
from semie.engine.base import Prefix, Query, Reply, Session
from semie.engine.cache_choice import Cache, cache_for
from semie.engine.row_cache import RowCache
from semie.engine.runtime import evaluating, with_smaller_batches
from semie.engine.sampling import read_replies
from semie.engine.template import chat_tokens, hidden_tokens
from semie.errors import SemieError
from semie.trace import Tokens

_MAX_ROWS = 512


class TransformerEngine:
    served = None

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, name: str | None = None) -> None:
        # A compiled model would be compiled anew for each shape of a search. The model inside has the same weights.
        self.model = model = getattr(model, "_orig_mod", model)
        self.tokenizer = tokenizer
        self.name: str = name or model.name_or_path or type(model).__name__
        if model.device.type == "meta":
            raise SemieError(f"The embeddings of {self.name} are offloaded. Put them on a device in its device_map.")
        self.dtype: str | None = str(model.dtype).removeprefix("torch.")
        config = model.config.get_text_config()
        self.context_length: int | None = getattr(config, "max_position_embeddings", None)
        declared = (getattr(source, "eos_token_id", None) for source in (model.generation_config, config, tokenizer))
        self.end_ids = frozenset(
            token for ids in declared if ids is not None for token in (ids if isinstance(ids, list | tuple) else [ids])
        )
        self._hidden = hidden_tokens(tokenizer)
        self._cache_type = cache_for(model, self.name)

    def encode(self, prompt: str | Chat) -> Tokens:
        return chat_tokens(self.tokenizer, Chat.of(prompt), self.name)

    def opening(self, prompt: Tokens) -> str:
        return opening_tag(self.decode(prompt[-16:]))

    def decode(self, tokens: Tokens) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return self.tokenizer.decode(shown, skip_special_tokens=not self._hidden, clean_up_tokenization_spaces=False)

    def open(self) -> Session:
        return _Session(self.model, self._cache_type)


class _Session:
    def __init__(self, model: PreTrainedModel, cache_type: type[Cache]) -> None:
        self._model = model
        self._cache_type = cache_type
        self._cache: Cache | None = None
        self._logits: dict[Prefix, Tensor] = {}  # of the last call's prefixes
        self._max_rows = _MAX_ROWS
        self._modules = list(model.modules())
        self._vocabulary = model.get_input_embeddings().weight.shape[0]

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        # Smaller passes leave the row cache as large as it was, so it soon leaves the remedy to the caller: fewer runs.
        shrink = 8 if self._cache_type is RowCache else 2
        with evaluating(self._modules):
            return with_smaller_batches(partial(self._ask, queries), self._max_rows, "the language model", shrink)

    @torch.inference_mode()
    def _ask(self, queries: Sequence[Query], max_rows: int) -> list[Reply]:
        asking = [query for query in queries if not query.waits]
        row_of: dict[Prefix, int] = {}
        rows = [row_of.setdefault((query.prompt, query.tokens), len(row_of)) for query in asking]
        if self._cache is None and any(max(prompt + tokens) >= self._vocabulary for prompt, tokens in row_of):
            raise SemieError("This run holds tokens that the model does not have. Was it made with another model?")
        # A pass that fails leaves its cache half written, so the cache is put back only afterwards.
        cache, self._cache = self._cache or self._cache_type(self._model), None
        last, self._logits = self._logits, {}
        # Copied, or each waiting row would keep its whole pass alive.
        held = {prefix: last[prefix].clone() for query in queries if (prefix := (query.prompt, query.tokens)) in last}
        del last
        new = [prefix for prefix in row_of if prefix not in held]
        computed = cache.logits(new, max_rows, list(held))
        by_prefix = held | dict(zip(new, computed, strict=True))
        logits = computed if len(new) == len(row_of) else torch.stack([by_prefix[prefix] for prefix in row_of])
        replies = iter(read_replies(logits, rows, asking))
        self._cache, self._logits, self._max_rows = cache, by_prefix, max_rows
        return [Reply(0.0, (), ()) if query.waits else next(replies) for query in queries]
