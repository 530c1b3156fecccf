"""Cuts the judge's pairs into batches, in the way that suits the device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_SHORTEST = 64  # the shortest fixed length, in tokens; each further length is twice the one before
_SMALL_BATCH = 4  # a small batch has this many times fewer rows than a full one


@dataclass(frozen=True)
class PaddedBatch:
    places: Sequence[int]  # the indices of its pairs. The last may be repeated, to fill the batch.
    length: int  # in tokens, with the padding


def by_similar_lengths(lengths: Sequence[int], tokens_per_batch: int) -> Iterator[PaddedBatch]:
    """Yields batches of pairs of similar length, for a CPU.

    A CPU's time grows with every token, so a batch ends where its padding would cost more than another call.
    """
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[place] - lengths[other] for other in batch)
        if batch and (lengths[place] * (len(batch) + 1) > tokens_per_batch or padding > tokens_per_batch // 128):
            yield PaddedBatch(batch, lengths[batch[-1]])
            batch = []
        batch.append(place)
    yield PaddedBatch(batch, lengths[batch[-1]])


def in_fixed_shapes(lengths: Sequence[int], tokens_per_batch: int, max_length: int) -> Iterator[PaddedBatch]:
    """Yields a few large batches, each of one of four lengths and one of two sizes, for a GPU.

    On a GPU another call costs more than padding does, and Apple's keeps a compiled graph for each shape it has seen.
    """
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    while waiting:
        length = _SHORTEST
        while length < lengths[waiting[0]]:
            length *= 2
        full = max(1, tokens_per_batch // length)
        small = max(1, full // _SMALL_BATCH)
        batch, waiting = waiting[:full], waiting[full:]
        rows = small if len(batch) <= small else full
        yield PaddedBatch(batch + batch[-1:] * (rows - len(batch)), min(length, max_length))
