"""“Did this merge matter?”: runs rollouts to their ends."""

from typing import Annotated

from pydantic import Field

from semie.app.server.actions import Key, Visit, action
from semie.app.server.jobs import Job, Progress, Work
from semie.app.server.visitors import Whole
from semie.debug.endings import Finishing, check_request
from semie.engine.base import Engine

Places = Annotated[list[int], Field(max_length=512)]


@action
def own_copy(visit: Visit, run: Key, index: int, places: Places, runs: int) -> Whole:
    """Of a recording, which cannot keep new endings. None is made for a request that must fail."""
    trace = visit.run(run).trace
    check_request(trace, index, places, runs)
    with visit.models.turn():
        visit.models.engine(trace.model, trace.settings.dtype)
    return visit.visitor.open(trace).whole()


class RunningOn(Job, kind="endings"):
    parent: Key  # the run, which keeps them
    index: int
    places: Places
    runs: int
    _done: int | None = None

    def work(self, visit: Visit) -> Work:
        opened = visit.run(self.parent)
        check_request(opened.trace, self.index, self.places, self.runs)

        def start(engine: Engine) -> Finishing:
            return Finishing(opened.trace, self.index, self.places, self.runs, engine, visit.models.judge)

        def level(finishing: Finishing) -> bool:
            """Another request may have added endings meanwhile."""
            return finishing.endings == opened.trace.steps[self.index].endings

        model, dtype = opened.trace.model, opened.trace.settings.dtype
        with visit.models.working_on(self.id, model, start, level, dtype) as finishing:
            try:
                while not finishing.finished:
                    finishing.tick()
                    yield
            finally:
                self._done = finishing.progress[0]
                if len(finishing.endings) > len(opened.trace.steps[self.index].endings):
                    opened.amend_step(self.index, endings=finishing.endings)

    def progress(self, visit: Visit) -> Progress:
        done = self.done if self._done is None else self._done
        news = {self.parent: visit.run(self.parent).since(0)} if done != self.done else {}
        return Progress(done, len(set(self.places)) * self.runs, runs=news)
