"""The engine for causal language models from transformers."""

from collections.abc import Sequence

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from semie.engine.base import Query, Reply
from semie.engine.row_cache import RowCache
from semie.engine.runtime import with_smaller_batches
from semie.engine.sampling import read_replies
from semie.engine.tree_cache import TreeCache, supports_tree_cache
from semie.errors import SemieError
from semie.trace import Tokens

_MAX_ROWS = 512


class TransformerEngine:
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, name: str | None = None) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.name: str = name or model.name_or_path or type(model).__name__
        config = model.config.get_text_config()
        self.context_length: int | None = getattr(config, "max_position_embeddings", None)
        declared = (getattr(source, "eos_token_id", None) for source in (model.generation_config, config, tokenizer))
        self.end_ids = frozenset(
            token for ids in declared if ids is not None for token in (ids if isinstance(ids, list | tuple) else [ids])
        )
        self._cache_type = TreeCache if supports_tree_cache(model) else RowCache

    def encode(self, prompt: str) -> Tokens:
        if not self.tokenizer.chat_template:
            return tuple(self.tokenizer.encode(prompt, verbose=False))
        messages = [{"role": "user", "content": prompt}]
        chat = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        # The template writes its own start token.
        return tuple(self.tokenizer.encode(chat, add_special_tokens=False, verbose=False))

    def decode(self, tokens: Tokens) -> str:
        return self.tokenizer.decode(list(tokens), skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def open(self) -> "_Session":
        return _Session(self.model, self._cache_type)


class _Session:
    def __init__(self, model: PreTrainedModel, cache_type: type[TreeCache] | type[RowCache]) -> None:
        self._model = model
        self._cache_type = cache_type
        self._cache: TreeCache | RowCache | None = None
        self._max_rows = _MAX_ROWS
        self._vocabulary = model.get_input_embeddings().weight.shape[0]

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        training = self._model.training
        try:
            if training:
                self._model.eval()  # dropout would make a run unrepeatable
            return with_smaller_batches(lambda rows: self._ask(queries, rows), self._max_rows, "the language model")
        finally:
            if training:
                self._model.train()

    @torch.inference_mode()
    def _ask(self, queries: Sequence[Query], max_rows: int) -> list[Reply]:
        row_of: dict[tuple[Tokens, Tokens], int] = {}
        rows = [row_of.setdefault((query.prompt, query.tokens), len(row_of)) for query in queries]
        if self._cache is None and any(max(prompt + tokens) >= self._vocabulary for prompt, tokens in row_of):
            raise SemieError("This run holds tokens that the model does not have. Was it made with another model?")
        # A pass that fails leaves its cache half written, so the cache is put back only afterwards.
        cache, self._cache = self._cache or self._cache_type(self._model), None
        replies = read_replies(cache.logits(list(row_of), max_rows), rows, queries)
        self._cache, self._max_rows = cache, max_rows
        return replies
