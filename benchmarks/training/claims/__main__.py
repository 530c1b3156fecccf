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
from benchmarks.training.claims import generated as kinds
from benchmarks.training.claims.examples import altered, annotated, biographies, biographies_altered, generated
from benchmarks.training.lora import Example, train
from semie.engine.catalogue import ADAPTERS
from semie.models import Models


class Round(NamedTuple):
    """The learning rate and the mix of examples for one round of training."""

    rate: float
    sound_share: float  # the share of RAGTruth's sound sentences to use
    altered: int
    biographies_altered: int


ROUNDS = [Round(1e-3, 0.35, 700, 0), Round(8e-4, 0.4, 400, 400)]
# How many examples of each kind are generated for each round. Later rounds have more of what went wrong on tuning data.
GENERATED = {
    kinds.record_fact: (4500, 4000),
    kinds.statement: (1800, 1500),
    kinds.listed: (1000, 900),
    kinds.transcript: (500, 150),
    kinds.arithmetic: (600, 1000),
    kinds.conversion: (1000, 900),
    kinds.command: (250, 150),
    kinds.promise: (0, 300),
    kinds.records_listed: (0, 500),
    kinds.no_claim: (1000, 600),
}


def examples_for(number: int, folder: Path) -> list[Example]:
    """Returns the shuffled training examples for a round, counted from 1."""
    plan, draw, embed = ROUNDS[number - 1], Random(number), Models().embedder()
    answers = ragtruth(folder, "train")
    examples = [
        *annotated(answers, plan.sound_share, draw, embed),
        *biographies(wikibio(folder, "train"), draw, embed),
        *biographies_altered(wikibio(folder, "train"), plan.biographies_altered, draw, embed),
        *altered(answers, plan.altered, draw, embed),
        *(each for kind, counts in GENERATED.items() for each in generated(kind, counts[number - 1], draw, embed)),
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
