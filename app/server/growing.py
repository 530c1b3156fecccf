"""The searches behind runs that a visitor has open."""

from collections.abc import Callable, Sequence

from semie.app.server.actions import Visit
from semie.app.server.visitors import OpenRun
from semie.engine.base import Engine
from semie.search.run import Batch, Run


class _Searching:
    def __init__(self, runs: list[Run], engine: Engine) -> None:
        self.runs, self.batch = runs, Batch(engine, runs)

    @property
    def finished(self) -> bool:
        return not self.batch


def grow(visit: Visit, runs: Sequence[OpenRun], is_enough: Callable[[bool], bool]) -> None:
    """Moves them on together, token by token. `is_enough` is told whether any has made a step yet."""

    def resume(engine: Engine) -> _Searching:
        for run in runs:
            visit.models.check_fits(engine, run.trace.settings, len(run.trace.prompt_token_ids))
        return _Searching([Run.of(run.trace, engine, visit.models.judge) for run in runs], engine)

    def level(searching: _Searching) -> bool:
        """A race and Explore can both move a run on."""
        return [len(run.trace.steps) for run in searching.runs] == [len(run.trace.steps) for run in runs]

    for run in runs:
        visit.holdings.check(run.size, "This run takes", "Save it and go on with semie run --resume")
    job, first, stepped = " ".join(run.key for run in runs), runs[0].trace, False
    with visit.models.working_on(job, first.model, resume, level, first.settings.dtype) as searching:
        while searching.batch and not is_enough(stepped):
            for search, _ in searching.batch.tick():
                runs[searching.runs.index(search)].grow(search.trace)
                stepped = True
