"""Reads and chooses the default judge's weights. They are stored in a small JSON file, so loading runs no code."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from semie.errors import SemieError
from semie.files import read_bytes
from semie.judges.inputs import INPUTS, MODEL_INPUTS
from semie.judges.migrations import NEWEST_VERSION, Version, migrated_weights
from semie.judges.reader import Kind
from semie.settings import Settings

# Each kind of text, with the settings that judge it.
KINDS: dict[Kind, dict[str, Any]] = {
    "fragments": {},
    "sentences": {"checks": "sentences"},
    "answers": {"view": "answer", "checks": "literal"},
}
LARGEST_FILE = 4_000_000  # bytes; nearly all of a large file is the fingerprints of the pairs it has learnt from


@dataclass(frozen=True)
class Weights:
    """The contents of a judge's file: a logistic regression over the inputs of `inputs.py`."""

    format: Literal["semie-judge"]
    version: Version
    kind: Kind  # the kind of text that the weights were fitted on
    threshold: Annotated[float, Field(ge=0, le=1)]  # a pair merges if P(same) is above this
    labels: Annotated[int, Field(ge=0)]  # how many of a user's labels have taught it; 0 for shipped weights
    weights: dict[str, Annotated[float, Field(ge=-99, le=99)]]

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def text(self) -> str:
        """The weights as the JSON text of a judge's file."""
        return json.dumps(vars(self) | {"weights": {name: self.weights[name] for name in INPUTS}})

    def uses(self, model: Literal["trained", "plain"]) -> bool:
        """Returns whether any of this model's scores has a weight other than 0."""
        return any(self.weights[name] for name in MODEL_INPUTS[model])

    def contributions(self, inputs: Sequence[float]) -> tuple[tuple[str, float], ...]:
        """Returns what each input adds to the log odds of the same meaning, by name. Zeros are left out."""
        products = ((name, round(self.weights[name] * value, 3)) for name, value in zip(INPUTS, inputs, strict=True))
        return tuple(product for product in products if product[1])


@lru_cache(maxsize=64)
def parse_weights(text: str | bytes, name: str = "The taught judge") -> Weights:
    """Returns the weights in the text of a judge's file, migrated and checked. Errors call the file `name`."""
    if isinstance(text, bytes):  # an editor may have saved it with a byte-order mark, or as UTF-16
        text = text.decode(json.detect_encoding(text), "replace")
    try:
        read = TypeAdapter(Weights).validate_json(text[:LARGEST_FILE])
    except ValidationError as error:
        key, *_ = (first := error.errors()[0])["loc"] or ("format",)
        causes = {"format": "is not a judge's file, such as semie fit writes", "version": "is from another release"}
        raise SemieError(f"{name} {causes.get(str(key), f'is damaged at {key}: ' + first['msg'])}.") from None
    read = replace(read, version=NEWEST_VERSION, weights=migrated_weights(read.version, read.weights))
    if read.weights.keys() != INPUTS.keys() or any(read.weights[each] * sign < 0 for each, sign in INPUTS.items()):
        raise SemieError(f"{name} is damaged: a weight is missing, unknown or of the wrong sign.")
    return read


def with_judge_file(given: dict[str, Any]) -> dict[str, Any]:
    """If `judge` names a .json file, reads it and returns settings that use its weights. Otherwise returns `given`.

    It opens any path, so it must never be given settings from a visitor to the page.
    """
    if not (name := str(given.get("judge"))).lower().endswith(".json"):
        return given
    if given.get("rule", "fitted") != "fitted" or given.get("checks") == "off":
        raise SemieError(
            f"{name} is a taught judge, which works only with the rule fitted. "
            "Do not choose another rule, and do not set checks to off."
        )
    read = parse_weights(read_bytes(Path(name), LARGEST_FILE), name)
    return given | {"judge": "nli", "rule": "fitted", "judge_weights": replace(read, labels=read.labels or 1).text}


def kind_of(settings: Settings) -> Kind:
    """Returns the kind of text that these settings judge."""
    return "answers" if settings.view == "answer" else "sentences" if settings.checks == "sentences" else "fragments"


def weights_for(settings: Settings) -> Weights:
    """Returns the weights to judge by, with the settings' threshold if they set one.

    Weights that a user has taught are used for any kind of text. Shipped weights that a run has recorded are used only
    for the kind that they were fitted on. Otherwise it returns the shipped weights for this kind.
    """
    kind, own = kind_of(settings), settings.judge_weights and parse_weights(settings.judge_weights)
    # Our adapters do not fit a model that the user names, so such a model gets the weights for plain NLI scores.
    weights = own if own and (own.labels or own.kind == kind) else _shipped(kind, bool(settings.judge_model))
    return replace(
        weights, kind=kind, threshold=weights.threshold if settings.threshold is None else settings.threshold
    )


@lru_cache
def _shipped(kind: Kind, is_plain: bool) -> Weights:
    return parse_weights((files("semie.assets") / "judges" / f"{'plain-' * is_plain}{kind}.json").read_bytes())
