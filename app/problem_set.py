"""Compare, on a set of problems: a token–accuracy plot that fills in as the runs finish."""

import time
from dataclasses import dataclass, field

import gradio as gr

from semie.app.actions import Visit, action
from semie.app.form import Fields, Form, on, race_buttons, view_of
from semie.app.race import show_race
from semie.bench.plan import Cell, Plan
from semie.bench.report import point
from semie.bench.runner import Result, Runner
from semie.bench.stats import pareto_frontier
from semie.bench.tasks import Task, custom_task, open_task
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.view.frames import Json

_MAX_PROBLEMS = 100
_PARALLEL_RUNS = 12  # few enough that the first points come soon


def build(shared: Fields) -> None:
    with gr.Row(elem_classes="s-controls"):
        own = {
            "pasted": gr.Textbox(
                label="Your problems, one a line",
                placeholder="What is 7 times 8? | 56      (leave empty for built-in word problems)",
                max_lines=6,
                lines=2,
                scale=12,
                min_width=300,
            ),
            "count": gr.Number(10, label="Built-in problems", scale=2, min_width=130),
            "budgets": gr.CheckboxGroup([3, 5, 7], value=[3], label="Budgets G", scale=3, min_width=230),
        }
        race, stop = race_buttons("set")
    view_of("problemSet")
    on(race.click, "problemSet.start", shared | own)
    on(stop.click, "problemSet.stop", {})


@dataclass
class _SetRace:
    model: str
    seed: int
    task: Task
    cells: list[Cell]
    results: list[Result] = field(default_factory=list)
    seconds: float = 0.0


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
    plan = Plan(form.model or "", task.name, form.settings(cap=True), tuple(decoders), tuple(budgets))
    with visit.models.turn():
        model = visit.models.engine(plan.model).name
    race = _SetRace(model, plan.settings.seed, task, plan.cells(task.problems()[:wanted]))
    return standing(visit, visit.visitor.problem_sets.add(race))


@action
def advance(visit: Visit, race: str) -> Json:
    held: _SetRace = visit.visitor.problem_sets[race]

    def resume(engine: Engine) -> Runner:
        done = {result.cell.key for result in held.results}
        missing = [cell for cell in held.cells if cell.key not in done]
        return Runner(missing, held.task, engine, visit.models.judge, _PARALLEL_RUNS)

    with visit.models.working_on(visit.visitor.key, race, held.model, resume) as runner:
        started = time.monotonic()
        if not runner.finished:
            held.results += runner.tick()
        held.seconds += time.monotonic() - started
    return standing(visit, race)


@action
def standing(visit: Visit, race: str) -> Json:
    held: _SetRace = visit.visitor.problem_sets[race]
    by_point: dict[tuple[str, int], list[Result]] = {}
    by_problem: dict[str, Json] = {}
    for result in held.results:
        row, problem = result.row, result.cell.problem
        by_point.setdefault((row.decoder, row.budget), []).append(result)
        entry = by_problem.setdefault(problem.id, {"id": problem.id, "prompt": problem.prompt[:200], "correct": {}})
        entry["correct"][f"{row.decoder} {row.budget}"] = row.correct
    points = [point([result.row for result in results]) for _, results in sorted(by_point.items())]
    done, total = len(held.results), len(held.cells)
    return {
        "id": race,
        "model": held.model,
        "seed": held.seed,
        "points": points,
        "frontier": pareto_frontier([(entry["mean_tokens"], entry["accuracy"]) for entry in points]),
        "problems": list(by_problem.values()),
        "done": done,
        "total": total,
        "secondsLeft": held.seconds * (total - done) / done if done else None,
    }


@action
def open_problem(visit: Visit, race: str, problem: str) -> Json:
    held: _SetRace = visit.visitor.problem_sets[race]
    results = [result for result in held.results if result.cell.problem.id == problem]
    if not results:
        raise SemieError("No run of this problem has finished yet.")
    return show_race(visit, [result.trace for result in results], "benchmark", held.task, results[0].cell.problem)
