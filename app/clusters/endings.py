"""Continues a step's samples to their final answers, to see whether a merge mattered.

It also samples endings from points along a finished answer, to find where that answer was decided.
"""

from typing import Annotated

from pydantic import Field

from semie.app.server.actions import Key, Visit, action
from semie.app.server.jobs import Job, Progress, Work
from semie.app.server.visitors import Whole
from semie.engine.base import Engine
from semie.forking.along_answer import Forking
from semie.forking.endings import Finishing, RunningOn, check_request
from semie.trace import Ending

Places = Annotated[list[int], Field(max_length=512, default_factory=list)]


@action
def own_copy(visit: Visit, run: Key, index: int | None = None, places: list[int] | None = None, runs: int = 1) -> Whole:
    """Returns the visitor's own copy of a recorded run, because a recording cannot store new endings.

    The request is checked and the model loaded first, so that a request which must fail leaves no copy behind.
    """
    trace = visit.run(run).trace
    if index is not None:
        check_request(trace, index, places or (), runs)
    with visit.models.turn():
        visit.models.engine(trace.model, trace.settings.dtype)
    return visit.visitor.open(trace).whole()


class ToTheEnd(Job, kind="endings"):
    """The job that samples endings, either from some of a step's samples or from points along the run's answer."""

    parent: Key  # the run that stores the endings
    total: int = 1
    index: int | None = None  # the step's index, or None to sample along the answer
    places: Places
    runs: int = 1
    _progress: tuple[int, int] | None = None

    def work(self, visit: Visit) -> Work:
        opened, index = visit.run(self.parent), self.index
        if index is not None:
            check_request(opened.trace, index, self.places, self.runs)

        def kept() -> tuple[Ending, ...]:
            holder = opened.trace.forks if index is None else opened.trace.steps[index]
            return holder.endings if holder else ()

        def start(engine: Engine) -> RunningOn:
            if index is None:
                return Forking(opened.trace, engine, visit.models.judge)
            return Finishing(opened.trace, index, self.places, self.runs, engine, visit.models.judge)

        model, dtype = opened.trace.model, opened.trace.settings.dtype
        # Another request may have added endings meanwhile.
        with visit.models.working_on(self.id, model, start, lambda work: work.endings == kept(), dtype) as work:
            try:
                while not work.finished:
                    work.tick()
                    yield
            finally:
                self._progress = work.progress
                if isinstance(work, Forking) and len(work.endings) >= len(kept()):
                    opened.keep_forks(work.forks)
                elif index is not None and len(work.endings) > len(kept()):
                    opened.amend_step(index, endings=work.endings)

    def progress(self, visit: Visit) -> Progress:
        done, total = self._progress or (self.done, self.total)
        news = {self.parent: visit.run(self.parent).since(0)} if (done, total) != (self.done, self.total) else {}
        return Progress(done, total, runs=news)
