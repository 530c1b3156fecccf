"""The one file that grows as work is done, for results, samples and verdicts. A kill loses no finished record."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from semie.errors import SemieError
from semie.files import write_whole

Record = dict[str, Any]


class Journal:
    """A JSON Lines file that is open for writing. Get one from `journal`."""

    def __init__(self, path: Path, first_key: str) -> None:
        """Every record starts with `first_key`, which tells this kind of file from any other."""
        self.path = path
        self.records: list[Record] = []  # those that were there when it was opened
        start, data = json.dumps({first_key: 0}).encode().removesuffix(b"0}"), path.read_bytes()
        whole = without_torn_line(data)
        for number, line in enumerate(data.splitlines(), 1):
            if line[: len(start)] != start[: len(line)]:
                raise self.foreign(number)
        for number, line in enumerate(whole.splitlines(), 1):
            try:
                self.records += [json.loads(line)] if line else []
            except (ValueError, RecursionError):
                raise self.foreign(number) from None
        self._is_torn = bool(data) and not data.endswith(b"\n")

    def append(self, records: Sequence[Record]) -> None:
        """Once this returns, they outlast a power cut."""
        self.mend()
        try:
            with self.path.open("ab") as file:
                file.write(json_lines(records))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SemieError(f"Cannot write {self.path}: {error.strerror}. The same command resumes.") from None

    def mend(self) -> None:
        """Drops a torn last line. Not on opening, since the caller may yet find the file to be another's."""
        if self._is_torn:
            self.replace(self.records)

    def replace(self, records: Sequence[Record]) -> None:
        write_whole(self.path, json_lines(records))
        self._is_torn = False

    def foreign(self, line: int) -> SemieError:
        return SemieError(f"{self.path}, line {line}: this command did not write that. Choose another name.")


@contextmanager
def journal(path: Path, first_key: str) -> Iterator[Journal]:
    if path.exists() and not path.is_file():
        raise SemieError(f"Cannot write {path}: it must be a plain file, so that the command can resume.")
    real = path.resolve()
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        lock.acquire(timeout=0)
        path.touch()
    except Timeout:
        raise SemieError(f"Another command is writing to {path}.") from None
    except OSError as error:
        raise SemieError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        yield (file := Journal(path, first_key))
        file.mend()
    finally:
        lock.release()
        with suppress(OSError):  # Windows has removed it, or another command has just taken it
            os.unlink(lock.lock_file)


def differences(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """By setting, its two values."""
    return {
        name: (earlier.get(name), now.get(name)) for name in {**earlier, **now} if earlier.get(name) != now.get(name)
    }


def check_same_settings(path: Path, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := [f"{name} {old!s:.80} (now {new!s:.80})" for name, (old, new) in differences(earlier, now).items()]:
        raise SemieError(f"{path} was made with other settings: {', '.join(changed)}. Choose another name.")


def json_lines(records: Sequence[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def without_torn_line(data: bytes) -> bytes:
    """JSON Lines without the unfinished row that a killed writer or a full disk leaves at the end."""
    head, newline, last = data.rpartition(b"\n")
    if last.startswith(b"{") and b"\r" not in last and b"\0" not in head:
        try:
            json.JSONDecoder().raw_decode(last.decode(errors="replace"))
        except (ValueError, RecursionError):
            return head + newline
    return data
