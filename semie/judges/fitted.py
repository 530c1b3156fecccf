"""The fitted judge's weights: a small JSON file, which is data and never code, and how labels move them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from semie.errors import SemieError
from semie.files import read_bytes
from semie.judges.inputs import INPUTS
from semie.settings import Settings

KINDS = ("fragments", "sentences", "answers")
PULL = 0.3  # on the squared distance from where the weights began
_SWEEPS = 200
_FORMAT = "semie-judge"
_LARGEST_FILE = 10_000


@dataclass(frozen=True)
class Weights:
    kind: str  # of the texts that they were fitted on
    values: tuple[float, ...]  # in the order of INPUTS
    threshold: float = 0.5  # on P(same)
    labels: int = 0  # a user's own, which have moved them

    @property
    def text(self) -> str:
        about = {"format": _FORMAT, "version": 1, "kind": self.kind, "threshold": self.threshold, "labels": self.labels}
        return json.dumps(about | {"weights": dict(zip(INPUTS, self.values, strict=True))})

    def pushes(self, inputs: Sequence[float]) -> tuple[tuple[str, float], ...]:
        """What each input adds to the log odds of the same meaning."""
        products = (round(weight * value, 3) for weight, value in zip(self.values, inputs, strict=True))
        return tuple(push for push in zip(INPUTS, products, strict=True) if push[1])

    def taught(self, inputs: Sequence[Sequence[float]], labels: Sequence[bool], pull: float = PULL) -> "Weights":
        """Logistic regression, one weight at a time. app/clusters/learning.js does the same, with no server."""
        rows, same, values = np.array(inputs), np.array(labels), np.array(self.values, float)
        # Labels of one class alone would teach it always to say that, so a class counts at most thrice the other.
        own = np.where(same, same.sum(), (~same).sum())
        shares = np.minimum(1, 3 * (len(same) - own + 1) / own)
        for _ in range(_SWEEPS):
            for at, (column, sign) in enumerate(zip(rows.T, INPUTS.values(), strict=True)):
                errors = 0.5 + np.tanh(rows @ values / 2) / 2 - same
                slope = (errors * shares) @ column + pull * (values[at] - self.values[at])
                moved = values[at] - slope / (shares @ column**2 / 4 + pull)  # the curvature is at most this
                values[at] = moved if moved * sign >= 0 else 0
        return replace(self, values=tuple(values.round(3).tolist()), labels=self.labels + len(same))


@lru_cache(maxsize=64)
def parse_weights(text: str | bytes, name: str = "The taught judge") -> Weights:
    try:
        document = json.loads(text[:_LARGEST_FILE])
        is_ours, version = document["format"] == _FORMAT, document["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise SemieError(f"{name} is not a judge's file. semie fit writes one, and so does “Teach the judge”.")
    if version != 1:
        raise SemieError(f"{name} is from a newer release. Update SEMIE Explorer.")
    kind, values, threshold, labels = map(document.get, ("kind", "weights", "threshold", "labels"))
    weighs = isinstance(values, dict) and values.keys() == {*INPUTS} and all(_within(-99, v, 99) for v in values.values())
    checks = {"weights": weighs, "kind": kind in KINDS, "threshold": _within(0, threshold, 1), "labels": _within(0, labels, 1e9)}
    if wrong := [key for key, holds in checks.items() if not holds]:
        raise SemieError(f"{name} is damaged: `{wrong[0]}` is missing or has a value that no judge can have.")
    return Weights(kind, tuple(values[each] for each in INPUTS), threshold, labels)


def _within(low: float, value: object, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def with_judge_file(given: dict[str, object]) -> dict[str, object]:
    """Settings in which the judge may name a .json file, with that file read. Only for the machine's own user."""
    if not (name := str(given.get("judge"))).lower().endswith(".json"):
        return given
    weights = parse_weights(read_bytes(Path(name), _LARGEST_FILE), name)
    return given | {"judge": "nli", "rule": "fitted", "judge_weights": replace(weights, labels=weights.labels or 1).text}


def kind_of(settings: Settings) -> str:
    return "answers" if settings.view == "answer" else "sentences" if settings.checks == "sentences" else "fragments"


def weights_for(settings: Settings) -> Weights:
    """A user's own weights serve for any text. Shipped ones that a run has recorded serve only for their kind."""
    kind, own = kind_of(settings), settings.judge_weights and parse_weights(settings.judge_weights)
    weights = own if own and (own.labels or own.kind == kind) else _shipped(kind)
    return weights if settings.threshold is None else replace(weights, threshold=settings.threshold)


@lru_cache
def _shipped(kind: str) -> Weights:
    return parse_weights((files("semie.assets") / "judges" / f"{kind}.json").read_bytes())
