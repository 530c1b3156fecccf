"""The engine for causal language models from transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from semie.answers.thinking import opening_tag
from semie.chat import Chat
from semie.engine.base import Extent, Prefix, Query, Reply, Session
from semie.engine.cache_choice import Cache, cache_for
from semie.engine.row_cache import RowCache
from semie.engine.runtime import free_memory, with_smaller_batches
from semie.engine.sampling import read_replies
from semie.engine.template import chat_tokens, hidden_tokens
from semie.engine.tree_cache import NewToken, TreeCache, forward
from semie.errors import SemieError
from semie.sharing import BatchedFunction, sharing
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
        self.device_memory = free_memory(model.device)
        self._hidden = hidden_tokens(tokenizer)
        self._cache_type = cache_for(model, self.name)
        self._vocabulary = model.get_input_embeddings().weight.shape[0]
        self._token_bytes = _keys_and_values(config) * model.dtype.itemsize
        self._pass = BatchedFunction(partial(_pass, model))

    def encode(self, prompt: str | Chat) -> Tokens:
        return chat_tokens(self.tokenizer, Chat.of(prompt), self.name)

    def opening(self, prompt: Tokens) -> str:
        return opening_tag(self.decode(prompt[-16:]))

    def decode(self, tokens: Tokens) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return self.tokenizer.decode(shown, skip_special_tokens=not self._hidden, clean_up_tokenization_spaces=False)

    def tokenize(self, text: str) -> Tokens:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        session, scored = _Session(self), []
        stride = 64 if self._cache_type is TreeCache else 1  # the others would compute each prefix from its start
        for chunk in (asked[start : start + stride] for start in range(0, len(asked), stride)):
            replies = session.ask([Query(prompt, before, top=1) for before, _ in chunk])
            logprobs = (session._logits[prompt, before].float().log_softmax(-1)[token] for before, token in chunk)
            scored += [(logprob.item(), reply.entropy) for logprob, reply in zip(logprobs, replies, strict=True)]
        return scored

    def open(self) -> Session:
        return _Session(self)

    def memory_for(self, extent: Extent) -> int:
        return self._bytes(self._cache_type.slots_for(extent), extent.rows)

    def _bytes(self, slots: int, rows: int) -> int:
        return slots * self._token_bytes + rows * self._vocabulary * 4


@dataclass(eq=False)
class _Row:
    """A token to run, or the logits of one that has run, with the queries about what follows it."""

    queries: Sequence[Query]
    token: NewToken | None = None
    logits: Tensor | None = None


class _Session:
    def __init__(self, engine: TransformerEngine) -> None:
        self._engine = engine
        self._max_rows = _MAX_ROWS
        self.forget()

    def forget(self) -> None:
        self._cache: Cache = self._engine._cache_type(self._engine.model)
        self._logits: dict[Prefix, Tensor] = {}  # of the last call's prefixes
        self.size = 0

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        prefixes = list(dict.fromkeys((query.prompt, query.tokens) for query in queries))
        if not self._logits and any(max(prompt + tokens) >= self._engine._vocabulary for prompt, tokens in prefixes):
            raise SemieError("This run holds tokens that the model does not have. Was it made with another model?")
        # Smaller passes leave the row cache as large as it was, so it soon leaves the remedy to the caller: fewer runs.
        shrink = 8 if isinstance(self._cache, RowCache) else 2
        ask = partial(self._ask, queries, prefixes)
        return with_smaller_batches(ask, self._max_rows, "the language model", shrink)

    def _ask(self, queries: Sequence[Query], prefixes: Sequence[Prefix], max_rows: int) -> list[Reply]:
        sharing().make_way()
        sharing().claim(self, self._engine._bytes(self._cache.slots_after(prefixes), len(prefixes)))
        about: dict[Prefix, list[Query]] = {}
        for query in queries:
            if not query.waits:
                about.setdefault((query.prompt, query.tokens), []).append(query)
        self._logits = {prefix: self._logits[prefix] for prefix in prefixes if prefix in self._logits}
        replies: dict[int, Reply] = {}
        try:
            rows = self._rows(about, max_rows)
            for start in range(0, len(rows), max_rows):
                chunk = rows[start : start + max_rows]
                for row, own in zip(chunk, self._engine._pass(chunk), strict=True):
                    replies.update(zip(map(id, row.queries), own, strict=True))
                    if row.logits is not None:
                        self._logits[row.queries[0].prompt, row.queries[0].tokens] = row.logits
        except BaseException:
            self.forget()  # the cache is half written
            raise
        self._max_rows = max_rows
        return [Reply(0.0, (), ()) if query.waits else replies[id(query)] for query in queries]

    def _rows(self, about: dict[Prefix, list[Query]], max_rows: int) -> list[_Row]:
        """Returns the rows for a pass. Only the tree cache can share a pass, so other caches run their tokens here."""
        held = [_Row(about[prefix], logits=logits) for prefix, logits in self._logits.items() if prefix in about]
        new = [prefix for prefix in about if prefix not in self._logits]
        if isinstance(self._cache, TreeCache):
            tokens = self._cache.plan(new, list(self._logits))
            return held + [_Row(about[token.ends] if token.ends else (), token) for token in tokens]
        with torch.inference_mode():
            computed = _apart(self._cache.logits(new, max_rows, list(self._logits)))
        return held + [_Row(about[prefix], logits=logits) for prefix, logits in zip(new, computed, strict=True)]


@torch.inference_mode()
def _pass(model: PreTrainedModel, rows: Sequence[_Row]) -> list[list[Reply]]:
    """Runs one forward pass for rows of any sessions, and stores the logits in each row that has queries."""
    if tokens := [row.token for row in rows if row.token]:
        computed = _apart(forward(model, tokens))
        for row, logits in zip((row for row in rows if row.token and row.queries), computed, strict=True):
            row.logits = logits
    if not (asked := [row for row in rows if row.queries]):
        return [[] for _ in rows]
    places = [place for place, row in enumerate(asked) for _ in row.queries]
    stacked = torch.stack([row.logits for row in asked if row.logits is not None])
    replies = iter(read_replies(stacked, places, [query for row in asked for query in row.queries]))
    return [[next(replies) for _ in row.queries] for row in rows]


def _apart(logits: Tensor) -> list[Tensor]:
    """Returns a copy of each row, since a view would keep the logits of the whole pass in memory."""
    return [row.clone() for row in logits]


def _keys_and_values(config: object) -> int:
    """Returns how many numbers a token leaves in the cache, if every layer has attention."""
    layers, width, heads = (
        getattr(config, name, None) or 1 for name in ("num_hidden_layers", "hidden_size", "num_attention_heads")
    )
    head_size = getattr(config, "head_dim", None) or width // heads
    return 2 * layers * (getattr(config, "num_key_value_heads", None) or heads) * head_size
