"""The one memory budget, for caches, runs and uploads. The models' weights are outside it."""

import math
import os

import psutil

from semie.errors import SemieError

VARIABLE = "SEMIE_MEMORY_GB"
BYTES_HELD_FOR_A_STORED_BYTE = 8  # records as Python objects, with the page's frames, against the same in a file


def memory_budget(device_memory: float = math.inf) -> int:
    """In bytes. Half of the machine's memory or of an engine's, whichever is less, unless the variable is set."""
    if not (text := os.environ.get(VARIABLE, "").strip()):
        return int(min(psutil.virtual_memory().total, device_memory) // 2)
    try:
        if (budget := int(float(text) * 1e9)) > 0:
            return budget
    except (ValueError, OverflowError):
        pass
    raise SemieError(f"{VARIABLE} must be a number of gigabytes above 0, such as 8 or 0.5, not {text!r:.40}.")


def in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
