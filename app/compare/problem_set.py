"""Compare, on a set of problems: a token–accuracy plot that fills in as the runs finish."""

from dataclasses import dataclass, field

from semie.app.compare.race import Grading, show_race
from semie.app.form import Form
from semie.app.server.actions import Visit, action
from semie.app.server.bench_turns import Turns
from semie.app.server.sizes import Tally
from semie.app.server.visitors import new_key
from semie.bench.results.report import point
from semie.bench.results.stats import pareto_frontier
from semie.bench.running.plan import Plan
from semie.bench.running.runner import Result
from semie.bench.tasks import custom_task, open_task
from semie.errors import SemieError
from semie.search.served import check_runnable
from semie.settings import Settings
from semie.view.frames import Json

_MAX_PROBLEMS = 100


@dataclass
class _SetRace:
    turns: Turns
    settings: Settings
    asked: int
    results: list[Result] = field(default_factory=list)
    _tally: Tally = field(default_factory=Tally)

    @property
    def size(self) -> int:
        return self._tally.size_of(self.results)


@action
def start(visit: Visit, form: Form, decoders: list[str], budgets: list[int], count: int | None, pasted: str) -> Json:
    task = (
        custom_task(pasted.encode(errors="replace"), "your problems") if pasted.strip() else open_task("word-problems")
    )
    wanted = len(task.problems()) if pasted.strip() else count or 0
    if not 1 <= wanted <= _MAX_PROBLEMS:
        raise SemieError(f"A race takes 1 to {_MAX_PROBLEMS} problems, not {wanted:,}. For more, use semie bench.")
    if len(budgets) > 3:
        raise SemieError("A race takes at most 3 budgets.")
    settings = form.settings(cap=True, decoder="semie")
    plan = Plan(form.model or "", task.name, settings, tuple(decoders), tuple(budgets), given=form.changed)
    with visit.models.turn():
        engine = visit.models.engine(plan.model, settings.dtype)
    for _, each in plan.configurations():
        check_runnable(each, engine.served)
        visit.models.check_fits(engine, each)
    race = _SetRace(Turns(engine.name, task, plan.cells(task.problems()[:wanted])), plan.settings, wanted)
    visit.visitor.jobs[key := new_key()] = race
    return _standing(visit, key)


@action
def advance(visit: Visit, race: str) -> Json:
    held: _SetRace = visit.visitor.jobs[race]
    with held.turns.take(visit, race) as results:
        held.results += results
    return _standing(visit, race)


def _standing(visit: Visit, race: str) -> Json:
    held: _SetRace = visit.visitor.jobs[race]
    by_point: dict[tuple[str, int], list[Result]] = {}
    by_problem: dict[str, Json] = {}
    for result in held.results:
        row, problem = result.row, result.cell.problem
        by_point.setdefault((row.decoder, row.budget), []).append(result)
        entry = by_problem.setdefault(problem.id, {"id": problem.id, "prompt": problem.prompt[:200], "correct": {}})
        entry["correct"][f"{row.decoder} {row.budget}"] = row.correct
    points = [point([result.row for result in results]) for _, results in sorted(by_point.items())]
    return {
        "id": race,
        "model": held.turns.model,
        "seed": held.settings.seed,
        "length": held.settings.max_tokens,
        "asked": held.asked,
        "points": points,
        "frontier": pareto_frontier([(entry["mean_tokens"], entry["accuracy"]) for entry in points]),
        "problems": list(by_problem.values()),
        "done": len(held.results),
        "total": len(held.results) + len(held.turns.missing),
        "secondsLeft": held.turns.seconds_left(),
    }


@action
def open_problem(visit: Visit, race: str, problem: str) -> Json:
    held: _SetRace = visit.visitor.jobs[race]
    results = [result for result in held.results if result.cell.problem.id == problem]
    if not results:
        raise SemieError("No run of this problem has finished yet.")
    runs = [visit.visitor.open(result.trace) for result in results]
    return show_race(visit, runs, Grading(held.turns.task, results[0].cell.problem))
