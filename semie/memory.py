"""The memory budget that caches, runs and uploads share. It does not include the models' weights."""

import math
import os
from pathlib import Path

import psutil

from semie.errors import SemieError

VARIABLE = "SEMIE_MEMORY_GB"
BYTES_HELD_FOR_A_STORED_BYTE = 8  # memory that a loaded trace and its frames take, for each byte of its file
# Where a container sees its own limit, under cgroup v2 and v1.
LIMIT_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_budget(device_memory: float = math.inf) -> int:
    """Returns the budget in bytes: SEMIE_MEMORY_GB if set, or else half of the memory that there is.

    That is the least of the machine's RAM, a container's limit and `device_memory`.
    """
    if not (text := os.environ.get(VARIABLE, "").strip()):
        return int(min(psutil.virtual_memory().total, _container_limit(), device_memory) // 2)
    try:
        if (budget := int(float(text) * 1e9)) > 0:
            return budget
    except (ValueError, OverflowError):
        pass
    raise SemieError(f"{VARIABLE} must be a number of gigabytes above 0, such as 8 or 0.5, not {text!r:.40}.")


def _container_limit() -> float:
    """Returns the bytes that this container may use, or infinity. psutil reports the whole machine's memory."""
    limits = (file.read_text().strip() for file in LIMIT_FILES if os.access(file, os.R_OK))
    return min((int(limit) for limit in limits if limit.isdigit()), default=math.inf)


def in_words(size: float) -> str:
    """Formats a size in bytes as MB or GB."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
