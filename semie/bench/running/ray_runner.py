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
    """What a worker needs besides its cells. Each cell holds its problem, so a worker never reads the data set."""

    models: Models  # with nothing loaded yet
    model: str
    dataset: str
    sandboxed: bool
    parallel: int
    dtype: str | None = None
    directory: str = field(default_factory=os.getcwd)


class Worker:
    """A Ray actor that loads a model and runs the cells that it is sent."""

    def load(self, setup: Setup) -> list[Result]:
        """Loads the model, and returns no results.

        This is not done in the constructor, where Ray would report a wrong model name as the actor's death.
        """
        # Use the caller's directory, so that relative paths to models and judges work.
        with contextlib.suppress(OSError):
            os.chdir(setup.directory)
        task, engine = open_task(setup.dataset, setup.sandboxed), setup.models.engine(setup.model, setup.dtype)
        self._runner = Runner(
            [], task, engine, setup.models.judge, setup.models.read, setup.parallel, setup.models.own_function
        )
        return []

    def advance(self, cells: list[Cell]) -> list[Result]:
        """Queues more cells, works until at least one run finishes, and returns the finished runs."""
        self._runner.add(cells)
        while not (results := self._runner.tick()):
            pass
        return results


@dataclass(eq=False)
class _WorkerSlot:
    """One worker's slot: its actor, and the unfinished cells that it has been given."""

    actor: Any
    deaths: int  # how many workers have died in this slot since it last finished a run
    held: dict[object, Cell] = field(default_factory=dict)


def spread(ray: Any, cells: Sequence[Cell], setup: Setup, workers: int | None) -> Iterator[Result]:
    """Runs the cells on Ray workers and yields the results. A worker that dies is replaced, and its runs restart."""
    share = shares([node["Resources"] for node in ray.nodes() if node["Alive"]], workers)
    actors = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, scheduling_strategy="SPREAD")(Worker)
    waiting = deque(_by_problem(cells))
    calls: dict[Any, _WorkerSlot] = {}
    idle: list[_WorkerSlot] = []
    left = len(cells)

    def start_worker(deaths: int) -> None:
        # A worker gets cells only once its model has loaded, so one that is never scheduled blocks no work.
        actor = actors.remote()
        calls[actor.load.remote(setup)] = _WorkerSlot(actor, deaths)

    for _ in range(min(share.workers, len(waiting))):
        start_worker(0)
    while left:
        [call], _ = ray.wait(list(calls))
        slot = calls.pop(call)
        try:
            results = ray.get(call)
        except ray.exceptions.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, SemieError) else error) from None
        except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError, ray.exceptions.ObjectLostError):
            if slot.deaths + 1 == _DEATHS_IN_A_ROW:
                raise SemieError(
                    f"A worker died {_DEATHS_IN_A_ROW} times in a row. If memory ran out, lower --workers or "
                    "--parallel. The finished runs are kept."
                ) from None
            print(f"A worker died. Its {len(slot.held)} unfinished runs start again.", file=sys.stderr)
            waiting.extendleft(reversed(_by_problem(list(slot.held.values()))))
            start_worker(slot.deaths + 1)
        else:
            for result in results:
                del slot.held[result.cell.key]
                slot.deaths, left = 0, left - 1
                yield result
            idle.append(slot)
        # Give each worker at most an even share, so that the first to be ready leaves work for the others.
        fill = min(setup.parallel, math.ceil(left / share.workers))
        for slot in list(idle):
            new = _take(waiting, fill - len(slot.held))
            slot.held |= {cell.key: cell for cell in new}
            if slot.held:
                idle.remove(slot)
                calls[slot.actor.advance.remote(new)] = slot


def _by_problem(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Groups the cells by problem, so that a problem's runs go to one worker and share its prompt's cache."""
    return [list(group) for _, group in groupby(cells, lambda cell: cell.problem.id)]


def _take(waiting: deque[list[Cell]], wanted: int) -> list[Cell]:
    cells: list[Cell] = []
    while waiting and len(cells) < wanted:
        cells += waiting.popleft()
    return cells
