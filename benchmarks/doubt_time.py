"""Times the check of an answer with its source: python -m benchmarks.doubt_time FOLDER [--against PYTHON]

FOLDER holds the data that claim_data.py describes. PYTHON is the interpreter of an environment that has another release
installed. The two take turns on the same answers, so that a busy machine slows both alike. Times are CPU seconds on
one thread, and intervals are 95%, from resampling the answers, each of which has a source of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from benchmarks.claim_data import LabelledAnswer, ragtruth
from semie.questions.curves import RESAMPLES

# This script uses only the public interface, which every release has. Its first check loads the models, and is not
# timed.
_TIMER = """
import json, sys, time, semie
semie.cluster(["It sails at noon. Dogs ride free."], context=" ".join(f"Pier {n} is open." for n in range(600)))
for line in sys.stdin:
    answer, question, source = json.loads(line)
    started = time.process_time()
    semie.cluster([answer], question, context=source)
    print(time.process_time() - started, flush=True)
"""


def one_for_each_source(answers: list[LabelledAnswer]) -> list[LabelledAnswer]:
    """Picks one answer for each source, rotating through the models that wrote them."""
    groups: dict[str, list[LabelledAnswer]] = {}
    for answer in answers:
        groups.setdefault(answer.group, []).append(answer)
    return [own[at % len(own)] for at, own in enumerate(groups.values())]


def seconds_for(answers: list[LabelledAnswer], pythons: list[str]) -> NDArray[np.float64]:
    """Times each answer's check under each interpreter, and returns the seconds as an array of [answers, pythons]."""
    with ExitStack() as stack:
        # Run outside this clone, or every interpreter would import the clone's package.
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        environment, pipe = os.environ | {"OMP_NUM_THREADS": "1"}, subprocess.PIPE
        timers = [
            stack.enter_context(
                subprocess.Popen([each, "-c", _TIMER], stdin=pipe, stdout=pipe, text=True, cwd=folder, env=environment)
            )
            for each in pythons
        ]
        return np.array([[_timed(answer, timer) for timer in timers] for answer in tqdm(answers, disable=None)])


def _timed(answer: LabelledAnswer, timer: subprocess.Popen[str]) -> float:
    assert timer.stdin and timer.stdout
    print(json.dumps([answer.answer, answer.question, answer.source]), file=timer.stdin, flush=True)
    return float(timer.stdout.readline() or sys.exit("The check failed, for the reason above."))


def with_interval(figure: float, resampled: NDArray[np.float64]) -> str:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{figure:.2f} ({low:.2f}–{high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", metavar="PYTHON", type=Path)
    parser.add_argument("--every", metavar="N", type=int, default=1, help="time only every Nth source")
    args = parser.parse_args()
    pythons = [sys.executable, *([str(args.against.absolute())] if args.against else [])]
    seconds = seconds_for(one_for_each_source(ragtruth(args.folder, "test"))[:: args.every], pythons)
    resamples = np.random.default_rng(0).integers(len(seconds), size=(RESAMPLES, len(seconds)))
    means, resampled = seconds.mean(0), seconds[resamples].mean(1)
    print(f"CPU seconds for an answer with its source, over {len(seconds)}: {with_interval(means[0], resampled[:, 0])}")
    if args.against:
        print(f"With the other release: {with_interval(means[1], resampled[:, 1])}")
        print(f"Ratio: {with_interval(means[0] / means[1], resampled[:, 0] / resampled[:, 1])}")


if __name__ == "__main__":
    main()
