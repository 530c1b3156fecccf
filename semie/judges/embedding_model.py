"""Loads a sentence-transformers model for the embedding judge and the debugger's map."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from semie.engine.hub import DownloadListener, model_folder
from semie.engine.runtime import best_device, loading, with_smaller_batches
from semie.judges.similarity import Embedder
from semie.sharing import CachedFunction

_REMEMBERED_TEXTS = 5_000


def load_embedder(name: str, progress: DownloadListener | None = None) -> Embedder:
    """Loads the model, and returns a function from texts to unit vectors that caches recent texts."""
    folder = model_folder(name, progress)
    with loading(name, "an embedding model"):
        model = SentenceTransformer(str(folder), device=str(best_device()), trust_remote_code=False)

    def vectors_of(texts: Sequence[str]) -> list[NDArray[np.float32]]:
        def encode(batch_size: int) -> NDArray[np.float32]:
            return model.encode(list(texts), batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False)

        return list(with_smaller_batches(encode, 64, "the embedding model"))

    cached = CachedFunction(vectors_of, _REMEMBERED_TEXTS)
    return lambda texts: np.stack(cached(texts))
