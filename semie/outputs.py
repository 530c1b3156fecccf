"""Writes the files that commands make, and loses none.

The rule: an output replaces only what the same command would make again, or continues it. Anything else is refused
before the work, unless the user gives --overwrite. An input is never replaced.

One command at a time holds an output's lock, and a file is swapped in whole.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from semie.errors import SemieError
from semie.files import read_bytes

Work = TypeVar("Work")


def earlier_work(examine: Callable[[], Work], overwrite: bool) -> Work | None:
    """Applies the rule. Returns what `examine` found, or None if that is other work which the user lets go.

    `examine` reads what is there, and raises a SemieError that says why if it is not this command's own.
    """
    try:
        return examine()
    except SemieError as error:
        if overwrite:
            return None
        raise SemieError(f"{str(error).rstrip('.')}. Choose another name, or give --overwrite to replace it.") from None


def differences(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Returns both values of each setting that differs."""
    return {
        name: (earlier.get(name), now.get(name)) for name in {**earlier, **now} if earlier.get(name) != now.get(name)
    }


def check_same_settings(path: Path, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := [f"{name} {old!s:.80} (now {new!s:.80})" for name, (old, new) in differences(earlier, now).items()]:
        raise SemieError(f"{path} was made with other settings: {', '.join(changed)}.")


class Output:
    """A file that this command alone may write. Get one from `claimed`."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path, self.overwrite = path, overwrite
        self._stamp = _stamp(path)

    @property
    def is_stream(self) -> bool:
        return _is_stream(self.path)

    @property
    def is_empty(self) -> bool:
        return not (self.path.is_file() and self.path.stat().st_size)

    def earlier(self, examine: Callable[[Path], Work]) -> Work | None:
        """Applies the rule to what the file holds, if it holds anything."""
        return None if self.is_empty else earlier_work(lambda: examine(self.path), self.overwrite)

    def write(self, data: bytes) -> None:
        """Swaps the data in, unless someone has saved the file since it was examined."""
        if _stamp(self.path) not in (None, self._stamp):
            write_whole(spare := Path(tempfile.mkdtemp(prefix="semie-")) / self.path.name, data)
            raise SemieError(f"{self.path} was changed while this command ran, so it stays. The result is in {spare}.")
        try:
            write_whole(self.path, data)
        finally:  # Ctrl-C may come just after the swap
            self._stamp = _stamp(self.path)


class GrowingOutput:
    """An output that is saved many times as the work goes on. Get one from `growing`.

    Unfinished work never replaces a finished file. It waits in a second file until it is finished too.
    """

    def __init__(self, final: Output, waiting: Output | None) -> None:
        self.final, self._waiting = final, waiting
        self.unfinished = waiting or final  # where unfinished work goes

    def earlier(self, examine: Callable[[Path], Work], is_finished: Callable[[Work], bool]) -> Work | None:
        """Applies the rule to both files, and returns the work to go on from. Finished work is made again."""
        if not self._waiting:
            return None
        own, waiting = self.final.earlier(examine), self._waiting.earlier(examine)
        begun = None if own is None or is_finished(own) else own
        in_place = waiting is None and (self.final.is_empty or begun is not None)
        self.unfinished = self.final if in_place else self._waiting
        return begun if waiting is None else waiting

    def save(self, data: bytes, finished: bool) -> None:
        (self.final if finished else self.unfinished).write(data)
        if finished and self._waiting and self.unfinished is self._waiting:
            self._waiting.path.unlink(missing_ok=True)


@contextmanager
def claimed(path: Path, overwrite: bool = False, inputs: Iterable[str | Path] = ()) -> Iterator[Output]:
    """Checks that the file can be written and is none of the inputs, and locks it."""
    for source in (Path(name).expanduser() for name in inputs):
        if path.exists() and source.is_file() and path.samefile(source):
            raise SemieError(f"Writing {path} would overwrite an input. Choose another name.")
    if path.is_dir():
        raise SemieError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise SemieError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SemieError(f"Cannot write {path}: permission denied.")
    with ExitStack() as stack:
        if not _is_stream(path):
            stack.enter_context(_locked(path))
            remove_partial_files(path.resolve().parent, [path.resolve().name])
        yield Output(path, overwrite)


@contextmanager
def growing(path: Path, overwrite: bool, inputs: Iterable[str | Path] = ()) -> Iterator[GrowingOutput]:
    """Claims the file, and the one beside it in which unfinished work may have to wait."""
    inputs, beside = list(inputs), path.with_stem(f"{path.stem}.unfinished") if path.name else path
    with claimed(path, overwrite, inputs) as final, ExitStack() as stack:
        waiting = None if final.is_stream else stack.enter_context(claimed(beside, overwrite, inputs))
        yield GrowingOutput(final, waiting)


def write_once(path: Path, data: bytes, overwrite: bool, inputs: Iterable[str | Path] = ()) -> None:
    """Writes an output that takes no time to make, and so can be compared with what is there."""

    def check_equal(path: Path) -> None:
        if read_bytes(path, len(data)) != data:
            raise SemieError(f"{path} holds something other than this command makes.")

    with claimed(path, overwrite, inputs) as output:
        output.earlier(check_equal)
        output.write(data)


def write_whole(path: Path, data: bytes) -> None:
    """Writes all of `data` or leaves the old file as it was, even after a power cut."""
    try:
        if _is_stream(path):
            path.write_bytes(data)
            return
        real = path.resolve()
        partial = real.with_name(f".{real.name}.{os.getpid()}.partial")
        try:
            partial.write_bytes(data)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, partial)  # a private file stays private
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None


def remove_partial_files(folder: Path, names: Collection[str] | None = None) -> None:
    """Removes what a kill left of `write_whole` for these files, or for all. The caller must hold their lock."""
    for file in folder.glob(".*.*.partial"):
        if names is None or file.name[1:].rsplit(".", 2)[0] in names:
            file.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    real = path.resolve()
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise SemieError(f"Another command is writing to {path}.") from None
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        yield
    finally:
        # Removed while it is held, or it might by then be the next command's. Windows removes it on release.
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which holds nothing and cannot be replaced."""
    return path.exists() and not path.is_file()


def _stamp(path: Path) -> tuple[int, int] | None:
    """Returns figures that change whenever the file is saved."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
