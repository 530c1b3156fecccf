"""Records the runs of recordings/index.json again: python -m semie.assets.record [NAME…]

The name `race` stands for all lanes of the recorded race.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from semie.app.server.recordings import AFTERWARDS_FILE
from semie.bench.tasks.custom import one_question
from semie.engine.catalogue import CPU_MODEL
from semie.explain.evidence import embedding_map, fully_judged
from semie.explain.rejudge import cases_of
from semie.forking.along_answer import Forking
from semie.forking.endings import Finishing
from semie.judges.nli_model import NliModel
from semie.models import Models
from semie.search.afterwards import AS_SEMIE, meanings_afterwards
from semie.search.decoders import uses_judge
from semie.search.run import Batch, Run, new_trace
from semie.settings import DECODERS, Settings
from semie.trace import Trace
from semie.trace.file import save_trace

FOLDER = Path(__file__).parent / "recordings"


def main(names: list[str]) -> None:
    index = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
    entries = {entry["name"]: entry for entry in index["runs"]} | {"race": index["race"]}
    if unknown := set(names) - entries.keys():
        sys.exit(f"There is no recording named {min(unknown)}. Choose from {', '.join(entries)}.")
    models = Models()
    for name in names or entries:
        for judge in ("fragments", "answers"):  # clear the score caches, or a later recording would look faster
            cast(NliModel, models.nli(judge)).forget()
        traces = race(entries[name], models) if name == "race" else {name: one_run(entries[name], models)}
        for file, trace in traces.items():
            save_trace(with_evidence(trace, models), FOLDER / f"{file}.json.gz")
            print(f"{file}: {len(trace.steps)} steps in {trace.cost.seconds:.0f} s", flush=True)


def one_run(entry: dict[str, Any], models: Models) -> Trace:
    """Decodes the run that an entry of index.json describes, with any endings that it asks for."""
    engine = models.engine(entry.get("model", CPU_MODEL))
    trace = Run.of(new_trace(engine, entry["prompt"], Settings(**entry["settings"])), engine, models.judge).finish()
    if entry.get("forks"):
        forking = Forking(trace, engine, models.judge)
        forking.finish()
        return forking.trace
    endings = entry.get("endings")
    return with_endings(trace, endings["step"] - 1, endings["runs"], models) if endings else trace


def race(entry: dict[str, Any], models: Models) -> dict[str, Trace]:
    """Runs every decoder on the race's prompt, and returns the traces by file name.

    It also writes the meanings of the baselines' branches to lane-meanings.json.
    """
    engine = models.engine(CPU_MODEL)
    task, problem = one_question(entry["expected"], entry["prompt"])
    lanes = (Settings(decoder=name, **entry["settings"]) for name in DECODERS)
    starts = (new_trace(engine, entry["prompt"], lane, answer_form=task.answer_form(problem)) for lane in lanes)
    runs = [Run.of(trace, engine, models.judge) for trace in starts]
    Batch(engine, runs).finish()
    traces = {f"lane-{run.trace.decoder}": run.trace for run in runs}
    baselines = {name: trace for name, trace in traces.items() if not uses_judge(trace.settings)}
    meanings = {name: meanings_afterwards(trace, models.judge(AS_SEMIE)) for name, trace in baselines.items()}
    (FOLDER / AFTERWARDS_FILE).write_text(json.dumps(meanings) + "\n", encoding="utf-8")
    return traces


def with_endings(trace: Trace, index: int, runs: int, models: Models) -> Trace:
    """Returns the trace after continuing every rollout of step `index` to its end, `runs` times each."""
    steps = list(trace.steps)
    places = range(len(steps[index].candidates))
    endings = Finishing(trace, index, places, runs, models.engine(trace.model), models.judge).finish()
    steps[index] = replace(steps[index], endings=endings)
    return replace(trace, steps=tuple(steps))


def with_evidence(trace: Trace, models: Models) -> Trace:
    """Adds every pair's scores and the map's positions to each judged step, so that the debugger needs no model."""
    if not uses_judge(trace.settings):
        return trace
    judge = models.judge(trace.settings)
    steps = (
        replace(fully_judged(case, judge, models.nli), map=embedding_map(case.samples, models.embedder()))
        for case in cases_of(trace)
    )
    return replace(trace, steps=tuple(steps))


if __name__ == "__main__":
    main(sys.argv[1:])
