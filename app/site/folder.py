"""Writes a site into a folder that may hold other files, and an earlier site."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from semie.errors import SemieError
from semie.outputs import claimed, earlier_work, remove_partial_files, write_whole

WRITTEN = ".semie-site"  # lists the last build's files as sha256sum does


def check_site(
    folder: Path, files: Mapping[str, bytes | None], sources: str = "", overwrite: bool = False
) -> dict[str, str]:
    """Checks that a site may be written to `folder`, and returns the digests of an earlier build's unchanged files.

    In `files`, None stands for contents that are not built yet. `sources` names what the site shows beside the shipped
    material.
    """

    def examine() -> None:
        if ours and _sources_line(folder) not in (None, _line_for(sources)):
            raise SemieError(f"{folder} holds a site with other --recordings or --results.")
        for path in filter(None, (_in_the_way(folder, name, data) for name, data in files.items() if name not in ours)):
            raise SemieError(f"{path} is in the way: semie site did not write it, or it has been changed since.")

    try:
        ours = _still_as_written(folder)
        earlier_work(examine, overwrite)
    except OSError as error:
        raise SemieError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return ours


def write_site(folder: Path, files: dict[str, bytes], sources: str = "", overwrite: bool = False) -> None:
    """Writes the site's files, and removes those that only an earlier build had.

    Without `overwrite`, it replaces a file only if an earlier build wrote it and it has not been changed since.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with claimed(folder / WRITTEN):
            ours = check_site(folder, files, sources, overwrite)
            new = {(_digest(data), name) for name, data in files.items()}
            # Both builds' files are listed first, so that an interrupted build can be run again.
            _write_file_list(folder, new | {(digest, name) for name, digest in ours.items()}, sources)
            for inner in {(folder / name).parent for name in files}:
                inner.mkdir(parents=True, exist_ok=True)
                remove_partial_files(inner, {Path(name).name for name in files})
            for name, data in files.items():
                write_whole(folder / name, data)
            for name in ours.keys() - files.keys():
                (folder / name).unlink()
            _write_file_list(folder, new, sources)
    except OSError as error:
        raise SemieError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None


def _listed(folder: Path) -> list[str]:
    record = folder / WRITTEN
    return record.read_text(encoding="utf-8", errors="replace").splitlines() if record.is_file() else []


def _sources_line(folder: Path) -> str | None:
    return next((line for line in _listed(folder) if line.startswith("#")), None)


def _line_for(sources: str) -> str:
    """Returns the line of the file list that identifies the sources. It is a digest, because the list is published."""
    return f"# sources {_digest(os.fsencode(sources))}"


def _still_as_written(folder: Path) -> dict[str, str]:
    return {
        name: digest
        for digest, _, name in (line.partition("  ") for line in _listed(folder))
        if (file := folder / name).is_file()
        and file.resolve().is_relative_to(folder.resolve())
        and _digest(file.read_bytes()) == digest
    }


def _in_the_way(folder: Path, name: str, data: bytes | None) -> Path | None:
    file = folder / name
    if os.path.lexists(file):
        return None if file.is_file() and file.read_bytes() == data else file
    return next((parent for parent in file.parents if os.path.lexists(parent) and not parent.is_dir()), None)


def _write_file_list(folder: Path, written: set[tuple[str, str]], sources: str) -> None:
    lines = (f"{digest}  {name}\n" for digest, name in sorted(written, key=lambda entry: entry[::-1]))
    write_whole(folder / WRITTEN, "".join([_line_for(sources), "\n", *lines]).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
