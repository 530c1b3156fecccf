"""Trains assets/judges/claims.safetensors again: python -m benchmarks.training.claims FOLDER --work DIRECTORY

FOLDER holds the data that benchmarks/claim_data.py describes. Each round goes on from the one before, and a round whose
file is in DIRECTORY is skipped. Copy the last to assets/judges/claims.safetensors, and then calibrate it:
python -m benchmarks.doubt FOLDER --split tune --calibrate
"""

import argparse
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.claim_data import ragtruth, wikibio
from benchmarks.training.claims.examples import altered, annotated, biographies, generated
from benchmarks.training.lora import Example, train
from semie.engine.catalogue import ADAPTERS
from semie.models import Models


class Round(NamedTuple):
    rate: float
    sound_share: float  # of RAGTruth's sound sentences
    altered: int
    generated: dict[str, int]


ROUNDS = [
    Round(
        1e-3,
        0.35,
        700,
        {
            "record_fact": 4500,
            "statement": 1800,
            "listed": 1000,
            "transcript": 500,
            "arithmetic": 600,
            "conversion": 1000,
            "command": 250,
            "no_claim": 1000,
        },
    ),
]


def examples_for(number: int, folder: Path) -> list[Example]:
    plan, draw, embed = ROUNDS[number - 1], Random(number), Models().embedder()
    answers = ragtruth(folder, "train")
    examples = [
        *annotated(answers, plan.sound_share, draw, embed),
        *biographies(wikibio(folder, "train"), draw, embed),
        *altered(answers, plan.altered, draw, embed),
        *(each for kind, count in plan.generated.items() for each in generated(kind, count, draw, embed)),
    ]
    return draw.sample(examples, len(examples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    args, start = parser.parse_args(), None
    args.work.mkdir(exist_ok=True)
    for number, plan in enumerate(ROUNDS, 1):
        if not (out := args.work / f"round-{number}.safetensors").exists():
            train(ADAPTERS["claims"], examples_for(number, args.folder), out, plan.rate, start)
        start = out


if __name__ == "__main__":
    main()
