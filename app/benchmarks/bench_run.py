"""Small benchmarks that the page runs, a short turn at a time, into the same folders as `semie bench`.

The folder holds all that a benchmark needs to go on, so a restart of the server costs only the runs under way.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from semie.app.benchmarks.folders import open_results, own_path
from semie.app.form import Form
from semie.app.server.actions import Visit, action
from semie.app.server.bench_turns import Turns
from semie.app.server.sizes import size_of
from semie.app.server.visitors import new_key
from semie.bench.running.folder import writing
from semie.bench.running.plan import Plan
from semie.bench.running.request import Request, save_request
from semie.bench.tasks import Task, open_task
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.search.served import check_runnable
from semie.view.frames import Json

_MAX_RUNS = 2000


@dataclass
class _Benchmark:
    source: str
    path: Path
    plan: Plan
    problems: list[Problem]
    total: int
    count: int
    turns: Turns
    key: str = field(default_factory=new_key)  # of its cache

    @cached_property
    def size(self) -> int:
        return size_of(self.problems)

    def standing(self) -> Json:
        return {
            "source": self.source,
            "count": self.count,
            "model": self.plan.model,
            "seed": self.plan.settings.seed,
            "length": self.plan.settings.max_tokens,
            "done": self.total - len(self.turns.missing),
            "total": self.total,
            "secondsLeft": self.turns.seconds_left(),
        }


@action
def start(
    visit: Visit,
    form: Form,
    folder: str,
    dataset: str,
    count: int | None,
    decoders: list[str],
    budgets: list[int],
    ablation: str | None = None,
) -> Json:
    visit.host.check_private("Running a benchmark")
    own_path(visit.host, folder)  # before a model is loaded for nothing
    # As `semie bench` writes its plan, so that either can go on with the other's folder.
    settings = form.settings(cap=True, decoder="semie", budget=5)
    chosen = ("semie",) if ablation else tuple(decoders)
    task = open_task(dataset)
    plan = Plan(form.model or "", task.name, settings, chosen, tuple(budgets), ablation, given=form.changed)
    return _begin(visit, folder, plan, task, Request(dataset, 0, count))


@action
def resume(visit: Visit, folder: str, count: int | None) -> Json:
    """With the folder's own settings, whatever the form holds."""
    visit.host.check_private("Running a benchmark")
    results = open_results(visit, str(own_path(visit.host, folder)))
    if not results.plan or not results.request:
        raise SemieError(f"{folder:.200} does not say how it was started. Resume it with the command that made it.")
    request = replace(results.request, limit=count)
    return _begin(visit, folder, results.plan, open_task(request.dataset), request)


@action
def advance(visit: Visit, folder: str, count: int) -> Json:
    held: _Benchmark | None = visit.visitor.jobs.get(f"benchmark {folder}")
    if held is None:
        return resume(visit, folder, count)
    with held.turns.take(visit, held.key) as results:
        if results:
            # Locked only for the moment of writing, since a closed browser would never release it.
            with writing(held.path, held.plan, held.problems) as stored:
                for result in results:
                    stored.add(result)
                held.turns.missing = stored.missing(held.turns.missing)  # another writer may have made some
    return held.standing()


def _begin(visit: Visit, source: str, plan: Plan, task: Task, request: Request) -> Json:
    if request.limit is None or request.limit < 1:
        raise SemieError("Take at least one problem.")
    visit.host.check_judge(plan.settings)
    path, problems = own_path(visit.host, source), task.problems()
    cells = plan.cells(request.chosen(problems))
    if len(cells) > _MAX_RUNS:
        raise SemieError(f"That makes {len(cells):,} runs, and the page takes {_MAX_RUNS:,}. Use semie bench for more.")
    with visit.models.turn():
        engine = visit.models.engine(plan.model, plan.settings.dtype)
    plan = replace(plan, model=engine.name)
    for _, each in plan.configurations():
        check_runnable(each, engine.served)
        visit.models.check_fits(engine, each)
    with writing(path, plan, problems) as folder:
        save_request(path, request)
        turns = Turns(plan.model, task, folder.missing(cells))
    held = _Benchmark(source.strip(), path, plan, problems, len(cells), request.limit, turns)
    visit.visitor.jobs[f"benchmark {held.source}"] = held
    return held.standing()
