"""The actions and jobs for runs that all tabs share: opening a run, advancing it, and restoring it from the browser."""

import json
from contextlib import closing
from typing import Annotated

from pydantic import Field, NonNegativeInt

from semie.app.server.actions import Key, Piece, Visit, action
from semie.app.server.jobs import Job, Progress, Work
from semie.app.server.visitors import Whole
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.search.propose import Draft
from semie.search.run import Batch, Run
from semie.trace import Trace
from semie.view.frames import Json


class _Searching:
    def __init__(self, runs: list[Run], engine: Engine) -> None:
        self.runs, self.batch = runs, Batch(engine, runs)

    @property
    def finished(self) -> bool:
        return not self.batch


class Racing(Job, kind="race"):
    """The job that advances several runs together, in shared forward passes."""

    # The number of steps that the browser already has, by run id.
    have: Annotated[dict[Key, NonNegativeInt], Field(min_length=1, max_length=32)]

    def work(self, visit: Visit) -> Work:
        runs = [visit.run(key) for key in self.have]

        def resume(engine: Engine) -> _Searching:
            return _Searching([visit.models.run(run.trace, engine) for run in runs], engine)

        def is_up_to_date(searching: _Searching) -> bool:
            """Returns whether the paused searches have as many steps as the runs. Another job may have advanced one."""
            return [len(run.trace.steps) for run in searching.runs] == [len(run.trace.steps) for run in runs]

        if all(run.trace.answer for run in runs) or any(len(run.trace.steps) > self.have[run.key] for run in runs):
            return  # no step is computed until the browser has all the earlier ones
        for run in runs:
            visit.memory.check(run.size, "This run takes", "Save it and go on with semie run --resume")
        first = runs[0].trace
        with visit.models.working_on(self.id, first.model, resume, is_up_to_date, first.settings.dtype) as searching:
            while searching.batch:
                stepped = searching.batch.tick()
                if len(runs) == 1:  # only Explore shows drafts, and it has one run
                    runs[0].drafts = searching.runs[0].drafts
                for search, _ in stepped:
                    runs[searching.runs.index(search)].grow(search.trace)
                if stepped:
                    yield

    def progress(self, visit: Visit) -> Progress:
        news = {key: visit.run(key).since(steps) for key, steps in self.have.items()}
        return Progress(sum(bool(each["answer"]) for each in news.values()), len(news), runs=news)


class Stepping(Racing, kind="run"):
    """The job that advances one run by a single step for each request, so that Explore's animation sets the pace."""

    def work(self, visit: Visit) -> Work:
        with closing(super().work(visit)) as steps:
            yield next(steps, None)


def open_branch(visit: Visit, branch: Trace) -> Whole:
    """Gives the visitor a new branch, once its models have loaded. One that could never go on is refused, not kept."""
    if not branch.answer:
        with visit.models.turn():
            visit.models.run(branch, visit.models.engine(branch.model, branch.settings.dtype))
    return visit.visitor.open(branch).whole()


@action
def model_to_download(visit: Visit, run: Key) -> str | None:
    """Returns the run's model if going on with the run would download it, so that the page can ask first."""
    model = visit.run(run).trace.model
    return model if visit.models.must_download(model) else None


@action
def whole(visit: Visit, run: Key) -> Whole:
    """Returns a run with all its steps."""
    return visit.run(run).whole()


@action
def drafts(visit: Visit, run: Key) -> list[Draft]:
    """Returns the samples that the model is writing for this run's next step, without waiting for a turn."""
    return visit.run(run).drafts


@action
def restore(visit: Visit, key: Key, pieces: list[Piece]) -> None:
    """Rebuilds a run from the browser's pieces, and checks it like any trace file.

    Two browser tabs may have stored pieces that overlap or leave a gap. A later piece wins, and pieces beyond a gap are
    ignored.
    """
    visit.memory.check(sum(len(piece.text) for piece in pieces), "This run needs over", "Use a shorter one")
    document: Json = {}
    steps: list[Json] = []
    try:
        for piece in pieces:
            if piece.first <= len(steps):
                document = json.loads(piece.text)
                steps[piece.first :] = document["steps"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SemieError("The browser's copy of this run is damaged.") from None
    data = json.dumps(document | {"steps": steps}, separators=(",", ":")).encode()
    visit.visitor.open(visit.read_trace(data, "The browser's copy of this run"), key)
