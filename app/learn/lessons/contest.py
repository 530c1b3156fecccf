"""Lesson 10: a small benchmark on toy problems, which teaches how to read a frontier and P(best)."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from semie.app.learn.lessons.toy import LENGTH, SENTENCES, meaning, meaning_masses, toy_run
from semie.bench.results.report import report
from semie.bench.results.rows import ResultRow
from semie.settings import Settings

DECODERS = ("semie", "greedy", "best-of-n", "beam")
SILENT = "Silence"  # a decoder that writes nothing, and so is free and always wrong
PROBLEMS = 60
# One branch, so that SEMIE answers with its heaviest meaning. The other decoders pin their own width.
_SETTINGS = Settings(budget=4, max_width=1, rollouts=12, estimator="distinct", lookahead=LENGTH, max_tokens=LENGTH)


@cache
def toy_rows() -> tuple[ResultRow, ...]:
    """Runs every decoder on every toy problem, and returns the result rows.

    Each problem is the toy model with randomly perturbed probabilities. Its likeliest meaning counts as right, which is
    SEMIE's best case.
    """
    generator = np.random.default_rng(0)
    rows = []
    for problem in range(PROBLEMS):
        probabilities = generator.dirichlet([25 * probability for probability in SENTENCES.values()])
        sentences = dict(zip(SENTENCES, probabilities.tolist(), strict=True))
        truth, _ = max(meaning_masses(sentences).items(), key=lambda item: item[1])
        for decoder in DECODERS:
            trace = toy_run(replace(_SETTINGS, decoder=decoder, seed=problem), sentences).finish()
            correct = trace.answer is not None and meaning(trace.answer.text) == truth
            tokens = trace.cost.generated_tokens
            rows.append(ResultRow("toy", "toy", str(problem), decoder, _SETTINGS.budget, correct, tokens))
    return tuple(rows)


@cache
def contest(with_silence: bool) -> dict[str, Any]:
    """Returns the panel that `semie report` gives for the toy rows, optionally with a decoder that writes nothing."""
    rows = list(toy_rows())
    if with_silence:
        rows += [ResultRow("toy", "toy", str(n), SILENT, _SETTINGS.budget, False, 0) for n in range(PROBLEMS)]
    reported = report(rows, sorted({row.decoder for row in rows}))
    return reported["panels"][0] | {"lambdas": reported["lambdas"], "problems": PROBLEMS}
