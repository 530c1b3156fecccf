"""Same meaning as nearness of sentence embeddings."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from semie.engine.catalogue import EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL
from semie.judges.languages import by_language
from semie.judges.meaning import Comparison, Texts
from semie.trace import Verdict

_WINDOW = 1000  # characters, about the default model's 256 tokens

Embedder = Callable[[Sequence[str]], NDArray[np.float32]]  # unit vectors, [texts, size]


def by_similarity(load: Callable[[str], Embedder], model: str | None, threshold: float) -> Comparison:
    def compare(name: str, pairs: Sequence[Texts]) -> list[Verdict]:
        vectors = load(name)([text for pair in pairs for text in pair])
        cosines = [round(float(cosine), 4) for cosine in (vectors[0::2] * vectors[1::2]).sum(axis=1)]
        return [
            Verdict(cosine >= threshold, "similarity", similarity=cosine, cut=max(map(len, pair)) > _WINDOW)
            for pair, cosine in zip(pairs, cosines, strict=True)
        ]

    return lambda pairs: by_language(pairs, model or EMBEDDING_MODEL, model or MULTILINGUAL_EMBEDDING_MODEL, compare)
