"""Records the runs of recordings/index.json again: python -m semie.assets.record"""

import json
from dataclasses import replace
from pathlib import Path

from semie.debug.evidence import embedding_map, fully_judged
from semie.debug.rejudge import cases_of
from semie.engine.catalogue import CPU_MODEL
from semie.judges.nli_model import NliModel
from semie.models import Models
from semie.search.decoders import uses_judge
from semie.search.run import Batch, Run, new_trace
from semie.settings import USUAL_DECODERS, Settings
from semie.trace import Trace
from semie.trace.file import save_trace

FOLDER = Path(__file__).parent / "recordings"


def main() -> None:
    index = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
    models = Models()
    engine = models.engine(CPU_MODEL)

    nli = models.nli()
    assert isinstance(nli, NliModel)

    def start(prompt: str, settings: Settings) -> Run:
        nli.forget()  # or an earlier recording's pairs would make this one look faster
        trace = new_trace(engine, prompt, settings)
        return Run.of(trace, engine, models.judge)

    for entry in index["runs"]:
        _save(entry["name"], start(entry["prompt"], Settings(**entry["settings"])).finish(), models)
    race = index["race"]
    runs = {decoder: start(race["prompt"], Settings(decoder=decoder, **race["settings"])) for decoder in USUAL_DECODERS}
    Batch(engine, runs.values()).finish()
    for decoder, run in runs.items():
        _save(f"race-{decoder}", run.trace, models)


def _save(name: str, trace: Trace, models: Models) -> None:
    """SEMIE's steps get every pair's scores and the map's positions, so that the debugger needs no model."""
    if uses_judge(trace.settings):
        judge = models.judge(trace.settings)
        steps = tuple(
            replace(fully_judged(case, judge, models.nli()), map=embedding_map(case.samples, models.embedder()))
            for case in cases_of(trace)
        )
        trace = replace(trace, steps=steps)
    save_trace(trace, FOLDER / f"{name}.json.gz")
    print(f"{name}: {len(trace.steps)} steps in {trace.cost.seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
