"""Reads files up to a limit, with messages that name the file. semie/outputs.py writes them."""

import gzip
import io
import zlib
from pathlib import Path

from semie.errors import SemieError

_PIECE = 2**20  # bytes


def read_bytes(path: Path, limit: int) -> bytes:
    """Returns at most one byte more than `limit`, so that the caller can refuse a huge file without reading it."""
    try:
        with path.open("rb") as file:
            return _read(file, limit + 1)
    except OSError as error:
        raise SemieError(f"Cannot read {path}: {error.strerror}.") from None


def gunzipped(data: bytes, name: str, limit: int) -> bytes:
    """Unpacks gzip to at most one byte more than `limit`. Other data, and data over the limit, stay as they are."""
    if not data.startswith(b"\x1f\x8b") or len(data) > limit:
        return data
    try:
        return _read(gzip.GzipFile(fileobj=io.BytesIO(data)), limit + 1)
    except (OSError, EOFError, zlib.error):
        raise SemieError(f"{name} is damaged: it cannot be decompressed.") from None


def _read(file: io.BufferedIOBase, most: int) -> bytes:
    """Reads in pieces, since Python reserves all the memory that one read asks for, however small the file."""
    data = io.BytesIO()
    while piece := file.read(min(_PIECE, most - data.tell())):
        data.write(piece)
    return data.getvalue()
