"""Runs a benchmark's cells for the page, in turns short enough to share the model."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from semie.app.actions import Visit
from semie.app.shared_models import TURN_SECONDS
from semie.bench.plan import Cell
from semie.bench.runner import Result, Runner
from semie.bench.tasks import Task
from semie.engine.base import Engine

_PARALLEL_RUNS = 12  # few enough that the first points come soon


@dataclass
class Turns:
    model: str
    task: Task
    _runs: int = 0
    _seconds: float = 0.0

    @contextmanager
    def take(self, visit: Visit, job: str, missing: Sequence[Cell]) -> Iterator[list[Result]]:
        """The runs that one turn finished. The block stores them and takes them out of `missing`.

        If it fails, the turn's cache is dropped, and the next turn starts again from `missing`.
        """

        def rebuild(engine: Engine) -> Runner:
            return Runner(missing, self.task, engine, visit.models.judge, _PARALLEL_RUNS)

        with visit.models.working_on(visit.visitor.key, job, self.model, rebuild) as runner:
            started, results = time.monotonic(), list[Result]()
            while not runner.finished and time.monotonic() < started + TURN_SECONDS:
                results += runner.tick()
            yield results
            self._runs += len(results)
            self._seconds += time.monotonic() - started

    def seconds_for(self, runs: int) -> float | None:
        return self._seconds * runs / self._runs if self._runs else None
