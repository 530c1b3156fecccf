"""The Compare tab's actions for choosing, uploading and plotting benchmark results."""

from dataclasses import dataclass
from typing import Any

from semie.app.compare.folders import (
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
from semie.bench.results.report import PAPER_METHODS, Overall, overall, points_csv
from semie.bench.results.reported import REPORTED
from semie.bench.results.rows import read_results
from semie.bench.running.folder import cautions
from semie.bench.running.plan import Plan
from semie.bench.tasks import TASK_NAMES
from semie.errors import SemieError


@dataclass(frozen=True)
class Catalogue:
    """The results and data sets that the visitor can choose from, and the figures that the paper reports."""

    recorded: list[str]
    own: list[str]
    datasets: tuple[str, ...]
    reported: dict[str, Any]
    lambdas: list[float]


@dataclass(frozen=True)
class FolderAbout:
    """A results folder's plan, and any cautions about reading its rows."""

    plan: Plan | None
    cautions: list[str]


@dataclass(frozen=True)
class BenchView:
    folders: dict[str, FolderAbout]
    panels: list[FolderPanel]
    overall: Overall


@action
def catalogue(visit: Visit) -> Catalogue:
    return Catalogue(recorded_sources(), own_sources(visit.host), TASK_NAMES, REPORTED, list(LAMBDAS))


@action
def upload(visit: Visit, file: Upload) -> str:
    """Reads an uploaded table of results, and returns the key by which it can be used as a source."""
    _hold(visit, key := UPLOADED + new_key(), file)
    return key


@action
def restore(visit: Visit, key: Key, pieces: tuple[Piece]) -> None:
    """Reads an uploaded table again from the browser's copy, after the server has dropped it."""
    _hold(visit, key, Upload.model_validate_json(pieces[0].text))


@action
def view(visit: Visit, sources: list[str]) -> BenchView:
    """Returns a panel for each model and data set in each source, and a ranking over all of them.

    Sources are never pooled into one plot, because their seeds, settings and problems may differ.
    """
    opened = {source: open_results(visit, source) for source in sources}
    panels: list[FolderPanel] = [{**panel, "source": source} for source in opened for panel in opened[source].panels]
    folders = {source: _about(results) for source, results in opened.items()}
    return BenchView(folders, panels, overall([panel["papers"] for panel in panels], PAPER_METHODS))


@action
def csv(visit: Visit, sources: list[str]) -> str:
    """Returns the plotted points of these sources as CSV."""
    shown = view(visit, sources)
    seeds = {source: folder.plan and folder.plan.settings.seed for source, folder in shown.folders.items()}
    panels = [{**panel, "seed": seeds[panel["source"]]} for panel in shown.panels]
    return points_csv(panels, first=("source", "seed")).decode()


def _hold(visit: Visit, key: str, file: Upload) -> None:
    if not (rows := read_results(file.table())):
        raise SemieError(f"{file.name} has no rows.")
    visit.hold(key, Results(rows), file.name)


def _about(results: Results) -> FolderAbout:
    said = cautions(results.folder, len(results.rows)) if results.folder and results.plan else []
    return FolderAbout(results.plan, said)
