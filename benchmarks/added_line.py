"""Measures which line is best to add to a user's own problems: python -m benchmarks.added_line SVAMP_FILE

It grades the greedy answers of SmolLM2-360M-Instruct, with T=200, to every seventh of SVAMP's first 700 problems.
"""

import sys

from semie.bench.tasks import open_task
from semie.bench.tasks.problem import STEP_BY_STEP
from semie.engine.catalogue import CPU_MODEL
from semie.judges.controls import NO_CLUSTERING
from semie.models import Models
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings

LINES = ("", 'End with "The answer is" and your answer.', STEP_BY_STEP)


def main(file: str) -> None:
    task, engine, greedy = (
        open_task(f"custom={file}"),
        Models().engine(CPU_MODEL),
        Settings(decoder="greedy", max_tokens=200),
    )
    problems = task.problems()[:700:7]
    print(f"| Added line | Right of {len(problems)} | Cut at T |\n| --- | --- | --- |")
    for line in LINES:
        prompts = (f"{problem.question}\n\n{line}".strip() for problem in problems)
        runs = [Run(new_trace(engine, prompt, greedy), engine, NO_CLUSTERING) for prompt in prompts]
        for first in range(0, len(runs), 16):
            Batch(engine, runs[first : first + 16]).finish()
        answers = [answer for run in runs if (answer := run.trace.answer)]
        right = sum(bool(task.grade(own, answer.text).right) for own, answer in zip(problems, answers, strict=True))
        print(f"| {line or 'None'} | {right} | {sum(not answer.finished for answer in answers)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
