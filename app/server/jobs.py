"""Jobs: long work that runs in slices. The browser describes a job, asks for each slice, and stores its results."""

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
    """The reply to one slice of a job: how far the job is, and what is new."""

    done: int
    total: int
    pieces: list[Piece] = field(default_factory=list)  # the job's results that the browser does not have yet
    runs: dict[str, News] = field(default_factory=dict)  # what is new in each run that the job changed, by run id


@dataclass(frozen=True)
class Started:
    """The reply that starts a job whose description is too large to send with each slice.

    The server holds the description, and the browser keeps a copy.
    """

    id: str
    total: int
    piece: str  # the description, which the browser stores as piece 0


class Job(BaseModel):
    """Long work that the page lists under Your work.

    A subclass names its `kind`, and declares the fields that it reads.
    """

    kinds: ClassVar[dict[str, type["Job"]]] = {}
    id: Key
    done: NonNegativeInt = 0  # how much of the job the browser already has

    def __init_subclass__(cls, kind: str) -> None:
        Job.kinds[kind] = cls

    def work(self, visit: Visit) -> Work:
        """Does the job's work, and yields at each point where a slice may end."""
        raise NotImplementedError

    def progress(self, visit: Visit) -> Progress:
        """Returns how far the job is, with the results that the browser does not have yet."""
        raise NotImplementedError


@action
def advance(visit: Visit, job: dict[str, Any]) -> Progress:
    """Runs a job for about one slice of time, and returns its progress."""
    if (kind := str(job.get("kind"))) not in Job.kinds:
        raise SemieError(f"There is no kind of work named {kind:.60}. Reload the page.")
    described, deadline = Job.kinds[kind].model_validate(job), time.monotonic() + SLICE_SECONDS
    with suppress(Stopped), closing(described.work(visit)) as work:
        for _ in work:
            if time.monotonic() > deadline:
                break
    return described.progress(visit)
