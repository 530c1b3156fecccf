"""The one file that grows as work is done, for results, samples and verdicts. A kill loses no finished record."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from semie.errors import SemieError
from semie.outputs import Output, earlier_work, write_whole

Record = dict[str, Any]
# Returns the stored records that the command goes on from, or raises a SemieError if they are other work.
Check = Callable[[list[Record]], list[Record]]


class Journal:
    """A JSON Lines file that is open for writing."""

    def __init__(self, output: Output, first_key: str, check: Check) -> None:
        """Every record starts with `first_key`, which tells this kind of file from any other."""
        if output.is_stream:
            raise SemieError(f"Cannot write {output.path}: it must be a plain file, so that the command can resume.")
        self.path = output.path
        data = self.path.read_bytes() if self.path.exists() else b""
        stored: list[Record] = []

        def examine() -> list[Record]:
            stored.extend(_records(self.path, data, first_key))
            return check(stored)

        kept = earlier_work(examine, output.overwrite)
        self.records = kept or []  # those that were there when it was opened
        self.holds_other_work = kept is None  # which stays until there is something to replace it with
        if not data and kept is not None:
            self.append([])  # makes the file
        elif kept is not None and (kept != stored or not data.endswith(b"\n")):
            write_whole(self.path, json_lines(kept))  # without a torn last line

    def append(self, records: Sequence[Record]) -> None:
        """Adds records. Once this returns, they outlast a power cut."""
        if self.holds_other_work:
            self.replace(records)
            return
        try:
            with self.path.open("ab") as file:
                file.write(json_lines(records))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SemieError(f"Cannot write {self.path}: {error.strerror}. The same command resumes.") from None

    def replace(self, records: Sequence[Record]) -> None:
        write_whole(self.path, json_lines(records))
        self.holds_other_work = False


def foreign_line(path: Path, line: int) -> SemieError:
    return SemieError(f"{path}, line {line}: this command did not write that.")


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


def _records(path: Path, data: bytes, first_key: str) -> list[Record]:
    start, records = json.dumps({first_key: 0}).encode().removesuffix(b"0}"), []
    for number, line in enumerate(data.splitlines(), 1):
        if line[: len(start)] != start[: len(line)]:
            raise foreign_line(path, number)
    for number, line in enumerate(without_torn_line(data).splitlines(), 1):
        try:
            records += [json.loads(line)] if line else []
        except (ValueError, RecursionError):
            raise foreign_line(path, number) from None
    return records
