"""Measures the CPU time and peak memory of `semie cluster` as the questions grow: python -m benchmarks.questions

The judge is `exact` and every sample differs, so that each pair gets a verdict and no model hides the rest of the work.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (250, 500, 1000, 2000)


def write_samples(path: Path, questions: int) -> None:
    generator = random.Random(0)
    with path.open("w") as file:
        for number in range(questions):
            for place in range(11):
                text = f"The answer to question {number} is {generator.random()}."
                row = {"question": f"Question {number}?", "text": text, "logprob": -generator.random(), "tokens": 12}
                print(json.dumps(row | {"is_answer": place == 0, "correct": number % 2 == 0}), file=file)


def main() -> None:
    print("| Questions | CPU seconds | Peak MB |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for questions in SIZES:
            write_samples(Path(folder, "samples.jsonl"), questions)
            words = ["cluster", "samples.jsonl", "--judge", "exact", "--json", "--csv", "out.csv"]
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([sys.executable, "-m", "semie", *words], cwd=folder, stdout=quiet, stderr=quiet)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"semie cluster failed on {questions} questions.")
            print(f"| {questions:,} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f} |")


if __name__ == "__main__":
    main()
