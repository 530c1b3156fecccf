"""The results that the page can read: the package's own, and on a private server any folder."""

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

from semie.app.server.host import Host
from semie.bench.results.report import report
from semie.bench.results.rows import RESULTS_FILE, ResultRow, read_results
from semie.bench.running.folder import PLAN_FILE, read_plan
from semie.bench.running.plan import Plan
from semie.bench.running.request import Request, read_request
from semie.errors import SemieError
from semie.view.frames import Json

SHIPPED = Path(str(files("semie.assets"))) / "results"
OWN = Path("results")  # under the folder that the server was started in
_RECORDED = "recorded:"


@dataclass(frozen=True)
class Results:
    """A folder as it was at one moment. Rows from another harness have no plan."""

    folder: Path
    rows: list[ResultRow]
    plan: Plan | None
    fingerprint: str | None

    @cached_property
    def panels(self) -> list[Json]:
        return report(self.rows)["panels"]

    @property
    def request(self) -> Request | None:
        return read_request(self.folder)

    def trace_file(self, row: ResultRow) -> Path | None:
        """None if the row's trace was not kept."""
        if not row.trace or "\0" in row.trace:
            return None
        file = Path(os.path.realpath(self.folder / row.trace))
        if not file.is_relative_to(self.folder.resolve()):
            raise SemieError(f"The trace of problem {row.problem:.60} lies outside its results folder.")
        return file if os.path.isfile(file) else None


def recorded_sources() -> list[str]:
    return [_RECORDED + folder.name for folder in _folders_in(SHIPPED)]


def own_sources(host: Host) -> list[str]:
    return [] if host.public else [folder.as_posix() for folder in _folders_in(OWN)]


def own_path(host: Host, text: str) -> Path:
    host.check_private("Using the server's folders")
    if not text.strip() or not text.isprintable():
        raise SemieError("Type the path of a results folder.")
    return Path(os.path.abspath(os.path.expanduser(text.strip())))


def open_results(host: Host, source: str) -> Results:
    """`source` is one of `recorded_sources`, or the path of a folder or of a table of rows."""
    path = SHIPPED / source.removeprefix(_RECORDED) if source in recorded_sources() else own_path(host, source)
    folder, file = (path, path / RESULTS_FILE) if os.path.isdir(path) else (path.parent, path)
    plan = folder / PLAN_FILE if file.name == RESULTS_FILE and os.path.isfile(folder / PLAN_FILE) else None
    if not os.path.isfile(file) and not plan:
        cause = f"holds no {RESULTS_FILE}" if os.path.isdir(path) else "is not a folder or a file on the server"
        raise SemieError(f"{source:.200} {cause}.")
    return _read(file, plan is not None, (_version(file), plan and _version(plan)))


@lru_cache(16)
def _read(file: Path, has_plan: bool, version: object) -> Results:
    plan, fingerprint = read_plan(file.parent) if has_plan else (None, None)
    return Results(file.parent, read_results(file) if file.exists() else [], plan, fingerprint)


def _version(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_mtime_ns, file.stat().st_size) if file.exists() else None


def _folders_in(parent: Path) -> list[Path]:
    return sorted(file.parent for file in parent.glob(f"*/{PLAN_FILE}"))
