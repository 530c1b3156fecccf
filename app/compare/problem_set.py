"""Compare, on a set of problems: a token–accuracy plot that fills in as the runs finish."""

from dataclasses import dataclass, field

import gradio as gr

from semie.app.compare.race import show_race
from semie.app.form import Fields, Form, on, race_buttons, view_of
from semie.app.server.actions import Visit, action
from semie.app.server.bench_turns import Turns
from semie.bench.results.report import point
from semie.bench.results.stats import pareto_frontier
from semie.bench.running.plan import Plan
from semie.bench.running.runner import Result
from semie.bench.tasks import custom_task, open_task
from semie.errors import SemieError
from semie.view.frames import Json

_MAX_PROBLEMS = 100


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
    turns: Turns
    seed: int
    results: list[Result] = field(default_factory=list)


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
    race = _SetRace(Turns(model, task, plan.cells(task.problems()[:wanted])), plan.settings.seed)
    return standing(visit, visit.visitor.problem_sets.add(race))


@action
def advance(visit: Visit, race: str) -> Json:
    held: _SetRace = visit.visitor.problem_sets[race]
    with held.turns.take(visit, race) as results:
        held.results += results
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
    return {
        "id": race,
        "model": held.turns.model,
        "seed": held.seed,
        "points": points,
        "frontier": pareto_frontier([(entry["mean_tokens"], entry["accuracy"]) for entry in points]),
        "problems": list(by_problem.values()),
        "done": len(held.results),
        "total": len(held.results) + len(held.turns.missing),
        "secondsLeft": held.turns.seconds_left(),
    }


@action
def open_problem(visit: Visit, race: str, problem: str) -> Json:
    held: _SetRace = visit.visitor.problem_sets[race]
    results = [result for result in held.results if result.cell.problem.id == problem]
    if not results:
        raise SemieError("No run of this problem has finished yet.")
    traces = [result.trace for result in results]
    return show_race(visit, traces, "benchmark", held.turns.task, results[0].cell.problem)
