"""Reading and writing files, with messages that name the file."""

import gzip
import io
import os
import zlib
from pathlib import Path

from semie.errors import SemieError


def read_bytes(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can refuse a huge file without reading it."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise SemieError(f"Cannot read {path}: {error.strerror}.") from None


def gunzipped(data: bytes, name: str, limit: int) -> bytes:
    """Unpacks gzip to at most one byte more than `limit`. Other data, and data over the limit, stay as they are."""
    if not data.startswith(b"\x1f\x8b") or len(data) > limit:
        return data
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise SemieError(f"{name} is damaged: it cannot be decompressed.") from None


def write_whole(path: Path, data: bytes) -> None:
    """Writes all of `data` or leaves the old file as it was."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device cannot be replaced
            return
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(path.resolve())
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None


def append_durably(path: Path, data: bytes) -> None:
    """For a command that resumes from its own output: once this returns, `data` outlasts a power cut."""
    try:
        with path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}. The same command resumes.") from None


def check_writable(path: Path) -> None:
    """Fails before a long run rather than after it."""
    if path.is_dir():
        raise SemieError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise SemieError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SemieError(f"Cannot write {path}: permission denied.")
