"""Writes commands' output files without destroying earlier work.

The overwrite rule: a command may replace or continue a file only if the same command would have produced it. Any other
file is refused before the work starts, unless the user gives --overwrite. An input is never replaced.

Each output is locked by one command at a time, and files are replaced atomically.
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
    """Returns the earlier work that `examine` finds, or None if it is different work and `overwrite` is set.

    `examine` reads the existing output, and raises a SemieError if this command would not have produced it. Without
    `overwrite`, that error is raised again with advice added.
    """
    try:
        return examine()
    except SemieError as error:
        if overwrite:
            return None
        raise SemieError(f"{str(error).rstrip('.')}. Choose another name, or give --overwrite to replace it.") from None


def differences(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Returns the earlier and the present value of each setting that differs."""
    return {
        name: (earlier.get(name), now.get(name)) for name in {**earlier, **now} if earlier.get(name) != now.get(name)
    }


def check_same_settings(path: Path, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := [f"{name} {old!s:.80} (now {new!s:.80})" for name, (old, new) in differences(earlier, now).items()]:
        raise SemieError(f"{path} was made with other settings: {', '.join(changed)}.")


class Output:
    """An output file that this command has locked for writing. Get one from `claimed`."""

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
        """Returns the earlier work in the file, as `earlier_work` does, or None if the file is missing or empty."""
        return None if self.is_empty else earlier_work(lambda: examine(self.path), self.overwrite)

    def write(self, data: bytes) -> None:
        """Replaces the file atomically.

        If something else has changed the file meanwhile, this writes to a temporary folder and raises a SemieError.
        """
        if _stamp(self.path) not in (None, self._stamp):
            write_whole(spare := Path(tempfile.mkdtemp(prefix="semie-")) / self.path.name, data)
            raise SemieError(f"{self.path} was changed while this command ran, so it stays. The result is in {spare}.")
        try:
            write_whole(self.path, data)
        finally:  # Ctrl-C may arrive just after the file is replaced
            self._stamp = _stamp(self.path)


class GrowingOutput:
    """An output that is saved repeatedly as the work progresses. Get one from `growing`.

    Unfinished work never replaces a finished file: it is saved to a second file until it is finished too.
    """

    def __init__(self, final: Output, waiting: Output | None) -> None:
        self.final, self._waiting = final, waiting
        self.unfinished = waiting or final  # where unfinished work goes

    def earlier(self, examine: Callable[[Path], Work], is_finished: Callable[[Work], bool]) -> Work | None:
        """Checks both files and returns the unfinished work to resume, if any. Finished work is done again.

        It also chooses which of the two files later unfinished saves go to.
        """
        if not self._waiting:
            return None
        own, waiting = self.final.earlier(examine), self._waiting.earlier(examine)
        begun = None if own is None or is_finished(own) else own
        in_place = waiting is None and (self.final.is_empty or begun is not None)
        self.unfinished = self.final if in_place else self._waiting
        return begun if waiting is None else waiting

    def save(self, data: bytes, finished: bool) -> None:
        """Saves the work so far. A finished save goes to the final file, and removes the file of unfinished work."""
        (self.final if finished else self.unfinished).write(data)
        if finished and self._waiting and self.unfinished is self._waiting:
            self._waiting.path.unlink(missing_ok=True)


@contextmanager
def claimed(path: Path, overwrite: bool = False, inputs: Iterable[str | Path] = ()) -> Iterator[Output]:
    """Locks `path` and yields it as an Output, after checking that it is writable and is not one of the inputs."""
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
    """Locks `path` and its companion file for unfinished work (NAME.unfinished.EXT), and yields a GrowingOutput."""
    inputs, beside = list(inputs), path.with_stem(f"{path.stem}.unfinished") if path.name else path
    with claimed(path, overwrite, inputs) as final, ExitStack() as stack:
        waiting = None if final.is_stream else stack.enter_context(claimed(beside, overwrite, inputs))
        yield GrowingOutput(final, waiting)


def write_once(path: Path, data: bytes, overwrite: bool, inputs: Iterable[str | Path] = ()) -> None:
    """Writes `data` to `path`. An existing file with other contents is refused, unless `overwrite` is set."""

    def check_equal(path: Path) -> None:
        if read_bytes(path, len(data)) != data:
            raise SemieError(f"{path} is not the kind of file that this command writes.")

    with claimed(path, overwrite, inputs) as output:
        output.earlier(check_equal)
        output.write(data)


def write_whole(path: Path, data: bytes) -> None:
    """Writes a file atomically: it holds either all of `data` or its old contents, even after a power cut."""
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
                shutil.copymode(real, partial)  # keep the permissions, so that a private file stays private
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None


def remove_partial_files(folder: Path, names: Collection[str] | None = None) -> None:
    """Removes the temporary files that a killed `write_whole` left in `folder`, for these file names or for all.

    The caller must hold the lock on those files.
    """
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
        # Remove the lock file before releasing it, because afterwards another command may hold it. Windows refuses
        # this, and removes the file on release.
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def _is_stream(path: Path) -> bool:
    """Returns whether the path is a pipe or a device, which can be written to but not read back or replaced."""
    return path.exists() and not path.is_file()


def _stamp(path: Path) -> tuple[int, int] | None:
    """Returns the file's modification time and size, to detect changes, or None if there is no such file."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
