"""The Benchmarks tab: what results folders say, alone or two side by side."""

from contextlib import suppress
from dataclasses import asdict
from itertools import permutations

from semie.app.benchmarks import bench_problems, bench_run  # noqa: F401  (importing registers their actions)
from semie.app.benchmarks.folders import UPLOADED, Results, open_results, own_sources, recorded_sources
from semie.app.server.actions import Key, Piece, Upload, Visit, action
from semie.app.server.visitors import new_key
from semie.bench.results.p_best import LAMBDAS
from semie.bench.results.report import PAPER_METHODS, comparison, overall, points_csv
from semie.bench.results.reported import REPORTED
from semie.bench.results.rows import read_rows
from semie.bench.running.folder import differences
from semie.bench.tasks import TASK_NAMES
from semie.errors import SemieError
from semie.view.frames import Json


@action
def catalogue(visit: Visit) -> Json:
    return {
        "recorded": recorded_sources(),
        "own": own_sources(visit.host),
        "datasets": TASK_NAMES,
        "reported": REPORTED,
        "lambdas": LAMBDAS,
    }


@action
def upload(visit: Visit, file: Upload) -> str:
    """The new source's name."""
    _hold(visit, key := UPLOADED + new_key(), file)
    return key


@action
def restore(visit: Visit, key: Key, pieces: tuple[Piece]) -> None:
    _hold(visit, key, Upload.model_validate_json(pieces[0].text))


@action
def view(visit: Visit, sources: list[str]) -> Json:
    """Folders are never pooled into one plot: their seeds, settings and problems may differ."""
    opened = {source: open_results(visit, source) for source in sources}
    panels: list[Json] = [panel | {"source": source} for source, results in opened.items() for panel in results.panels]
    folders = {source: _about(visit, results) for source, results in opened.items()}
    return {
        "folders": folders,
        "panels": panels,
        "overall": overall([panel["papers"] for panel in panels], PAPER_METHODS),
    }


@action
def csv(visit: Visit, sources: list[str]) -> str:
    shown = view(visit, sources)
    plans = {source: folder["plan"] for source, folder in shown["folders"].items()}
    seeds = {source: plan and plan["settings"]["seed"] for source, plan in plans.items()}
    panels = [panel | {"seed": seeds[panel["source"]]} for panel in shown["panels"]]
    return points_csv(panels, first=("source", "seed")).decode()


@action
def comparable(visit: Visit, sources: list[str]) -> list[tuple[str, str]]:
    """The pairs that share a run. A folder that cannot be read shares none."""
    runs = {}
    for source in sources[:50]:
        # An upload that is lost must be asked for again, not passed over.
        with suppress(*() if source.startswith(UPLOADED) else (SemieError,)):
            runs[source] = open_results(visit, source).runs
    return [(before, after) for before, after in permutations(runs, 2) if not runs[before].isdisjoint(runs[after])]


@action
def changes(visit: Visit, before: str, after: str) -> Json:
    old, new = open_results(visit, before), open_results(visit, after)
    if not (found := comparison(old.rows, new.rows)):
        raise SemieError("These two share no problem under the same model, data set, decoder, budget and variant.")
    return {
        "changes": found,
        "folders": {before: _about(visit, old), after: _about(visit, new)},
        "settings": differences(old.plan, new.plan) if old.plan and new.plan else None,
        "otherProblems": bool(old.plan and new.plan and old.fingerprint != new.fingerprint),
    }


def _hold(visit: Visit, key: str, file: Upload) -> None:
    if not (rows := read_rows(file.data(), file.name)):
        raise SemieError(f"{file.name} has no rows.")
    visit.hold(key, Results(None, rows, None, None), file.name)


def _about(visit: Visit, results: Results) -> Json:
    request = None if visit.host.public else results.request  # it holds a path, and serves only to resume
    return {"plan": results.plan and asdict(results.plan), "request": request and asdict(request)}
