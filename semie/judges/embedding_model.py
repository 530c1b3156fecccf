"""A sentence-transformers model that remembers recent texts."""

from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from semie.engine.hub import Progress, model_folder
from semie.engine.runtime import best_device, loading, with_smaller_batches
from semie.judges.similarity import Embedder
from semie.sharing import Divisible, tokens_in

_REMEMBERED_TEXTS = 5_000


def load_embedder(name: str, progress: Progress | None = None) -> Embedder:
    folder = model_folder(name, progress)
    with loading(name, "an embedding model"):
        model = SentenceTransformer(str(folder), device=str(best_device()), trust_remote_code=False)
    remembered: LRUCache[str, NDArray[np.float32]] = LRUCache(_REMEMBERED_TEXTS)

    @Divisible
    def vectors_of(texts: Sequence[str]) -> list[NDArray[np.float32]]:
        def encode(batch_size: int) -> NDArray[np.float32]:
            return model.encode(list(texts), batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False)

        return list(with_smaller_batches(encode, 64, "the embedding model"))

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        known = {text: remembered[text] for text in texts if text in remembered}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, vectors_of(new, list(map(tokens_in, new))), strict=True))
            remembered.update(known)
        return np.stack([known[text] for text in texts])

    return embed
