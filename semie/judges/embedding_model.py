"""A sentence-transformers model that remembers recent texts."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from semie.engine.hub import Progress, model_folder
from semie.engine.runtime import best_device, loading, with_smaller_batches
from semie.judges.similarity import Embedder

_REMEMBERED_TEXTS = 5_000


def load_embedder(name: str, progress: Progress | None = None) -> Embedder:
    folder = model_folder(name, progress)
    with loading(name, "an embedding model"):
        model = SentenceTransformer(str(folder), device=str(best_device()), trust_remote_code=False)
    remembered: OrderedDict[str, NDArray[np.float32]] = OrderedDict()

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        new = [text for text in dict.fromkeys(texts) if text not in remembered]

        def encode(batch_size: int) -> NDArray[np.float32]:
            return model.encode(new, batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False)

        if new:
            remembered.update(zip(new, with_smaller_batches(encode, 64, "the embedding model"), strict=True))
        vectors = np.stack([remembered[text] for text in texts])
        while len(remembered) > _REMEMBERED_TEXTS:
            remembered.popitem(last=False)
        return vectors

    return embed
