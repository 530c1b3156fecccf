"""Random numbers keyed on the seed, the prefix and the rollout's index, never drawn from a stream.

A run therefore does not depend on batching, on other runs, on the device or on where it was resumed.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from semie.engine.base import Query


def waiting_times(query: Query, count: int) -> NDArray[np.float32]:
    """Returns exponential variates, [draws, count]. argmax(p / waiting time) is an exact sample from p."""
    prefix = hashlib.shake_128(np.array((query.seed, *query.prompt, *query.tokens), dtype="<i8").tobytes())
    streams = []
    for draw in query.draws:
        keyed = prefix.copy()
        keyed.update(draw.to_bytes(8, "little"))
        streams.append(keyed.digest(4 * count))
    uniform = (np.frombuffer(b"".join(streams), dtype="<u4") + 0.5) / 2**32
    return (-np.log(uniform)).astype(np.float32).reshape(len(query.draws), count)
