"""Draws steps of real runs to be labelled: python -m benchmarks.training.draw_steps MODEL > steps.jsonl

No judge reads the samples, so a label cannot lean on a verdict. Every fourth prompt of prompts.json is held out for
the test. The three models share out the prompts differently for each kind of text.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from semie.engine.base import Engine
from semie.engine.catalogue import CPU_MODEL, GPU_MODEL, SMALLEST_MODEL
from semie.explain.rejudge import cases_of
from semie.judges.base import Sample
from semie.models import Models
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Trace

MODELS = {SMALLEST_MODEL: 0.25, CPU_MODEL: 0.6, GPU_MODEL: 0.15}  # each one's share of the prompts
RUNS = {
    "sentences": Settings(
        decoder="semie-plus", judge="exact", budget=6, max_width=2, max_tokens=64, pick="score", temperature=0.7
    ),
    "fragments": Settings(judge="exact", budget=3, max_tokens=45),
    "answers": Settings(decoder="best-of-n", budget=6, max_tokens=64, temperature=0.8),
}
BRIEF = " Answer in one brief sentence."
_RUNS_AT_ONCE = 12
_MOST_SAMPLES = 7


class Prompt(NamedTuple):
    topic: str
    split: str
    text: str


def prompts_for(model: str, kind: str) -> Iterator[Prompt]:
    """Yields this model's share of the prompts for one kind of text."""
    for topic, own in json.loads(Path(__file__).with_name("prompts.json").read_bytes()).items():
        for place, text in enumerate(own):
            draw = random.Random(f"{kind} {text}")
            if draw.choices(list(MODELS), list(MODELS.values())) == [model]:
                is_brief = topic != "code" and draw.random() < (0.7 if kind == "answers" else 0.4)
                yield Prompt(topic, "test" if place % 4 == 3 else "tune", text + BRIEF * is_brief)


def finished_runs(prompts: list[Prompt], kind: str, engine: Engine, models: Models) -> list[Trace]:
    runs = [Run(new_trace(engine, each.text, RUNS[kind]), engine, models.judge(RUNS[kind])) for each in prompts]
    Batch(engine, runs).finish()
    return [run.trace for run in runs]


def steps_of(trace: Trace, kind: str) -> list[list[Sample]]:
    """Returns the samples of up to three steps that have more than one.

    For sentences these are the run's first steps, and for fragments random ones. Whole answers make one step.
    """
    draw = random.Random(trace.prompt)
    if kind == "answers":
        steps = [[Sample(beam.text, finished=beam.finished) for beam in trace.final_beams]]
    else:
        steps = [list(case.samples) for case in cases_of(trace)]
    steps = [draw.sample(step, min(len(step), _MOST_SAMPLES)) for step in steps if len(step) > 1]
    return draw.sample(steps, min(len(steps), 3)) if kind == "fragments" else steps[:3]


def main(model: str) -> None:
    models = Models()
    engine = models.engine(model, "bfloat16")
    for kind in RUNS:
        prompts = list(prompts_for(model, kind))
        for start in range(0, len(prompts), _RUNS_AT_ONCE):
            some = prompts[start : start + _RUNS_AT_ONCE]
            for prompt, trace in zip(some, finished_runs(some, kind, engine, models), strict=True):
                for step in steps_of(trace, kind):
                    about: dict[str, Any] = {"kind": kind, "split": prompt.split, "topic": prompt.topic}
                    about |= {"model": model.partition("/")[2], "question": prompt.text}
                    samples = [[sample.prefix, sample.text, sample.finished] for sample in step]
                    print(json.dumps(about | {"samples": samples}, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
