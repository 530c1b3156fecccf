"""Reads and writes a results folder: its plan, rows and traces. It can be resumed after a kill or a full disk."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from functools import partial
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from semie.bench.results.rows import RESULTS_FILE
from semie.bench.running.plan import Cell, Plan
from semie.bench.running.runner import Result
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.files import read_bytes
from semie.journal import Journal, Record, foreign_line
from semie.outputs import check_same_settings, claimed, earlier_work, remove_partial_files, write_whole
from semie.search.behaviour import VERSIONS, behaviour_of
from semie.trace.file import save_trace
from semie.trace.versions import NEWEST, refuse_unknown_settings

PLAN_FILE, REQUEST_FILE = "plan.json", "request.json"
_FORMAT = "semie-bench"
_REQUEST = re.compile(rb'\{"dataset": .*, "skip": \d+, "limit": ')  # matches the start of a REQUEST_FILE
_CODE_HASHES = ("decoder_code", "judge_code", "judge_file")  # stored plans may have these in place of `behaviour`
_PLAN_KEYS = {"format", "version", "problems", "behaviour", *_CODE_HASHES, *(each.name for each in fields(Plan))}


@dataclass(frozen=True)
class ProblemChoice:
    """Which problems the last command asked for.

    It is kept apart from the plan, since its path is specific to a machine.
    """

    dataset: str  # NAME or NAME=PATH
    skip: NonNegativeInt = 0
    limit: PositiveInt | None = None
    columns: dict[str, str] = field(default_factory=dict)
    runs: int = 0  # the number of runs that the folder will hold when it is finished

    def chosen(self, problems: Sequence[Problem]) -> Sequence[Problem]:
        if self.skip >= len(problems):
            raise SemieError(f"--skip {self.skip} leaves none of the {len(problems):,} problems.")
        return problems[self.skip :][: self.limit]


@dataclass(frozen=True)
class StoredPlan:
    """The contents of plan.json: the plan, and the versions of the data and the code that it ran with."""

    plan: Plan
    problems: str  # the fingerprint of the data set
    behaviour: dict[str, str]

    def changed_parts(self, now: Mapping[str, str]) -> list[str]:
        """Returns the parts whose version in `now` differs from the stored one."""
        return [part for part in now if self.behaviour.get(part, now[part]) != now[part]]


class Folder:
    """A results folder that is open for writing. Get one from `writing`."""

    def __init__(self, rows: Journal, note: str) -> None:
        self.path, self._rows = rows.path.parent, rows
        self.note = note  # tells the user why the rows go to another folder than the one asked for, if they do
        self.done = {(*map(row.get, ("problem", "decoder", "budget")), row.get("variant", "")) for row in rows.records}
        self._held_back: dict[str, bytes] = {}  # files, by name, to write once --overwrite has cleared the folder
        remove_partial_files(self.path, [PLAN_FILE, REQUEST_FILE])
        remove_partial_files(self.path / "traces")

    def write(self, name: str, document: object, indent: int | None = None) -> None:
        """Writes a JSON file beside the rows."""
        data = json.dumps(document, indent=indent).encode() + b"\n"
        if self._rows.holds_other_work:
            self._held_back[name] = data
        else:
            write_whole(self.path / name, data)

    def record_choice(self, request: ProblemChoice, cells: Sequence[Cell]) -> list[Cell]:
        """Records the request in the folder, and returns the cells that have no row yet."""
        missing = [cell for cell in cells if cell.key not in self.done]
        name, _, path = request.dataset.partition("=")
        dataset = f"{name}={os.path.abspath(os.path.expanduser(path))}" if path else name
        stored = replace(request, dataset=dataset, runs=len(self.done) + len(missing))
        self.write(REQUEST_FILE, asdict(stored))
        return missing

    def add(self, result: Result) -> None:
        """Stores a finished run, unless it is already there. The trace is written first, so that every row has one."""
        if result.cell.key in self.done:
            return
        if self._rows.holds_other_work:
            self._replace_other_work()
        digest = hashlib.sha256(json.dumps(result.cell.key).encode()).hexdigest()[:16]
        row = replace(result.row, trace=f"traces/{digest}.json.gz")
        save_trace(result.trace, self.path / row.trace)
        cells = {key: value for key, value in asdict(row).items() if value != ""}
        self._rows.append([cells | dict(result.cell.columns)])
        self.done.add(result.cell.key)

    def _replace_other_work(self) -> None:
        """Clears the folder for --overwrite.

        This waits for the first result, so that a mistyped command destroys nothing.
        """
        self._rows.replace([])
        for trace in self.path.glob(f"traces/{'[0-9a-f]' * 16}.json.gz"):
            trace.unlink()
        for name, data in self._held_back.items():
            write_whole(self.path / name, data)


@contextmanager
def writing(path: Path, plan: Plan, problems: Sequence[Problem], overwrite: bool = False) -> Iterator[Folder]:
    """Locks the results folder at `path`, and yields it open for writing.

    `problems` is the whole data set, so that a later run may use more of it, but is refused if it has changed. If the
    code's behaviour has changed since the stored rows were made, the subfolder `later` is used instead.
    """
    asked, parts, behaviour = path, list[str](), behaviour_of([settings for _, settings in plan.configurations()])
    while changed := earlier_work(partial(_changed_parts, path, behaviour), overwrite):
        path, parts = path / "later", parts or changed
    note = (
        f"{asked} was made before a change to the {' and '.join(parts)}. "
        f"Its results are kept, and new ones go to {path}, so that the two are not mixed."
    )
    _make_folder(path)
    with claimed(path / RESULTS_FILE, overwrite) as output:
        rows = Journal(output, "model", lambda records: _same_benchmark(path, records, plan, problems))
        _make_folder(path / "traces")
        folder = Folder(rows, note if parts else "")
        if not rows.records:  # with no rows to conflict with, a corrected command may simply replace the plan
            own = {"problems": fingerprint(problems), "behaviour": behaviour}
            folder.write(PLAN_FILE, {"format": _FORMAT, "version": NEWEST, **asdict(plan), **own}, indent=1)
        yield folder


def read_plan(path: Path) -> StoredPlan:
    file = path / PLAN_FILE
    data = read_bytes(file, 2**20)
    try:
        document = json.loads(data)
        if document["format"] != _FORMAT or document["version"] not in range(1, NEWEST + 1):
            raise SemieError(f"{file} is from another program or a newer release.")
        refuse_unknown_settings(document, str(file), _PLAN_KEYS)
        refuse_unknown_settings(document["settings"], str(file))
        refuse_unknown_settings(document.get("vary"), str(file))
        unversioned = {"behaviour": {"judges": "0", "grader": "0"}}
        return TypeAdapter(StoredPlan).validate_python(unversioned | document | {"plan": document})
    except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError, RecursionError):
        raise SemieError(f"{file} is damaged.") from None


def read_request(folder: Path) -> ProblemChoice | None:
    """Reads the folder's request, or returns None if that is missing or damaged. The results do not depend on it."""
    try:
        return TypeAdapter(ProblemChoice).validate_json(read_bytes(folder / REQUEST_FILE, 2**16))
    except (SemieError, ValidationError):
        return None


