"""Runs a benchmark's cells with shared forward passes, and grades each as it finishes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from semie.answers.grader import GradingModel
from semie.bench.results.misses import miss_of
from semie.bench.results.rows import ResultRow
from semie.bench.running.plan import Cell
from semie.bench.tasks import Task
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.memory import memory_budget
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Trace

PARALLEL_RUNS = 32


@dataclass(frozen=True)
class Result:
    cell: Cell
    row: ResultRow
    trace: Trace


class Runner:
    """Runs cells in a shared batch, about `parallel` at a time. Iterate over it for the graded results."""

    def __init__(
        self,
        cells: Iterable[Cell],
        task: Task,
        engine: Engine,
        judge_for: Callable[[Settings], Judge],
        read: GradingModel,
        parallel: int = PARALLEL_RUNS,
        own_function: Callable[[str | None], Callable[..., Any] | None] = lambda _: None,
    ) -> None:
        self._waiting = deque(cells)
        self._task, self._engine, self._judge_for, self._parallel = task, engine, judge_for, parallel
        self._read, self._own_function = read, own_function
        self._batch = Batch(engine, memory=memory_budget(engine.device_memory))
        self._cells: dict[Run, Cell] = {}

    @property
    def finished(self) -> bool:
        return not self._waiting and not self._batch

    def add(self, cells: Iterable[Cell]) -> None:
        self._waiting.extend(cells)

    def __iter__(self) -> Iterator[Result]:
        while not self.finished:
            yield from self.tick()

    def tick(self) -> list[Result]:
        """Runs one forward pass, and returns the graded results of the runs that it finished."""
        # Refill only when the batch is half empty, which keeps the passes wide for models whose rows cannot join
        # midway.
        if len(self._batch) <= self._parallel // 2:
            while self._waiting and len(self._batch) < self._parallel:
                self._admit_problem()
        return [self._result(run) for run, _ in self._batch.tick() if run.finished]

    def _admit_problem(self) -> None:
        """Starts the next problem's runs together, so that they share the cache for its prompt and common prefixes."""
        problem, admitted = self._waiting[0].problem, 0
        while self._waiting and self._waiting[0].problem == problem and admitted < self._parallel:
            cell = self._waiting.popleft()
            try:
                trace = new_trace(
                    self._engine, problem.prompt, cell.settings, answer_form=self._task.answer_form(problem)
                )
            except SemieError as error:
                raise SemieError(f"Problem {problem.id}: {error}") from None
            scorer, width = self._own_function(cell.settings.scorer), self._own_function(cell.settings.width)
            run = Run.of(trace, self._engine, self._judge_for, scorer, width)
            self._cells[run] = cell
            self._batch.add(run)
            admitted += 1

    def _result(self, run: Run) -> Result:
        cell, trace = self._cells.pop(run), run.trace
        assert trace.answer is not None
        grade = cache(partial(self._task.grade, cell.problem, read=self._read))
        correct = bool(grade(trace.answer.text).right)
        row = ResultRow(
            model=trace.model,
            dataset=self._task.name,
            problem=cell.problem.id,
            decoder=trace.decoder,
            budget=cell.settings.budget,
            correct=correct,
            generated_tokens=trace.cost.generated_tokens,
            variant=cell.variant,
            computed_tokens=trace.cost.computed_tokens,
            judge_pairs=trace.cost.judge_pairs,
            seconds=round(trace.cost.seconds, 3),
            seed=cell.settings.seed,
            miss="" if correct else miss_of(trace, grade),
        )
        return Result(cell, row, trace)
