"""The memory budget that caches, runs and uploads share. It does not include the models' weights."""

import math
import os

import psutil

from semie.errors import SemieError

VARIABLE = "SEMIE_MEMORY_GB"
BYTES_HELD_FOR_A_STORED_BYTE = 8  # memory that a loaded trace and its frames take, for each byte of its file


def memory_budget(device_memory: float = math.inf) -> int:
    """Returns the budget in bytes: SEMIE_MEMORY_GB if set, or else half of the smaller of RAM and `device_memory`."""
    if not (text := os.environ.get(VARIABLE, "").strip()):
        return int(min(psutil.virtual_memory().total, device_memory) // 2)
    try:
        if (budget := int(float(text) * 1e9)) > 0:
            return budget
    except (ValueError, OverflowError):
        pass
    raise SemieError(f"{VARIABLE} must be a number of gigabytes above 0, such as 8 or 0.5, not {text!r:.40}.")


def in_words(size: float) -> str:
    """Formats a size in bytes as MB or GB."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
