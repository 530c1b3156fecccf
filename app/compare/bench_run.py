"""Decoders on many problems. The rows are kept by the browser, or else in a folder like that of `semie bench`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from semie.app.compare.folders import RACED, Results, open_results, own_path
from semie.app.form import Form
from semie.app.server.actions import Key, Piece, Upload, Visit, action
from semie.app.server.jobs import Job, Progress, Started, Work
from semie.app.server.sizes import Tally
from semie.app.server.visitors import new_key
from semie.bench.results.rows import ResultRow
from semie.bench.running.folder import Request, writing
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
    """The browser's piece 0. Each later piece is a row."""

    plan: Plan
    request: Request
    pasted: Upload | None = None  # the problems, in place of the request's data set
    folder: str = ""


@dataclass(frozen=True)
class StartedBenchmark(Started):
    source: str  # of its results
    model: str
    seed: int
    note: str


class Benchmark:
    """What the server holds of one. Runs that have no folder keep their traces only here."""

    def __init__(self, visit: Visit, about: Description) -> None:
        if about.folder or (not about.pasted and about.request.dataset != BUILT_IN):
            visit.host.check_private("Using the server's folders and data sets")
        self.about, self.task = about, _task(about.pasted, about.request)
        self.problems = self.task.problems()
        chosen, configurations = about.request.chosen(self.problems), about.plan.configurations()
        if (total := len(chosen) * len(configurations)) > _MAX_RUNS:
            raise SemieError(f"That makes {total:,} runs, and the page takes {_MAX_RUNS:,}. Use semie bench for more.")
        for _, settings in configurations:
            visit.host.check_judge(settings)
        self.cells = self.missing = about.plan.cells(chosen)
        self.done, self.note = 0, ""
        self.results = Results([], about.plan, task=(self.task, self.problems))
        self._made: list[Result] = []
        self._tallies = Tally(), Tally()

    @property
    def size(self) -> int:
        return self._tallies[0].size_of(self.problems) + self._tallies[1].size_of(self._made)

    def add(self, results: list[Result]) -> None:
        """A folder is read again each time, since it may have been moved or written to."""
        if not self.about.folder:
            self._made += results
            self.results.traces.update((result.row, result.trace) for result in results)
            self.take([result.row for result in results])
            return
        # Locked only for the moment of writing, since a closed browser would never release it.
        with writing(Path(self.about.folder), self.about.plan, self.problems) as folder:
            for result in results:
                folder.add(result)
            self.missing, self.done = folder.ask_for(self.about.request, self.cells), len(folder.done)
            self.about.folder, self.note = str(folder.path), folder.note

    def take(self, rows: list[ResultRow]) -> None:
        by_key = {(row.problem, row.decoder, row.budget, row.variant): row for row in (*self.results.rows, *rows)}
        self.results, self.done = replace(self.results, rows=list(by_key.values())), len(by_key)
        self.missing = [cell for cell in self.cells if cell.key not in by_key]


class Benchmarking(Job, kind="benchmark"):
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

        held.add([])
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
        return Progress(held.done, held.done + len(held.missing), pieces)


@action
def start(
    visit: Visit,
    form: Form,
    decoders: list[str],
    budgets: Annotated[list[int], Field(max_length=3)],
    count: int | None = None,
    pasted: Upload | None = None,
    dataset: str = BUILT_IN,
    folder: str = "",
    ablation: str | None = None,
) -> StartedBenchmark:
    # As `semie bench` writes its plan, so that either can go on with the other's folder.
    settings, chosen = form.settings(cap=True, decoder="semie", budget=5), ("semie",) if ablation else tuple(decoders)
    request = Request("custom") if pasted else Request(dataset, 0, _at_least_one(count))
    name = request.dataset.partition("=")[0]
    plan = Plan(form.model or "", name, settings, chosen, tuple(budgets), ablation, given=form.changed)
    return _begin(visit, Description(plan=plan, request=request, pasted=pasted), folder.strip())


@action
def resume(visit: Visit, folder: str, count: int | None) -> StartedBenchmark:
    """With the folder's own settings, whatever the form holds."""
    results = open_results(visit, str(own_path(visit.host, folder)))
    if not results.plan or not results.request:
        raise SemieError(f"{folder:.200} does not say how it was started. Resume it with the command that made it.")
    request = replace(results.request, limit=_at_least_one(count))
    return _begin(visit, Description(plan=results.plan, request=request), folder)


@action
def restore(visit: Visit, key: Key, pieces: Annotated[list[Piece], Field(min_length=1)]) -> None:
    held = Benchmark(visit, Description.model_validate_json(pieces[0].text))
    held.take([_ROW.validate_json(piece.text) for piece in pieces[1:]])
    visit.hold(key, held, "This benchmark")


def _begin(visit: Visit, about: Description, folder: str) -> StartedBenchmark:
    asked = about.folder = folder and str(own_path(visit.host, folder))
    held = Benchmark(visit, about)
    with visit.models.turn():
        engine = visit.models.engine(about.plan.model, about.plan.settings.dtype)
    about.plan = replace(about.plan, model=engine.name)
    held.results = replace(held.results, plan=about.plan)
    for _, settings in about.plan.configurations():
        check_runnable(settings, engine.served)
        visit.models.check_fits(engine, settings)
    held.add([])
    visit.hold(key := RACED + new_key(), held, "This benchmark")
    source = (folder if about.folder == asked else about.folder) or key
    total, seed = held.done + len(held.missing), about.plan.settings.seed
    return StartedBenchmark(key, total, about.model_dump_json(), source, engine.name, seed, held.note)


def _task(pasted: Upload | None, request: Request) -> Task:
    return custom.task(pasted.table()) if pasted else open_task(request.dataset, columns=request.columns)


def _at_least_one(count: int | None) -> int:
    if count is None or count < 1:
        raise SemieError("Take at least one problem.")
    return count
