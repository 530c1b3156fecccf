"""Runs a benchmark from the page. Its rows are stored in the browser; only `semie bench` writes a results folder."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from semie.app.compare.folders import RACED, Results
from semie.app.form import Form
from semie.app.server.actions import Key, Piece, Upload, Visit, action
from semie.app.server.jobs import Job, Progress, Started, Work
from semie.app.server.sizes import GrowingSize
from semie.app.server.visitors import new_key
from semie.bench.results.rows import ResultRow
from semie.bench.running.folder import ProblemChoice
from semie.bench.running.plan import Plan
from semie.bench.running.runner import Result, Runner
from semie.bench.tasks import BUILT_IN, Task, custom, open_task
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.search.served import check_runnable

_MAX_RUNS = 2400
_PARALLEL_RUNS = 12  # few enough that the first points come soon
_ROW = TypeAdapter(ResultRow)


class Description(BaseModel):
    """What a benchmark is to run. The browser stores this as piece 0, and each result row as a later piece."""

    plan: Plan
    request: ProblemChoice
    pasted: Upload | None = None  # problems that the visitor pasted, used in place of the request's data set


@dataclass(frozen=True)
class StartedBenchmark(Started):
    model: str
    seed: int


class Benchmark:
    """The server's state of a benchmark that runs from the page. The traces of its runs are stored only here."""

    def __init__(self, visit: Visit, about: Description) -> None:
        if not about.pasted and about.request.dataset != BUILT_IN:
            visit.host.check_private("Loading a data set")
        self.about, self.task = about, _task(about.pasted, about.request)
        self.problems = self.task.problems()
        chosen, configurations = about.request.chosen(self.problems), about.plan.configurations()
        if (total := len(chosen) * len(configurations)) > _MAX_RUNS:
            raise SemieError(f"That makes {total:,} runs, and the page takes {_MAX_RUNS:,}. Use semie bench for more.")
        for _, settings in configurations:
            visit.host.check_judge(settings)
        self.cells = self.missing = about.plan.cells(chosen)
        self.results = Results([], about.plan, task=(self.task, self.problems))
        self._made: list[Result] = []
        self._sizes = GrowingSize(), GrowingSize()

    @property
    def size(self) -> int:
        return self._sizes[0].size_of(self.problems) + self._sizes[1].size_of(self._made)

    def add(self, results: list[Result]) -> None:
        """Adds finished runs, with their traces."""
        self._made += results
        self.results.traces.update((result.row, result.trace) for result in results)
        self.take([result.row for result in results])

    def take(self, rows: list[ResultRow]) -> None:
        """Adds result rows, and updates the list of runs that are still missing."""
        by_key = {(row.problem, row.decoder, row.budget, row.variant): row for row in (*self.results.rows, *rows)}
        self.results = replace(self.results, rows=list(by_key.values()))
        self.missing = [cell for cell in self.cells if cell.key not in by_key]


class Benchmarking(Job, kind="benchmark"):
    """The job that decodes a benchmark's missing runs."""

    def work(self, visit: Visit) -> Work:
        held: Benchmark = visit.held(self.id)
        plan = held.about.plan

        def resume(engine: Engine) -> Runner:
            for _, settings in plan.configurations():
                visit.models.check_fits(engine, settings)
            return Runner(
                held.missing,
                held.task,
                engine,
                visit.models.judge,
                visit.models.read,
                _PARALLEL_RUNS,
                visit.models.own_function,
            )

        if held.missing:
            with visit.models.working_on(self.id, plan.model, resume, dtype=plan.settings.dtype) as runner:
                while not runner.finished:
                    if results := runner.tick():
                        held.add(results)
                    yield

    def progress(self, visit: Visit) -> Progress:
        held: Benchmark = visit.held(self.id)
        rows = enumerate(held.results.rows[self.done :], self.done + 1)
        pieces = [Piece(first=at, text=_ROW.dump_json(row).decode()) for at, row in rows]
        return Progress(len(held.results.rows), len(held.results.rows) + len(held.missing), pieces)


@action
def start(
    visit: Visit,
    form: Form,
    decoders: list[str],
    budgets: Annotated[list[int], Field(max_length=3)],
    count: int | None = None,
    pasted: Upload | None = None,
    dataset: str = BUILT_IN,
) -> StartedBenchmark:
    """Checks a new benchmark and loads its model. The `Benchmarking` job then does the runs."""
    # The plan is that of `semie bench` with the same settings, so that both give the same rows.
    settings = form.settings(cap=True, decoder="semie", budget=5)
    request = ProblemChoice("custom") if pasted else ProblemChoice(dataset, 0, _at_least_one(count))
    name = request.dataset.partition("=")[0]
    plan = Plan(form.model or "", name, settings, tuple(decoders), tuple(budgets), given=form.changed)
    about = Description(plan=plan, request=request, pasted=pasted)
    held = Benchmark(visit, about)  # this checks the request before a model is loaded
    with visit.models.turn():
        engine = visit.models.engine(plan.model, settings.dtype)
    about.plan = replace(plan, model=engine.name)
    held.results = replace(held.results, plan=about.plan)
    for _, each in about.plan.configurations():
        check_runnable(each, engine.served)
        visit.models.check_fits(engine, each)
    visit.hold(key := RACED + new_key(), held, "This benchmark")
    return StartedBenchmark(key, len(held.missing), about.model_dump_json(), engine.name, settings.seed)


@action
def restore(visit: Visit, key: Key, pieces: Annotated[list[Piece], Field(min_length=1)]) -> None:
    """Rebuilds a benchmark that the server has dropped, from the browser's copy of its description and rows."""
    held = Benchmark(visit, Description.model_validate_json(pieces[0].text))
    held.take([_ROW.validate_json(piece.text) for piece in pieces[1:]])
    visit.hold(key, held, "This benchmark")


def _task(pasted: Upload | None, request: ProblemChoice) -> Task:
    return custom.task(pasted.table()) if pasted else open_task(request.dataset, columns=request.columns)


def _at_least_one(count: int | None) -> int:
    if count is None or count < 1:
        raise SemieError("Take at least one problem.")
    return count
