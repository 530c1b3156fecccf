"""Reads files up to a size limit, with error messages that name the file. For writing, see semie/outputs.py."""

import gzip
import io
import zlib
from pathlib import Path

from semie.errors import SemieError

_PIECE = 2**20  # bytes


def read_bytes(path: Path, limit: int) -> bytes:
    """Reads at most `limit` + 1 bytes of a file, so that the caller can refuse a huge one without reading it all."""
    try:
        with path.open("rb") as file:
            return _read(file, limit + 1)
    except OSError as error:
        raise SemieError(f"Cannot read {path}: {error.strerror}.") from None


def gunzipped(data: bytes, name: str, limit: int) -> bytes:
    """Decompresses gzip data to at most `limit` + 1 bytes.

    Data that is not gzip, or is over the limit, is unchanged.
    """
    if not data.startswith(b"\x1f\x8b") or len(data) > limit:
        return data
    try:
        return _read(gzip.GzipFile(fileobj=io.BytesIO(data)), limit + 1)
    except (OSError, EOFError, zlib.error):
        raise SemieError(f"{name} is damaged: it cannot be decompressed.") from None


def _read(file: io.BufferedIOBase, most: int) -> bytes:
    """Reads up to `most` bytes in chunks, because a single read would allocate `most` bytes even for a small file."""
    data = io.BytesIO()
    while piece := file.read(min(_PIECE, most - data.tell())):
        data.write(piece)
    return data.getvalue()
