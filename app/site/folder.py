"""Writes a site into a folder that may hold other files, and an earlier site."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from semie.errors import SemieError
from semie.files import write_whole

WRITTEN = ".semie-site"  # lists the last build's files as sha256sum does


def check_site(folder: Path, files: Mapping[str, bytes | None]) -> dict[str, str]:
    """The digests of an earlier build's files that are still as written. None stands for contents not built yet."""
    try:
        ours = _still_as_written(folder)
        taken = [_in_the_way(folder, name, data) for name, data in files.items() if name not in ours]
    except OSError as error:
        raise SemieError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    for path in filter(None, taken):
        raise SemieError(
            f"{path} is in the way: semie site did not write it, or it has been changed since. "
            "Nothing was written. Move it, or choose another folder."
        )
    return ours


def write_site(folder: Path, files: dict[str, bytes]) -> None:
    """Replaces or removes only what an earlier build wrote, and only if it is still as it was written."""
    ours = check_site(folder, files)
    try:
        new = {(_digest(data), name) for name, data in files.items()}
        folder.mkdir(parents=True, exist_ok=True)
        _note(folder, new | {(digest, name) for name, digest in ours.items()})  # so that a broken-off build can go on
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, data)
        for name in ours.keys() - files.keys():
            (folder / name).unlink()
        _note(folder, new)
    except OSError as error:
        raise SemieError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None


def _still_as_written(folder: Path) -> dict[str, str]:
    record = folder / WRITTEN
    lines = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.is_file() else []
    return {
        name: digest
        for digest, _, name in (line.partition("  ") for line in lines)
        if (file := folder / name).is_file()
        and file.resolve().is_relative_to(folder.resolve())
        and _digest(file.read_bytes()) == digest
    }


def _in_the_way(folder: Path, name: str, data: bytes | None) -> Path | None:
    file = folder / name
    if os.path.lexists(file):
        return None if file.is_file() and file.read_bytes() == data else file
    return next((parent for parent in file.parents if os.path.lexists(parent) and not parent.is_dir()), None)


def _note(folder: Path, written: set[tuple[str, str]]) -> None:
    lines = (f"{digest}  {name}\n" for digest, name in sorted(written, key=lambda entry: entry[::-1]))
    write_whole(folder / WRITTEN, "".join(lines).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
