"""“Did this merge matter?”: runs rollouts to their ends, a short turn at a time."""

import time
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from semie.app.server.actions import Key, Visit, action
from semie.app.server.shared_models import TURN_SECONDS
from semie.debug.endings import Finishing, check_request
from semie.engine.base import Engine
from semie.sharing import Stopped
from semie.view.frames import Json

Places = Annotated[list[int], Field(max_length=512)]


@action
def own_copy(visit: Visit, run: Key, index: int, places: Places, runs: int) -> Json:
    """Of a recording, which cannot keep new endings. None is made for a request that must fail."""
    trace = visit.run(run).trace
    check_request(trace, index, places, runs)
    with visit.models.turn():
        visit.models.engine(trace.model, trace.settings.dtype)
    return visit.visitor.open(trace).whole()


@action
def advance(visit: Visit, run: Key, index: int, places: Places, runs: int) -> Json:
    """`kept` counts the endings that the step now holds."""
    opened = visit.run(run)
    check_request(opened.trace, index, places, runs)

    def start(engine: Engine) -> Finishing:
        return Finishing(opened.trace, index, places, runs, engine, visit.models.judge)

    def level(finishing: Finishing) -> bool:
        """Another request may have added endings meanwhile."""
        return finishing.endings == opened.trace.steps[index].endings

    job = f"endings {run} {index} {places} {runs}"
    model, dtype = opened.trace.model, opened.trace.settings.dtype
    with visit.models.working_on(job, model, start, level, dtype) as finishing:
        deadline = time.monotonic() + TURN_SECONDS
        with suppress(Stopped):
            while not finishing.finished:
                finishing.tick()
                if time.monotonic() > deadline:
                    break
        if not level(finishing):
            opened.amend_step(index, endings=finishing.endings)
        return {"done": finishing.done, "finished": finishing.finished, "kept": len(finishing.endings)}
