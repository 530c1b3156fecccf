"""The newest format version of traces and results folders. Every earlier one is still read."""

from collections.abc import Iterable, Mapping
from typing import Any

from semie.errors import SemieError
from semie.settings import SPECS

NEWEST = 2


def refuse_unknown_settings(settings: Any, file: str, known: Iterable[str] = SPECS) -> None:
    """Raises SemieError if a file has a setting that this release does not know.

    Ignoring the setting would show or resume a different run from the one that the file describes.
    """
    if isinstance(settings, Mapping) and (unknown := settings.keys() - known):
        raise SemieError(
            f"{file} has the setting {min(unknown)!r:.60}, which this release does not know. Update SEMIE Explorer."
        )
