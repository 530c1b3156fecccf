"""The `embedding` judge, which merges texts whose sentence embeddings are close."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from semie.engine.catalogue import EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL
from semie.judges.base import Compared, Comparison
from semie.judges.languages import is_another_language
from semie.judges.reader import by_model
from semie.trace import Verdict

_WINDOW = 1000  # characters, about the default model's 256 tokens

Embedder = Callable[[Sequence[str]], NDArray[np.float32]]  # unit vectors, [texts, size]


def by_similarity(load: Callable[[str], Embedder], model: str | None, threshold: float) -> Comparison:
    """Returns a comparison that merges a pair if its cosine is at least `threshold`.

    If `model` is None, each pair goes to the English or the multilingual default model, by its language.
    """

    def model_for(pair: Compared) -> str:
        is_foreign = is_another_language(pair.texts, pair.question)
        return model or (MULTILINGUAL_EMBEDDING_MODEL if is_foreign else EMBEDDING_MODEL)

    def compare(name: str, pairs: Sequence[Compared]) -> list[Verdict]:
        vectors = load(name)([text for pair in pairs for text in pair.texts])
        cosines = [round(float(cosine), 4) for cosine in (vectors[0::2] * vectors[1::2]).sum(axis=1)]
        return [
            Verdict(cosine >= threshold, "similarity", similarity=cosine, cut=max(map(len, pair.texts)) > _WINDOW)
            for pair, cosine in zip(pairs, cosines, strict=True)
        ]

    return lambda pairs: by_model(pairs, model_for, compare)
