"""An append-only JSON Lines file of results, samples or verdicts, from which a killed command can resume."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from semie.errors import SemieError
from semie.outputs import Output, earlier_work, write_whole

Record = dict[str, Any]
# Given the stored records, returns those to resume from. Raises a SemieError if they belong to different work.
Check = Callable[[list[Record]], list[Record]]


class Journal:
    """A JSON Lines file that is open for writing."""

    def __init__(self, output: Output, first_key: str, check: Check) -> None:
        """Opens the file, and reads the records that `check` accepts into `records`.

        Every record must have `first_key` as its first key, which is how this kind of file is recognised.
        """
        if output.is_stream:
            raise SemieError(f"Cannot write {output.path}: it must be a plain file, so that the command can resume.")
        self.path = output.path
        data = self.path.read_bytes() if self.path.exists() else b""
        stored: list[Record] = []

        def examine() -> list[Record]:
            stored.extend(_records(self.path, data, first_key))
            return check(stored)

        kept = earlier_work(examine, output.overwrite)
        self.records = kept or []  # the records that the file held when it was opened
        self.holds_other_work = kept is None  # if so, the file is overwritten only at the first write
        if not data and kept is not None:
            self.append([])  # creates the empty file
        elif kept is not None and (kept != stored or not data.endswith(b"\n")):
            # Drops a half-written last line, and records that `check` left out.
            write_whole(self.path, json_lines(kept))

    def append(self, records: Sequence[Record]) -> None:
        """Appends records and syncs them to disk, so that they survive a power cut once this returns."""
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
        """Replaces the file's whole contents with `records`, atomically."""
        write_whole(self.path, json_lines(records))
        self.holds_other_work = False


def foreign_line(path: Path, line: int) -> SemieError:
    """Returns the error for a line that is not one of this command's records."""
    return SemieError(f"{path}, line {line}: this line is not in the form that this command writes.")


def json_lines(records: Sequence[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def without_torn_line(data: bytes) -> bytes:
    """Returns JSON Lines data without the half-written last line that a killed writer or a full disk may leave."""
    head, newline, last = data.rpartition(b"\n")
    if last.startswith(b"{") and b"\r" not in last and b"\0" not in head:
        try:
            json.JSONDecoder().raw_decode(last.decode(errors="replace"))
        except (ValueError, RecursionError):
            return head + newline
    return data


def _records(path: Path, data: bytes, first_key: str) -> list[Record]:
    """Parses the file's records. Raises a SemieError for any line that is not a record starting with `first_key`."""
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