def cautions(folder: Path, rows: int) -> list[str]:
    """Returns warnings to show with the folder's results: that they are unfinished, or were made by older code."""
    request, stored = read_request(folder), read_plan(folder) if (folder / PLAN_FILE).is_file() else None
    changed = stored.changed_parts(VERSIONS) if stored else []
    said = [f"Unfinished: {rows:,} of {request.runs:,} runs are done."] if request and rows < request.runs else []
    return said + [f"Made before a change to the {' and '.join(changed)}, so a run now may differ."] * bool(changed)


def fingerprint(problems: Sequence[Problem]) -> str:
    return hashlib.sha256(json.dumps([(p.id, p.prompt, p.answer) for p in problems]).encode()).hexdigest()[:16]


def _changed_parts(path: Path, behaviour: Mapping[str, str]) -> list[str]:
    """Returns the parts whose behaviour has changed since the folder's rows were made."""
    has_rows = _is_filled(path / RESULTS_FILE) and (path / PLAN_FILE).is_file()
    return read_plan(path).changed_parts(behaviour) if has_rows else []


def _same_benchmark(path: Path, rows: list[Record], plan: Plan, problems: Sequence[Problem]) -> list[Record]:
    """Returns `rows` if the folder holds this plan's work on these problems, and otherwise raises a SemieError."""
    if _is_filled(request := path / REQUEST_FILE) and not _REQUEST.match(read_bytes(request, 2**16)):
        raise SemieError(f"{request} was not written by semie bench, so this may not be a results folder.")
    earlier = read_plan(path) if _is_filled(path / PLAN_FILE) else None
    if rows:
        if not earlier:
            raise foreign_line(path / RESULTS_FILE, 1)
        check_same_settings(path, earlier.plan.flat(), plan.flat())
        if earlier.problems != fingerprint(problems):
            raise SemieError(f"{path} was made on other problems: the data set has changed.")
    return rows


def _is_filled(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SemieError(f"Cannot write to {path}: {error.strerror}.") from None
