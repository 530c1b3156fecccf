"""Draws whole solutions of word problems: python -m benchmarks.training.draw_solutions > solutions.jsonl

They need no labelling: two are the same if they end on the same number, and one is right if that is the gold. The
problems are the first of the built-in ones, on which no result is reported.
"""

import json

from semie.answers.numeric import extract_number
from semie.bench.tasks.word_templates import word_problems
from semie.engine.catalogue import CPU_MODEL
from semie.models import Models
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings

SETTINGS = Settings(decoder="best-of-n", judge="exact", budget=5, max_tokens=170, temperature=0.8)
_PROBLEMS, _RUNS_AT_ONCE = 96, 12


def main() -> None:
    models, problems = Models(), word_problems(_PROBLEMS)
    engine = models.engine(CPU_MODEL, "bfloat16")
    for start in range(0, _PROBLEMS, _RUNS_AT_ONCE):
        some = problems[start : start + _RUNS_AT_ONCE]
        runs = [Run(new_trace(engine, each.question, SETTINGS), engine, models.judge(SETTINGS)) for each in some]
        Batch(engine, runs).finish()
        for place, (problem, run) in enumerate(zip(some, runs, strict=True)):
            by_number: dict[str, list[str]] = {}
            for beam in run.trace.final_beams:
                if beam.finished and (number := extract_number(beam.text, problem.question)):
                    by_number.setdefault(number, []).append(beam.text)
            about = {"split": "test" if place % 4 == 3 else "tune", "question": problem.question}
            print(json.dumps(about | {"gold": problem.answer, "solutions": by_number}), flush=True)


if __name__ == "__main__":
    main()
