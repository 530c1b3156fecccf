"""Measures the judge's time in default runs of SEMIE, beside that of another release."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.rig import prompt
from benchmarks.table import Row
from semie import load_trace
from semie.trace import Cost

PROMPTS = (prompt(), "Who was Ada Lovelace?", "How can I keep my kitchen tidy?")
TARGET = 0.5


def measure(other_release: str | None) -> Row:
    """Returns the judge's time for a step, compared with the `semie` command of another release if one is given.

    The two take turns, prompt by prompt. The time is per step, because their runs may differ in length.
    """
    commands = [[sys.executable, "-m", "semie"], *([shlex.split(other_release)] if other_release else [])]
    costs, steps = [Cost()] * len(commands), [0] * len(commands)
    for text in PROMPTS:
        for place, command in enumerate(commands):
            with tempfile.TemporaryDirectory() as folder:
                words = ["run", text, "--max-tokens", "100", "--out", "run.json"]
                subprocess.run([*command, *words], cwd=folder, check=True, capture_output=True)
                trace = load_trace(Path(folder, "run.json"))
            costs[place] += trace.cost
            steps[place] += len(trace.steps)
    ours, *theirs = (1000 * cost.judge_seconds / taken for cost, taken in zip(costs, steps, strict=True))
    work, measured = (
        "The judge's time in a step",
        f"{ours:.0f} ms, {costs[0].judge_seconds / costs[0].seconds:.0%} of it",
    )
    if not theirs:
        return Row(work, f"{steps[0]} steps", measured)
    ratio = ours / theirs[0]
    return Row(
        work, f"the other release's {theirs[0]:.0f} ms", f"{ratio:.2f}×: {measured}", f"{TARGET}×", ratio <= TARGET
    )
