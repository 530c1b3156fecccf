"""Fits the shipped weights, after the adapters: python -m benchmarks.training.weights NQ301_FILE [KIND…]

This calibrates the judge, so it uses the check split, which no adapter was trained on. The plain weights serve a model
that a user names, and no adapter touches their inputs.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from benchmarks.training import labelled
from benchmarks.training.amounts import amounts
from benchmarks.training.labelled import Labelled
from semie.explain.pairs import LabelledPair
from semie.explain.teaching import examples_of, taught
from semie.judges.fitted import KINDS, Weights
from semie.judges.inputs import INPUTS, MODEL_INPUTS
from semie.judges.reader import Kind
from semie.models import Models
from semie.settings import Settings


def fit(name: str, kind: Kind, start: dict[str, float], pull: float, pairs: Iterable[Labelled], models: Models) -> None:
    """Fits a judge's weights on the pairs of one kind, from `start`, and writes them to assets/judges/NAME.json."""
    weights = Weights("semie-judge", 2, kind, 0.5, 0, dict.fromkeys(INPUTS, 0.0) | start)
    # With a threshold of 1 nothing merges, so no pair is left out for its earlier sentences.
    judge = models.judge(Settings(**KINDS[kind], judge_weights=weights.text, threshold=1))
    own = [LabelledPair(pair.group, pair.samples, pair.same) for pair in pairs if pair.kind == kind]
    fitted = replace(taught(weights, examples_of(own, judge), pull), labels=0)
    Path(str(files("semie.assets")), "judges", f"{name}.json").write_text(fitted.text + "\n")


def main(nq301: str, *kinds: str) -> None:
    models = Models()
    short = [*labelled.look_alikes(), *labelled.nq301(Path(nq301))]
    everything = [*short, *labelled.drawn_steps(), *labelled.near_misses(), *labelled.solutions(), *amounts()]
    for kind in KINDS:
        if not kinds or kind in kinds:
            fit(kind, kind, {"trained model": 4}, 1.0, (pair for pair in everything if pair.split == "check"), models)
        if not kinds or f"plain-{kind}" in kinds:
            start = {name: float(INPUTS[name]) for name in MODEL_INPUTS["plain"]}
            fit(f"plain-{kind}", kind, start, 0.15, (pair for pair in short if pair.split != "test"), models)


if __name__ == "__main__":
    main(*sys.argv[1:])
