"""Fits the shipped weights on the tuning halves of the labelled pairs: python -m benchmarks.fit_judges NQ301_FILE

The inputs and thresholds were chosen by cross-validation within those halves, with folds that share no prompt.
"""

import sys
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from benchmarks.pairs import FILES, nq301_pairs, shipped_pairs
from semie.debug.teaching import examples_of, taught
from semie.judges.fitted import KINDS, weights_for
from semie.judges.inputs import INPUTS
from semie.models import Models
from semie.settings import Settings

THRESHOLDS = {"fragments": 0.35, "sentences": 0.5, "answers": 0.55}


def main(nq301: str) -> None:
    models = Models()
    for kind, file in FILES.items():
        pairs = shipped_pairs(file, "tune") + shipped_pairs(file, "foreign-tune")
        pairs += nq301_pairs(Path(nq301), "tune") if kind == "answers" else []
        settings = Settings(**KINDS[kind])
        blank = replace(weights_for(settings), weights=dict.fromkeys(INPUTS, 0.0), threshold=THRESHOLDS[kind])
        settings = replace(settings, judge_weights=blank.text)
        scorer = models.scorer(settings)
        assert scorer
        fitted = taught(blank, examples_of(pairs, models.judge(settings), scorer), pull=0.15)
        Path(str(files("semie.assets")), "judges", f"{kind}.json").write_text(replace(fitted, labels=0).text + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
