"""Loads an NLI model, scores pairs of texts with it in batches, and caches the scores."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from semie.engine.hub import DownloadListener, model_folder
from semie.engine.packing import pack_linear_layers
from semie.engine.runtime import best_device, loading, with_smaller_batches
from semie.errors import SemieError
from semie.judges.adapter import merge_adapter
from semie.judges.base import Texts
from semie.judges.batches import by_similar_lengths, in_fixed_shapes
from semie.judges.deberta import trim_deberta
from semie.sharing import CachedFunction
from semie.trace import Scores

_LABELS = ("entailment", "neutral", "contradiction")
_MAX_TOKENS = 512
_TOKENS_PER_BATCH = 4096
_REMEMBERED_PAIRS = 20_000


def load_nli(name: str, progress: DownloadListener | None = None, adapter: Path | None = None) -> "NliModel":
    """Loads an NLI model by name, with one of our adapters merged into it if `adapter` is given."""
    folder = model_folder(name, progress)
    with loading(name, "an NLI model"):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        # float32 everywhere: the model is small, and its close calls should not depend on the device.
        model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
        if adapter:
            merge_adapter(model, adapter, tokenizer.sep_token_id)
        trim_deberta(model.to(best_device()).eval())
        return NliModel(pack_linear_layers(model), tokenizer, name)


class NliModel:
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, name: str) -> None:
        column_of = {str(label).lower(): int(column) for column, label in model.config.id2label.items()}
        if not column_of.keys() >= set(_LABELS):
            raise SemieError(f"{name} is not an NLI model: its labels are not entailment, neutral and contradiction.")
        self.model = model
        self.tokenizer = tokenizer
        self._columns = [column_of[label] for label in _LABELS]
        self._max_tokens = min(tokenizer.model_max_length, _MAX_TOKENS)
        self._scores = CachedFunction(self._in_batches, _REMEMBERED_PAIRS)

    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        return self._scores(pairs)

    def fits(self, pair: Texts) -> bool:
        """Returns whether the pair is short enough for the model to read all of it."""
        # A token is at least one byte, so short pairs need no counting.
        short = len("".join(pair).encode()) < self._max_tokens - 8
        return short or len(self.tokenizer(*pair, verbose=False)["input_ids"]) <= self._max_tokens

    def forget(self) -> None:
        """Empties the cache of scores."""
        self._scores.known.clear()

    def _in_batches(self, pairs: Sequence[Texts]) -> list[Scores]:
        scores = with_smaller_batches(partial(self._score, list(dict.fromkeys(pairs))), _TOKENS_PER_BATCH, "the judge")
        return [scores[pair] for pair in pairs]

    @torch.inference_mode()
    def _score(self, pairs: Sequence[Texts], tokens_per_batch: int) -> dict[Texts, Scores]:
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        encoded = self.tokenizer(premises, hypotheses, truncation=True, max_length=self._max_tokens)
        lengths, scores = [len(ids) for ids in encoded["input_ids"]], {}
        if self.model.device.type == "cpu":
            batches = by_similar_lengths(lengths, tokens_per_batch)
        else:
            batches = in_fixed_shapes(lengths, tokens_per_batch, self._max_tokens)
        for batch in batches:
            rows = {key: [values[place] for place in batch.places] for key, values in encoded.items()}
            padded = self.tokenizer.pad(rows, "max_length", batch.length, return_tensors="pt", verbose=False)
            inputs = padded.to(self.model.device)
            probabilities = self.model(**inputs).logits.float().softmax(-1)[:, self._columns].tolist()
            for place, row in zip(batch.places, probabilities, strict=True):
                # Rounded, so that the batch a pair happened to be in does not show in a trace.
                scores[pairs[place]] = Scores(*(round(probability, 4) for probability in row))
        return scores
