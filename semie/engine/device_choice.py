"""The device that the user named, if any. It imports no torch, so a command can check the name at once."""

import os
import re

from semie.errors import SemieError

DEVICE_VARIABLE = "SEMIE_DEVICE"


def name_device(name: str) -> None:
    """Makes every model that this process loads from now on go to this device."""
    os.environ[DEVICE_VARIABLE] = _checked(name, "--device")


def named_device() -> str | None:
    """Returns the device that --device or SEMIE_DEVICE names, or None."""
    name = os.environ.get(DEVICE_VARIABLE, "").strip()
    return _checked(name, DEVICE_VARIABLE) if name else None


def _checked(name: str, source: str) -> str:
    if not re.fullmatch(r"cpu|mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise SemieError(f"{source} must be cpu, cuda, a card such as cuda:1, or mps, not {name!r:.40}.")
    return name
