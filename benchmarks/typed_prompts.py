"""Compares what Explore may add to a typed prompt, and SEMIE with SEMIE+, on 40 prompts of five kinds.

A language model wrote the prompts as an audience might, before any of them was run. Run this with
python -m benchmarks.typed_prompts [--dtype bfloat16].
"""

import argparse
import json
from pathlib import Path
from statistics import median

from semie.answers.grader import grade
from semie.app.form import PROMPT_ENDINGS
from semie.engine.catalogue import CPU_MODEL
from semie.models import Models
from semie.questions.curves import auroc, tally
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Trace

PROMPTS = Path(__file__).with_suffix(".jsonl")
CHOICES = [*(("semie-plus", ending) for ending in PROMPT_ENDINGS), ("semie", "Short answer")]
MOST_TOKENS = 150  # tokens in an answer; this limit keeps the whole table to a quarter of an hour
COLUMNS = (
    "Decoder",
    "Added",
    "Facts right",
    "Sums right",
    "AUROC, known against invented",
    "Median steps",
    "Median tokens",
    "Ended in time",
)


def run_all(prompts: list[str], settings: Settings, models: Models) -> list[Trace]:
    engine = models.engine(CPU_MODEL, settings.dtype)
    runs = [Run.of(new_trace(engine, prompt, settings), engine, models.judge) for prompt in prompts]
    for first in range(0, len(runs), 10):
        Batch(engine, runs[first : first + 10]).finish()
    return [run.trace for run in runs]


def figures(rows: list[dict[str, str]], traces: list[Trace], models: Models) -> list[str]:
    """Returns the table's cells for one choice. The AUROC scores each run by its highest semantic entropy."""

    def right(kind: str) -> str:
        grades = [
            grade(trace.answer.text, [row["answer"]], row["prompt"], models.read).right
            for row, trace in zip(rows, traces, strict=True)
            if row["kind"] == kind and trace.answer
        ]
        return f"{grades.count(True)} of {len(grades)}"

    facts = [(row, trace) for row, trace in zip(rows, traces, strict=True) if row["kind"] in ("known", "invented")]
    highest = [round(max(step.semantic_entropy for step in trace.steps), 6) for _, trace in facts]
    return [
        right("known"),
        right("sum"),
        f"{auroc(tally(highest, [row['kind'] == 'known' for row, _ in facts])):.2f}",
        f"{median(len(trace.steps) for trace in traces):g}",
        f"{median(trace.cost.generated_tokens for trace in traces):.0f}",
        f"{sum(bool(trace.answer and trace.answer.finished) for trace in traces)} of {len(traces)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype")
    dtype, models = parser.parse_args().dtype, Models()
    rows = [json.loads(line) for line in PROMPTS.read_text(encoding="utf-8").splitlines()]
    print(f"| {' | '.join(COLUMNS)} |\n" + "| --- " * len(COLUMNS) + "|")
    for decoder, ending in CHOICES:
        prompts = [f"{row['prompt']} {PROMPT_ENDINGS[ending]}".strip() for row in rows]
        traces = run_all(prompts, Settings(decoder=decoder, dtype=dtype, max_tokens=MOST_TOKENS), models)
        print(f"| {' | '.join([decoder, ending, *figures(rows, traces, models)])} |", flush=True)


if __name__ == "__main__":
    main()
