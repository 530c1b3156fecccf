"""Reading and writing files, with messages that name the file."""

import gzip
import io
import os
import re
import shutil
import zlib
from pathlib import Path

from semie.errors import SemieError

# How each kind of output begins. A journal is not among them, since it checks every line as it resumes.
_BEGINNINGS = {
    "a trace": rb'\{\s*"format":\s*"semie-trace"',
    "a judge's file": rb'\{\s*"format":\s*"semie-judge"',
    "an exported run": rb"<!doctype html>.*<title>SEMIE: ",
    "a table of semie cluster": rb'\xef\xbb\xbf"group","question","answer","cut",',
    "a table of semie report": rb'\xef\xbb\xbf"model","dataset","decoder","budget","variant","n",',
    "a benchmark's plan": rb'\{\s*"format":\s*"semie-bench"',
    "a benchmark's request": rb'\{"dataset": .*, "skip": \d+, "limit": \w+(, "columns": .*)?\}\s*\Z',
}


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
            if path.exists():
                shutil.copymode(path, partial)  # a private file stays private
            partial.replace(path.resolve())
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None


def check_output(path: Path, kind: str | None, *inputs: str | Path) -> None:
    """The rule for all outputs, checked before the work: one replaces only its own kind, and never an input."""
    for source in (Path(name).expanduser() for name in inputs):
        if path.exists() and source.is_file() and path.samefile(source):
            raise SemieError(f"Writing {path} would overwrite an input. Choose another name.")
    if path.is_dir():
        raise SemieError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise SemieError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SemieError(f"Cannot write {path}: permission denied.")
    if kind and path.is_file() and not re.match(_BEGINNINGS[kind] + rb"|\Z", _beginning(path), re.DOTALL):
        raise SemieError(f"{path} is not {kind}, so it is not replaced. Move it, or choose another name.")


def _beginning(path: Path) -> bytes:
    start = read_bytes(path, 4096)
    try:
        return zlib.decompressobj(wbits=31).decompress(start, 4096) or start
    except zlib.error:  # it is not gzipped
        return start
