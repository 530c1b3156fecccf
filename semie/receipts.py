"""Receipts record how an output was made, for formats that cannot hold that themselves, such as CSV.

A receipt is a hidden file beside the output. With it, a command can recognise its own unchanged output and replace it.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from semie.errors import SemieError
from semie.files import read_bytes
from semie.outputs import Output, check_same_settings, remove_partial_files, write_whole


@dataclass(frozen=True)
class Recipe:
    """Everything that determines an output's contents: the command, its settings and its input."""

    command: str
    settings: Mapping[str, Any]
    rows: Sequence[object]  # the input rows; a later command may add rows at the end and still replace the output


@dataclass(frozen=True)
class _Receipt:
    command: str
    settings: dict[str, Any]
    rows: NonNegativeInt
    rows_digest: str
    # Of the output and the previous one, in case of a kill between writing the receipt and the output.
    digests: list[str]


class OutputWithReceipt:
    """An output that is written together with a receipt. Call `check` before the work, and `write` after it."""

    def __init__(self, output: Output, recipe: Recipe) -> None:
        self._output, self._recipe = output, recipe
        real = output.path.resolve()
        self._file = real.with_name(f".{real.name}.semie")
        self._earlier_digest: str | None = None

    def check(self) -> None:
        """Raises a SemieError if the file exists and is not this recipe's unchanged output (without --overwrite)."""
        self._earlier_digest = self._output.earlier(self._examine)

    def write(self, data: bytes) -> None:
        if not self._output.is_stream:
            recipe, digests = self._recipe, [hashlib.sha256(data).hexdigest(), *filter(None, [self._earlier_digest])]
            receipt = _Receipt(recipe.command, dict(recipe.settings), len(recipe.rows), _digest(recipe.rows), digests)
            remove_partial_files(self._file.parent, [self._file.name])
            write_whole(self._file, json.dumps(vars(receipt)).encode() + b"\n")
        self._output.write(data)

    def _examine(self, path: Path) -> str:
        """Checks the existing file against its receipt and the recipe, and returns the file's digest."""
        recipe, receipt = self._recipe, self._receipt()
        if not receipt or receipt.command != recipe.command:
            raise SemieError(f"{path} is there already, and nothing shows that {recipe.command} wrote it.")
        if (digest := hashlib.sha256(read_bytes(path, 2**31)).hexdigest()) not in receipt.digests:
            raise SemieError(f"{path} has been changed since {recipe.command} wrote it.")
        if receipt.rows_digest != _digest(recipe.rows[: receipt.rows]):
            raise SemieError(f"{path} was made from different input.")
        check_same_settings(path, receipt.settings, recipe.settings)
        return digest

    def _receipt(self) -> _Receipt | None:
        try:
            return TypeAdapter(_Receipt).validate_json(read_bytes(self._file, 2**20))
        except (SemieError, ValidationError):
            return None


def _digest(rows: Sequence[object]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(ascii(row).encode() + b"\n")
    return digest.hexdigest()
