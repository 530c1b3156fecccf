"""Estimates the memory that a visitor's runs and files take."""

import pickle
from collections.abc import Sequence

# Pickling is quick, takes any record, and counts a shared object once. A test compares this with the real figure.
_BYTES_FOR_A_PICKLED_BYTE = 12


def size_of(value: object) -> int:
    """Estimates the bytes of memory that a value takes."""
    return _BYTES_FOR_A_PICKLED_BYTE * len(pickle.dumps(value))


class GrowingSize:
    """Estimates the memory of a sequence that only grows, measuring each item once."""

    def __init__(self) -> None:
        self._measured = (0, 0)

    def size_of(self, items: Sequence[object]) -> int:
        count, size = self._measured
        if new := items[count:]:
            self._measured = count, size = count + len(new), size + size_of(new)
        return size
