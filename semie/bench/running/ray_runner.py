"""Spreads a benchmark's cells over Ray workers, each with its own model. Only the caller writes rows."""

import contextlib
import math
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from semie.bench.running.plan import Cell
from semie.bench.running.ray_cluster import shares
from semie.bench.running.runner import Result, Runner
from semie.bench.tasks import open_task
from semie.errors import SemieError
from semie.models import Models

_DEATHS_IN_A_ROW = 3


@dataclass(frozen=True)
class Setup:
    """What a worker needs besides its cells. They hold their problems, so it never reads the data set."""

    models: Models  # with nothing loaded yet
    model: str
    dataset: str
    sandboxed: bool
    parallel: int
    dtype: str | None = None
    directory: str = field(default_factory=os.getcwd)


class Worker:
    def load(self, setup: Setup) -> list[Result]:
        """Not in the constructor, where Ray would report a wrong model name as a death."""
        with contextlib.suppress(OSError):  # for a model or a judge named by a relative path
            os.chdir(setup.directory)
        task, engine = open_task(setup.dataset, setup.sandboxed), setup.models.engine(setup.model, setup.dtype)
        self._runner = Runner(
            [], task, engine, setup.models.judge, setup.models.read, setup.parallel, setup.models.own_function
        )
        return []

    def advance(self, cells: list[Cell]) -> list[Result]:
        """Takes on more cells, and works until some run finishes."""
        self._runner.add(cells)
        while not (results := self._runner.tick()):
            pass
        return results


@dataclass(eq=False)
class _Seat:
    actor: Any
    deaths: int  # of those who sat here, since the last finished run
    held: dict[object, Cell] = field(default_factory=dict)


def spread(ray: Any, cells: Sequence[Cell], setup: Setup, workers: int | None) -> Iterator[Result]:
    """Yields runs as they finish. A worker that dies is replaced, and its unfinished runs start again."""
    share = shares([node["Resources"] for node in ray.nodes() if node["Alive"]], workers)
    actors = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, scheduling_strategy="SPREAD")(Worker)
    waiting = deque(_by_problem(cells))
    calls: dict[Any, _Seat] = {}
    idle: list[_Seat] = []
    left = len(cells)

    def hire(deaths: int) -> None:
        # It gets cells only once its model has loaded, so one that never finds a machine holds nothing up.
        actor = actors.remote()
        calls[actor.load.remote(setup)] = _Seat(actor, deaths)

    for _ in range(min(share.workers, len(waiting))):
        hire(0)
    while left:
        [call], _ = ray.wait(list(calls))
        seat = calls.pop(call)
        try:
            results = ray.get(call)
        except ray.exceptions.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, SemieError) else error) from None
        except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError, ray.exceptions.ObjectLostError):
            if seat.deaths + 1 == _DEATHS_IN_A_ROW:
                raise SemieError(
                    f"A worker died {_DEATHS_IN_A_ROW} times in a row. If memory ran out, lower --workers or "
                    "--parallel. The finished runs are kept."
                ) from None
            print(f"A worker died. Its {len(seat.held)} unfinished runs start again.", file=sys.stderr)
            waiting.extendleft(reversed(_by_problem(list(seat.held.values()))))
            hire(seat.deaths + 1)
        else:
            for result in results:
                del seat.held[result.cell.key]
                seat.deaths, left = 0, left - 1
                yield result
            idle.append(seat)
        # No more than an even share, so that the first worker to be ready leaves work for the others.
        fill = min(setup.parallel, math.ceil(left / share.workers))
        for seat in list(idle):
            new = _take(waiting, fill - len(seat.held))
            seat.held |= {cell.key: cell for cell in new}
            if seat.held:
                idle.remove(seat)
                calls[seat.actor.advance.remote(new)] = seat


def _by_problem(cells: Sequence[Cell]) -> list[list[Cell]]:
    """A problem's runs stay on one worker, where they share its prompt."""
    return [list(group) for _, group in groupby(cells, lambda cell: cell.problem.id)]


def _take(waiting: deque[list[Cell]], wanted: int) -> list[Cell]:
    cells: list[Cell] = []
    while waiting and len(cells) < wanted:
        cells += waiting.popleft()
    return cells
