"""Compare, on many problems: what results say, alone or two side by side."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from semie.app.compare.folders import (
    IN_MEMORY,
    UPLOADED,
    FolderPanel,
    Results,
    open_results,
    own_sources,
    recorded_sources,
)
from semie.app.server.actions import Key, Piece, Upload, Visit, action
from semie.app.server.visitors import new_key
from semie.bench.results.p_best import LAMBDAS
from semie.bench.results.report import PAPER_METHODS, Overall, comparison, overall, points_csv
from semie.bench.results.reported import REPORTED
from semie.bench.results.rows import read_results
from semie.bench.running.folder import Request, cautions
from semie.bench.running.plan import Plan
from semie.bench.tasks import TASK_NAMES
from semie.errors import SemieError
from semie.outputs import differences


@dataclass(frozen=True)
class Catalogue:
    recorded: list[str]
    own: list[str]
    datasets: tuple[str, ...]
    reported: dict[str, Any]
    lambdas: list[float]


@dataclass(frozen=True)
class FolderAbout:
    plan: Plan | None
    request: Request | None
    cautions: list[str]


@dataclass(frozen=True)
class BenchView:
    folders: dict[str, FolderAbout]
    panels: list[FolderPanel]
    overall: Overall


@dataclass(frozen=True)
class FolderChanges:
    changes: list[dict[str, Any]]
    folders: dict[str, FolderAbout]
    settings: dict[str, tuple[Any, Any]] | None
    other_problems: bool


@action
def catalogue(visit: Visit) -> Catalogue:
    return Catalogue(recorded_sources(), own_sources(visit.host), TASK_NAMES, REPORTED, list(LAMBDAS))


@action
def upload(visit: Visit, file: Upload) -> str:
    """The new source's name."""
    _hold(visit, key := UPLOADED + new_key(), file)
    return key


@action
def restore(visit: Visit, key: Key, pieces: tuple[Piece]) -> None:
    _hold(visit, key, Upload.model_validate_json(pieces[0].text))


@action
def view(visit: Visit, sources: list[str]) -> BenchView:
    """Folders are never pooled into one plot: their seeds, settings and problems may differ."""
    opened = {source: open_results(visit, source) for source in sources}
    panels: list[FolderPanel] = [{**panel, "source": source} for source in opened for panel in opened[source].panels]
    folders = {source: _about(visit, results) for source, results in opened.items()}
    return BenchView(folders, panels, overall([panel["papers"] for panel in panels], PAPER_METHODS))


@action
def csv(visit: Visit, sources: list[str]) -> str:
    shown = view(visit, sources)
    seeds = {source: folder.plan and folder.plan.settings.seed for source, folder in shown.folders.items()}
    panels = [{**panel, "seed": seeds[panel["source"]]} for panel in shown.panels]
    return points_csv(panels, first=("source", "seed")).decode()


@action
def comparable(visit: Visit, sources: list[str]) -> list[tuple[str, str]]:
    """The pairs that share a run. A folder that cannot be read shares none."""
    runs = {}
    for source in sources[:50]:
        # Work that the server has lost must be asked for again, not passed over.
        with suppress(*() if source.startswith(IN_MEMORY) else (SemieError,)):
            runs[source] = open_results(visit, source).runs
    return [(before, after) for before, after in permutations(runs, 2) if not runs[before].isdisjoint(runs[after])]


@action
def changes(visit: Visit, before: str, after: str) -> FolderChanges:
    old, new = open_results(visit, before), open_results(visit, after)
    if not (found := comparison(old.rows, new.rows)):
        raise SemieError("These two share no problem under the same model, data set, decoder, budget and variant.")
    settings = differences(old.plan.flat(), new.plan.flat()) if old.plan and new.plan else None
    other_problems = len({old.fingerprint, new.fingerprint} - {None}) > 1
    return FolderChanges(found, {before: _about(visit, old), after: _about(visit, new)}, settings, other_problems)


def _hold(visit: Visit, key: str, file: Upload) -> None:
    if not (rows := read_results(file.table())):
        raise SemieError(f"{file.name} has no rows.")
    visit.hold(key, Results(rows), file.name)


def _about(visit: Visit, results: Results) -> FolderAbout:
    request = None if visit.host.public else results.request  # it holds a path, and serves only to resume
    said = cautions(results.folder, len(results.rows)) if results.folder and results.plan else []
    return FolderAbout(results.plan, request, said)
