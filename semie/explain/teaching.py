"""Fits the judge's weights to a user's labels. app/clusters/learning.js does the same, for a page with no server."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from semie.explain.pairs import LabelledPair
from semie.judges.base import Compared, Judge, verdicts_on
from semie.judges.fitted import Weights
from semie.judges.inputs import INPUTS, inputs
from semie.trace import Verdict

_SWEEPS, _FOLDS = 200, 10


class Example(NamedTuple):
    inputs: list[float]
    same: bool


def is_teachable(verdict: Verdict) -> bool:
    """Returns whether other weights could change the verdict.

    They cannot for equal texts, which always merge, or for conflicting branches, which never do.
    """
    return verdict.contributions is not None and (not verdict.history or verdict.history.same)


def examples_of(pairs: Sequence[LabelledPair], judge: Judge) -> list[Example]:
    """Judges the pairs, and returns a training example for each pair whose verdict the weights decide."""
    verdicts = verdicts_on([pair.samples for pair in pairs], judge)
    examples = []
    for pair, verdict in zip(pairs, verdicts, strict=True):
        if is_teachable(verdict):
            first, second = verdict.texts or (judge.reading(sample) or "" for sample in pair.samples)
            examples.append(Example(inputs(Compared(first, second, pair.samples[0].question), verdict), pair.same))
    return examples


def taught(start: Weights, examples: Sequence[Example], pull: float = 0.6) -> Weights:
    """Returns the weights fitted to the examples by logistic regression, using coordinate descent from `start`.

    `pull` is the strength of a penalty on the squared distance from `start`. Each weight keeps the sign that INPUTS
    allows it.
    """
    rows, same = _arrays(examples)
    # Limit each class's total weight to about three times the other's. With labels of one class only, the judge
    # would otherwise learn always to give that class.
    own = np.where(same, same.sum(), (~same).sum())
    shares = np.minimum(1, (3 * (len(same) - own) + 0.25) / own)
    values = np.array([start.weights[name] for name in INPUTS], float)
    for _ in range(_SWEEPS):
        for at, (column, (name, sign)) in enumerate(zip(rows.T, INPUTS.items(), strict=True)):
            slope = ((_logistic(rows @ values) - same) * shares) @ column + pull * (values[at] - start.weights[name])
            moved = values[at] - slope / (shares @ column**2 / 4 + pull)  # the curvature is at most this
            values[at] = moved if moved * sign >= 0 else 0
    named = dict(zip(INPUTS, values.round(3).tolist(), strict=True))
    return replace(start, weights=named, labels=start.labels + len(examples))


def errors(weights: Weights, examples: Sequence[Example]) -> int:
    """Returns how many of the examples these weights get wrong."""
    rows, same = _arrays(examples)
    return int(((_logistic(rows @ [weights.weights[name] for name in INPUTS]) > weights.threshold) != same).sum())


def held_out_errors(start: Weights, examples: Sequence[Example]) -> int:
    """Returns the number of errors in 10-fold cross-validation, so no example is judged by weights that learnt it."""
    return sum(
        errors(taught(start, [each for at, each in enumerate(examples) if at % _FOLDS != fold]), examples[fold::_FOLDS])
        for fold in range(min(_FOLDS, len(examples)))
    )


def _arrays(examples: Sequence[Example]) -> tuple[Any, Any]:
    rows = np.array([each.inputs for each in examples]).reshape(-1, len(INPUTS))
    return rows, np.array([each.same for each in examples], bool)


def _logistic(log_odds: Any) -> Any:
    return 0.5 + np.tanh(log_odds / 2) / 2
