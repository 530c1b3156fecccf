"""Which problems were last asked of a results folder, so that the page can go on with it.

This is kept out of the plan: it may change between runs, and its path means nothing on another machine.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.files import read_bytes, write_whole

REQUEST_FILE = "request.json"


@dataclass(frozen=True)
class Request:
    dataset: str  # NAME or NAME=PATH
    skip: NonNegativeInt = 0
    limit: PositiveInt | None = None

    def chosen(self, problems: Sequence[Problem]) -> Sequence[Problem]:
        if self.skip >= len(problems):
            raise SemieError(f"--skip {self.skip} leaves none of the {len(problems):,} problems.")
        return problems[self.skip :][: self.limit]


def save_request(folder: Path, request: Request) -> None:
    name, _, path = request.dataset.partition("=")
    if path:
        request = replace(request, dataset=f"{name}={os.path.abspath(os.path.expanduser(path))}")
    write_whole(folder / REQUEST_FILE, json.dumps(asdict(request)).encode() + b"\n")


def read_request(folder: Path) -> Request | None:
    """None if it is missing or damaged. The results do not depend on it."""
    try:
        return TypeAdapter(Request).validate_json(read_bytes(folder / REQUEST_FILE, 2**16))
    except (SemieError, ValidationError):
        return None
