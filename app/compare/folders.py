"""The results that the page can read: the package's own, an uploaded table, and on a private server any folder."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

from semie.app.server.actions import Visit
from semie.app.server.host import Host
from semie.app.server.sizes import size_of
from semie.bench.results.report import PAPER_METHODS, Panel, Ranking, ranking, report
from semie.bench.results.rows import RESULTS_FILE, ResultRow, caseless, read_results
from semie.bench.running.folder import PLAN_FILE, ProblemChoice, fingerprint, read_plan, read_request
from semie.bench.running.plan import Plan
from semie.bench.tasks import BUILT_IN, TASK_NAMES, Task, open_task
from semie.bench.tasks.custom import with_added_line
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.tables import TableFile
from semie.trace import Trace
from semie.trace.file import load_trace

SHIPPED = Path(str(files("semie.assets"))) / "results"
OWN = Path("results")  # relative to the folder that the server was started in
RACED, UPLOADED = IN_MEMORY = ("benchmark:", "uploaded:")  # key prefixes of results that have no folder
_RECORDED = "recorded:"
_PUBLISHED = "published:"


class FolderPanel(Panel):
    """A report's panel, with the source that it came from and the problems that it covers."""

    source: str
    papers: Ranking  # ranks only the paper's four decoders; the panel's own ranking has them all
    # These identify the problems, so that figures on different problems are never taken for the same measurement.
    problem_range: str | None
    problems_key: str


@dataclass(frozen=True)
class Results:
    """A snapshot of a benchmark's rows, with access to its problems and traces.

    Rows from another harness have no plan.
    """

    rows: list[ResultRow]
    plan: Plan | None = None
    folder: Path | None = None
    fingerprint: str | None = None
    task: tuple[Task, list[Problem]] | None = None  # set, like `traces`, only if there is no folder
    traces: dict[ResultRow, Trace] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        return size_of(self.rows)

    @cached_property
    def panels(self) -> list[FolderPanel]:
        panels = report(self.rows, sorted({row.decoder for row in self.rows if not row.variant}))["panels"]
        rows: dict[tuple[str, str], list[ResultRow]] = {}
        for row in self.rows:
            rows.setdefault((row.model, row.dataset), []).append(row)
        return [_in_folder(panel, own) for panel, own in zip(panels, rows.values(), strict=True)]

    @cached_property
    def points(self) -> dict[object, dict[str, ResultRow]]:
        """Returns the rows keyed by their configuration, ignoring case, and then by problem."""
        points: dict[object, dict[str, ResultRow]] = {}
        for row in self.rows:
            points.setdefault(caseless(row.configuration), {})[row.problem] = row
        return points

    @property
    def request(self) -> ProblemChoice | None:
        return read_request(self.folder) if self.folder else None

    def problems_at_hand(self) -> list[Problem]:
        """Returns the problems if they are in memory, built in or in a known file, and else an empty list.

        It never fetches a data set, because a click must not start a download.
        """
        if self.task or (self.plan and self.plan.dataset == BUILT_IN) or (self.request and "=" in self.request.dataset):
            with suppress(SemieError):  # the file has moved or changed, and the rows can be read without it
                return self.data_set()[1]
        return []

    def data_set(self, copy: str = "") -> tuple[Task, list[Problem]]:
        """Returns the task and its problems, after checking that they are those that the results were measured on.

        `copy` is the path of a local copy of the data set.
        """
        if self.task:
            return self.task
        if not self.plan or self.plan.dataset not in TASK_NAMES:
            raise SemieError("These rows have no plan.json that names their data set.")
        request = self.request or ProblemChoice(self.plan.dataset)
        spec = f"{self.plan.dataset}={copy.strip()}" if copy.strip() else request.dataset
        task = open_task(spec, columns=request.columns)
        problems = task.problems()
        if task.name == "custom" and fingerprint(problems) != self.fingerprint:
            problems = [with_added_line(problem) for problem in problems]
        if fingerprint(problems) != self.fingerprint:
            raise SemieError(f"This copy of {task.name} differs from the one that these results were measured on.")
        return task, problems

    def has_trace(self, row: ResultRow) -> bool:
        return row in self.traces or bool(self._trace_file(row))

    def trace(self, row: ResultRow) -> Trace:
        return self.traces.get(row) or load_trace(self._trace_file(row) or "")

    def _trace_file(self, row: ResultRow) -> Path | None:
        if not self.folder or not row.trace or "\0" in row.trace:
            return None
        file = Path(os.path.realpath(self.folder / row.trace))
        if not file.is_relative_to(self.folder.resolve()):
            raise SemieError(f"The trace of problem {row.problem:.60} lies outside its results folder.")
        return file if os.path.isfile(file) else None


