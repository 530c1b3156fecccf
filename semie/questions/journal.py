"""A JSON Lines file that grows a question at a time, so that a kill or a full disk loses no finished one."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from semie.errors import SemieError
from semie.files import append_durably

Record = dict[str, Any]


@dataclass(frozen=True)
class Journal:
    """Open for writing. Get one from `journal`."""

    path: Path
    first_key: str  # every record starts with it, which tells this kind of file from any other

    def read(self) -> Iterator[tuple[Record, int]]:
        """Each whole record, and the offset at which it ends."""
        start, end = json.dumps({self.first_key: 0}).encode().removesuffix(b"0}"), 0
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line[: len(start)] != start[: len(line)]:
                    raise self.foreign(number)
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    if line.endswith(b"\n"):
                        raise self.foreign(number) from None
                    return  # torn by a kill
                end += len(line)
                yield record, end

    def keep(self, end: int) -> None:
        """Drops what an interrupted write left after `end`."""
        with self.path.open("r+b") as file:
            file.truncate(end)
            file.seek(max(0, end - 1))
            if file.read() not in (b"", b"\n"):  # an editor may have dropped it
                file.write(b"\n")

    def append(self, records: Sequence[Record]) -> None:
        append_durably(self.path, json_lines(records))

    def foreign(self, line: int) -> SemieError:
        return SemieError(f"{self.path}, line {line}: this command did not write that. Choose another file.")


def json_lines(records: Sequence[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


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
        yield Journal(path, first_key)
    finally:
        lock.release()
        with suppress(OSError):  # Windows has removed it, or another command has just taken it
            os.unlink(lock.lock_file)
