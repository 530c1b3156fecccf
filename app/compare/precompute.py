"""Precomputes the Compare tab for a static site: the recorded race, and all results with their lists of problems."""

from semie.app.site.precompute import Precomputer
from semie.view.frames import Json


def make(site: Precomputer) -> None:
    for run in site.ask("race.recorded")["runs"]:
        if not run["header"]["judged"]:
            site.ask("race.afterwards", run=run["id"])
    catalogue = site.ask("benchmarks.catalogue")
    for sources in (*([source] for source in catalogue["own"]), catalogue["recorded"]):
        shown = site.ask("benchmarks.view", sources=sources)
        site.ask("benchmarks.csv", sources=sources)
        for panel in shown["panels"]:
            for points in (panel["points"], panel["ablations"]):
                picks = [_pick(panel["source"], panel | point) for point in points]
                site.ask_each("bench_problems.listing", pick=picks)
                site.ask_each("bench_problems.against", a=picks, b=picks)


def _pick(source: str, point: Json) -> Json:
    return {"source": source} | {name: point[name] for name in ("model", "dataset", "decoder", "budget", "variant")}
