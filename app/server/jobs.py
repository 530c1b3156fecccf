"""Long work of every kind. The browser describes it, asks for one slice after another, and keeps what each made."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import BaseModel, NonNegativeInt

from semie.app.server.actions import Key, Piece, Visit, action
from semie.app.server.scheduler import SLICE_SECONDS
from semie.app.server.visitors import News
from semie.errors import SemieError
from semie.sharing import Stopped

Work = Generator[None, None, None]


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    pieces: list[Piece] = field(default_factory=list)  # of the job's own results, which the browser lacks
    runs: dict[str, News] = field(default_factory=dict)  # by id, the runs that it added to


@dataclass(frozen=True)
class Started:
    """A job whose description is too large to send with each slice. The server holds it, and the browser a copy."""

    id: str
    total: int
    piece: str  # number 0


class Job(BaseModel):
    """An item of the browser's Your work. A subclass names its `kind`, and declares the fields that it reads."""

    kinds: ClassVar[dict[str, type["Job"]]] = {}
    id: Key
    done: NonNegativeInt = 0  # as far as the browser knows

    def __init_subclass__(cls, kind: str) -> None:
        Job.kinds[kind] = cls

    def work(self, visit: Visit) -> Work:
        """Yields wherever a slice may end."""
        raise NotImplementedError

    def progress(self, visit: Visit) -> Progress:
        raise NotImplementedError


@action
def advance(visit: Visit, job: dict[str, Any]) -> Progress:
    if (kind := str(job.get("kind"))) not in Job.kinds:
        raise SemieError(f"There is no kind of work named {kind:.60}. Reload the page.")
    described, deadline = Job.kinds[kind].model_validate(job), time.monotonic() + SLICE_SECONDS
    with suppress(Stopped), closing(described.work(visit)) as work:
        for _ in work:
            if time.monotonic() > deadline:
                break
    return described.progress(visit)
