"""The Benchmarks tab: what results folders say, alone or two side by side."""

from dataclasses import asdict

from semie.app.benchmarks import bench_problems, bench_run  # noqa: F401  (importing registers their actions)
from semie.app.benchmarks.folders import Results, open_results, own_sources, recorded_sources
from semie.app.form import Fields, on, view_of
from semie.app.server.actions import Visit, action
from semie.bench.results.p_best import LAMBDAS
from semie.bench.results.report import comparison, default_methods, overall, points_csv
from semie.bench.results.reported import REPORTED
from semie.bench.running.folder import differences
from semie.bench.tasks import TASK_NAMES
from semie.errors import SemieError
from semie.view.frames import Json


def build(settings: Fields) -> None:
    on(view_of("benchmarks").submit, "benchRun.start", settings)


@action
def catalogue(visit: Visit) -> Json:
    return {
        "recorded": recorded_sources(),
        "own": own_sources(visit.host),
        "private": not visit.host.public,
        "datasets": TASK_NAMES,
        "reported": REPORTED,
        "lambdas": LAMBDAS,
    }


@action
def view(visit: Visit, sources: list[str]) -> Json:
    """Folders are never pooled into one plot: their seeds, settings and problems may differ."""
    opened = {source: open_results(visit.host, source) for source in sources}
    panels = [panel | {"source": source} for source, results in opened.items() for panel in results.panels]
    methods = default_methods({method for panel in panels for method in panel["p_best"]})
    folders = {source: _about(results) for source, results in opened.items()}
    return {"folders": folders, "panels": panels, "overall": overall(panels, methods)}


@action
def csv(visit: Visit, sources: list[str]) -> str:
    shown = view(visit, sources)
    plans = {source: folder["plan"] for source, folder in shown["folders"].items()}
    seeds = {source: plan and plan["settings"]["seed"] for source, plan in plans.items()}
    panels = [panel | {"seed": seeds[panel["source"]]} for panel in shown["panels"]]
    return points_csv(panels, first=("source", "seed")).decode()


@action
def changes(visit: Visit, before: str, after: str) -> Json:
    old, new = open_results(visit.host, before), open_results(visit.host, after)
    if not (found := comparison(old.rows, new.rows)):
        raise SemieError("These two share no problem under the same model, data set, decoder, budget and variant.")
    return {
        "changes": found,
        "folders": {before: _about(old), after: _about(new)},
        "settings": differences(old.plan, new.plan) if old.plan and new.plan else None,
        "otherProblems": bool(old.plan and new.plan and old.fingerprint != new.fingerprint),
    }


def _about(results: Results) -> Json:
    request = results.request
    return {"plan": results.plan and asdict(results.plan), "request": request and asdict(request)}
