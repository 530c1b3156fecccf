"""A results folder: its plan, its rows and its traces. It survives a kill or a full disk at any moment."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from semie.bench.results.rows import RESULTS_FILE, read_rows, without_torn_line
from semie.bench.running.code import code_hashes
from semie.bench.running.plan import Cell, Plan
from semie.bench.running.request import REQUEST_FILE
from semie.bench.running.runner import Result
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.files import append_durably, check_output, read_bytes, write_whole
from semie.trace.file import save_trace
from semie.trace.versions import NEWEST, refuse_unknown_settings

PLAN_FILE = "plan.json"
_FORMAT = "semie-bench"
_PLAN_KEYS = {
    "format",
    "version",
    "problems",
    "decoder_code",
    "judge_code",
    "judge_file",
    *(f.name for f in fields(Plan)),
}


class Folder:
    """Open for writing. Get one from `writing`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._results = path / RESULTS_FILE
        data = self._results.read_bytes() if self._results.exists() else b""
        self._done = {
            (row.problem, row.decoder, row.budget, row.variant) for row in read_rows(data, str(self._results))
        }
        whole = without_torn_line(data)
        if len(whole) < len(data):
            os.truncate(self._results, len(whole))
        if whole and not whole.endswith(b"\n"):
            append_durably(self._results, b"\n")
        for unfinished in path.glob("traces/.*.partial"):  # left by a kill
            unfinished.unlink(missing_ok=True)

    def missing(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if cell.key not in self._done]

    def add(self, result: Result) -> None:
        """The trace goes first, so that every row has one."""
        if result.cell.key in self._done:
            return
        digest = hashlib.sha256(json.dumps(result.cell.key).encode()).hexdigest()[:16]
        row = replace(result.row, trace=f"traces/{digest}.json.gz")
        save_trace(result.trace, self._path / row.trace)
        cells = {key: value for key, value in asdict(row).items() if value != ""} | dict(result.cell.columns)
        append_durably(self._results, json.dumps(cells).encode() + b"\n")
        self._done.add(result.cell.key)


@contextmanager
def writing(path: Path, plan: Plan, problems: Sequence[Problem]) -> Iterator[Folder]:
    """`problems` is the whole data set, so that a later run may take more of it but not a changed one."""
    if path.is_dir():
        check_output(path / PLAN_FILE, "a benchmark's plan")
        check_output(path / REQUEST_FILE, "a benchmark's request")
    try:
        (path / "traces").mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock", thread_local=False)
        lock.acquire(timeout=0)
    except Timeout:
        raise SemieError(f"Another benchmark is writing to {path}.") from None
    except OSError as error:
        raise SemieError(f"Cannot write to {path}: {error.strerror}.") from None
    try:
        _claim(path, plan, fingerprint(problems))
        yield Folder(path)
    finally:
        lock.release()


def read_plan(path: Path) -> tuple[Plan, str]:
    """The folder's plan, and the fingerprint of its data set."""
    file = path / PLAN_FILE
    data = read_bytes(file, 2**20)
    try:
        document = json.loads(data)
        if document["format"] != _FORMAT or document["version"] not in range(1, NEWEST + 1):
            raise SemieError(f"{file} is from another program or a newer release.")
        refuse_unknown_settings(document, str(file), _PLAN_KEYS)
        refuse_unknown_settings(document["settings"], str(file))
        refuse_unknown_settings(document.get("vary"), str(file))
        return TypeAdapter(Plan).validate_python(document), str(document["problems"])
    except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError, RecursionError):
        raise SemieError(f"{file} is damaged.") from None


def fingerprint(problems: Sequence[Problem]) -> str:
    return hashlib.sha256(json.dumps([(p.id, p.prompt, p.answer) for p in problems]).encode()).hexdigest()[:16]


def differences(earlier: Plan, later: Plan) -> dict[str, tuple[Any, Any]]:
    """By setting, its two values."""
    old, new = _flat(earlier), _flat(later)
    return {name: (old[name], new[name]) for name in new if old[name] != new[name]}


def _claim(path: Path, plan: Plan, problems: str) -> None:
    hashes, document = code_hashes(plan), {"format": _FORMAT, "version": NEWEST, **asdict(plan), "problems": problems}
    if not (path / RESULTS_FILE).exists() or not (path / RESULTS_FILE).stat().st_size:
        # With no row yet there is nothing to mix up, so a mistyped first command can simply be corrected.
        _write_plan(path, document | {key: digest for key, (_, digest) in hashes.items()})
        return
    if not (path / PLAN_FILE).exists():
        raise SemieError(f"{path} holds results that semie bench did not write. Choose another folder.")
    earlier, earlier_problems = read_plan(path)
    if changed := [f"{name} {old} (now {new})" for name, (old, new) in differences(earlier, plan).items()]:
        raise SemieError(f"{path} holds a benchmark with other settings: {', '.join(changed)}. Choose another folder.")
    if earlier_problems != problems:
        raise SemieError(
            f"{path} holds a benchmark on other problems: the data set has changed. Choose another folder."
        )
    recorded = json.loads(read_bytes(path / PLAN_FILE, 2**20))
    for key, (code, digest) in hashes.items():
        if recorded.get(key, digest) != digest:
            raise SemieError(
                f"{path} holds a benchmark of {code} before an edit. Choose another folder, "
                f'or if the edit changes no run, remove "{key}" from its {PLAN_FILE}.'
            )


def _write_plan(path: Path, document: dict[str, Any]) -> None:
    write_whole(path / PLAN_FILE, json.dumps(document, indent=1).encode() + b"\n")


def _flat(plan: Plan) -> dict[str, Any]:
    parts = asdict(plan) | {"decoders": sorted(set(plan.decoders)), "budgets": sorted(set(plan.budgets))}
    del parts["settings"]
    parts["vary"] = {name: sorted(values) for name, values in plan.vary.items()}
    return asdict(plan.settings) | parts
