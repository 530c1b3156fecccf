"""A sample's log probability, from one number or from those of its tokens."""

import math
from collections.abc import Sequence
from dataclasses import replace

from semie.tables import Row
from semie.tables.values import unwritten

NO_MASS = -1e9  # stands for minus infinity, which JSON cannot hold
_ROUNDING = 1e-4  # how far above 0 a certain token's log probability may come out
_MINUS_INFINITY = ("-inf", "-infinity", "-∞")


def read_logprobs(rows: Sequence[Row]) -> list[tuple[float | None, int | None]]:
    """Returns each row's log probability, with its number of tokens if the cell has a list of them."""
    cells = [_terms(row) for row in rows]
    # Allow rounding above 0 only if some value is negative. Otherwise the tiny values are probabilities of long texts.
    allowed = _ROUNDING if any(term < 0 for terms, _ in cells for term in terms) else 0
    for row, (terms, _) in zip(rows, cells, strict=True):
        if terms and max(terms) > allowed:
            cause = "but a log probability is at most 0; is it a probability or a loss?"
            raise row.error(f"logprob is {max(terms):g}, {cause}")
    return [
        (max(NO_MASS, math.fsum(min(term, 0.0) for term in terms)), len(terms) if listed else None)
        if terms
        else (None, None)
        for terms, listed in cells
    ]


def _terms(row: Row) -> tuple[list[float], bool]:
    cell = unwritten(row.cells.get("logprob"))
    if isinstance(cell, dict):  # as a chat completion or a text completion gives them
        cell = next((cell[key] for key in ("content", "token_logprobs") if key in cell), cell)
    if not isinstance(cell, list):
        return [] if (number := _number(row, cell)) is None else [number], False
    terms = [_number(row, token.get("logprob") if isinstance(token, dict) else token) for token in cell]
    if None in terms:
        raise row.error(f"token {terms.index(None) + 1} of {row.name('logprob')} has no log probability")
    return [term for term in terms if term is not None], True


def _number(row: Row, value: object) -> float | None:
    if isinstance(value, str) and value.strip().replace("−", "-").casefold() in _MINUS_INFINITY:
        return NO_MASS
    number = replace(row, cells={"logprob": value}).number("logprob")
    return None if number is None else max(NO_MASS, number)