def recorded_sources() -> list[str]:
    """Returns the source names of the results that ship with the package."""
    return [_RECORDED + folder.name for folder in _folders_in(SHIPPED)]


def own_sources(host: Host) -> list[str]:
    """Returns the source names of the host's published results, and on a private server also of those in ./results."""
    return [*_published(host), *([] if host.public else (folder.as_posix() for folder in _folders_in(OWN)))]


def _own_path(host: Host, text: str) -> Path:
    host.check_private("Using the server's folders")
    if not text.strip() or not text.isprintable():
        raise SemieError("Type the path of a results folder.")
    return Path(os.path.abspath(os.path.expanduser(text.strip())))


def open_results(visit: Visit, source: str) -> Results:
    """Returns the results that `source` names.

    That is a listed source, the key of a visitor's upload or benchmark, or the path of a folder or of a table of rows.
    """
    if source.startswith(IN_MEMORY):
        held = visit.held(source)
        return held if isinstance(held, Results) else held.results
    if source in recorded_sources():
        path = SHIPPED / source.removeprefix(_RECORDED)
    else:
        path = _published(visit.host).get(source) or _own_path(visit.host, source)
    folder, file = (path, path / RESULTS_FILE) if os.path.isdir(path) else (path.parent, path)
    plan = folder / PLAN_FILE if file.name == RESULTS_FILE and os.path.isfile(folder / PLAN_FILE) else None
    if not os.path.isfile(file) and not plan:
        cause = f"holds no {RESULTS_FILE}" if os.path.isdir(path) else "is not a folder or a file on the server"
        raise SemieError(f"{source:.200} {cause}.")
    return _read(file, plan is not None, (_version(file), plan and _version(plan)))


def _published(host: Host) -> dict[str, Path]:
    """Returns the paths of the host's published results, keyed by names that do not reveal the server's folders."""
    if not (path := host.results):
        return {}
    whole = os.path.isfile(path) or os.path.isfile(path / RESULTS_FILE)
    if not (found := [path] if whole else sorted(file.parent for file in path.glob(f"*/{RESULTS_FILE}"))):
        raise SemieError(f"--results {path} holds no {RESULTS_FILE}, and nor does any folder in it.")
    return {_PUBLISHED + os.path.basename(os.path.abspath(each)): each for each in found}


@lru_cache(16)
def _read(file: Path, has_plan: bool, version: object) -> Results:
    rows = read_results(TableFile(str(file))) if file.exists() else []
    stored = read_plan(file.parent) if has_plan else None
    return Results(rows, stored.plan, file.parent, stored.problems) if stored else Results(rows, None, file.parent)


def _in_folder(panel: Panel, rows: list[ResultRow]) -> FolderPanel:
    problems = {row.problem for row in rows}
    numbers = sorted(int(problem) for problem in problems if problem.isdecimal() and len(problem) < 10)
    unbroken = len(numbers) == len(problems) and numbers[-1] - numbers[0] == len(numbers) - 1
    return {
        **panel,
        "source": "",
        "papers": ranking(rows, PAPER_METHODS),
        "problem_range": f"{numbers[0]}–{numbers[-1]}" if unbroken else None,
        "problems_key": hashlib.sha256(repr(sorted(problems)).encode()).hexdigest()[:16],
    }


def _version(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_mtime_ns, file.stat().st_size) if file.exists() else None


def _folders_in(parent: Path) -> list[Path]:
    return sorted(file.parent for file in parent.glob(f"*/{PLAN_FILE}"))
