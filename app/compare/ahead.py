"""Compare on a site: the recorded race, and the package's results and the host's, down to each point's problems."""

from semie.app.site.ahead import Ahead
from semie.view.frames import Json


def make(ahead: Ahead) -> None:
    for run in ahead.ask("race.recorded")["runs"]:
        if not run["header"]["judged"]:
            ahead.ask("race.afterwards", run=run["id"])
    catalogue = ahead.ask("benchmarks.catalogue")
    for sources in (*([source] for source in catalogue["own"]), catalogue["recorded"]):
        shown = ahead.ask("benchmarks.view", sources=sources)
        ahead.ask("benchmarks.csv", sources=sources)
        for panel in shown["panels"]:
            for kin in (panel["points"], panel["ablations"]):
                picks = [_pick(panel["source"], panel | point) for point in kin]
                ahead.ask_each("bench_problems.listing", pick=picks)
                ahead.ask_each("bench_problems.against", a=picks, b=picks)


def _pick(source: str, point: Json) -> Json:
    return {"source": source} | {name: point[name] for name in ("model", "dataset", "decoder", "budget", "variant")}
