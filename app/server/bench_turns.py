"""Runs a benchmark's cells for the page, a short turn at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from semie.app.server.actions import Visit
from semie.app.server.shared_models import TURN_SECONDS
from semie.bench.running.plan import Cell
from semie.bench.running.runner import Result, Runner
from semie.bench.tasks import Task
from semie.engine.base import Engine
from semie.sharing import Sharing, Stopped, sharing_by

_PARALLEL_RUNS = 12  # few enough that the first points come soon


@dataclass
class Turns:
    model: str
    task: Task
    missing: list[Cell]
    _runs: int = 0
    _seconds: float = 0.0

    @contextmanager
    def take(self, visit: Visit, job: str) -> Iterator[list[Result]]:
        """The runs that one turn finished. If the block fails to store them, a later turn makes them again."""

        def rebuild(engine: Engine) -> Runner:
            return Runner(self.missing, self.task, engine, visit.models.judge, visit.models.read, _PARALLEL_RUNS)

        dtype = self.missing[0].settings.dtype if self.missing else None
        with visit.models.working_on(job, self.model, rebuild, dtype=dtype) as runner:
            started, results = time.monotonic(), list[Result]()
            with suppress(Stopped):
                while not runner.finished and time.monotonic() < started + TURN_SECONDS:
                    results += runner.tick()
            with sharing_by(Sharing()):  # so that no stop comes between the runs and their rows
                yield results
            done = {result.cell.key for result in results}
            self.missing = [cell for cell in self.missing if cell.key not in done]
            self._runs += len(results)
            self._seconds += time.monotonic() - started

    def seconds_left(self) -> float | None:
        return self._seconds * len(self.missing) / self._runs if self._runs else None
