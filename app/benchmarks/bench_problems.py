"""From a benchmark's point to its problems, and from a problem to its runs."""

from pydantic import BaseModel, Field

from semie.app.benchmarks.folders import Results, open_results
from semie.app.compare.race import Grading, Lanes, grades_of, show_race
from semie.app.server.actions import Visit, action
from semie.app.server.visitors import OpenRun
from semie.bench.results.rows import ResultRow, caseless
from semie.bench.results.stats import paired
from semie.bench.running.folder import fingerprint
from semie.bench.running.plan import Plan
from semie.bench.tasks import TASK_NAMES, Task, open_task
from semie.bench.tasks.custom import with_added_line
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.search.run import new_trace
from semie.settings import Settings
from semie.trace.file import load_trace
from semie.view.frames import Json

_BUILT_IN = "word-problems"


class Pick(BaseModel):
    """One point of one folder."""

    source: str
    model: str
    dataset: str
    decoder: str
    budget: int
    variant: str = ""
    label: str = Field("", max_length=300)  # its name in Compare

    def rows(self, results: Results) -> dict[str, ResultRow]:
        return results.points.get(caseless((self.model, self.dataset, self.decoder, self.budget, self.variant)), {})


@action
def listing(visit: Visit, pick: Pick) -> list[Json]:
    results = open_results(visit, pick.source)
    rows, (_, known) = pick.rows(results), _at_hand(results, pick.dataset)
    return [
        {"id": key, "prompt": known[key].prompt[:240] if key in known else ""} | _outcome(rows[key])
        for key in sorted(rows, key=lambda key: (len(key), key))
    ]


@action
def against(visit: Visit, a: Pick, b: Pick) -> Json | None:
    """B's accuracy minus A's, if they share a problem."""
    sides = (pick.rows(open_results(visit, pick.source)) for pick in (a, b))
    change = paired(*({key: row.correct for key, row in rows.items()} for rows in sides))
    return {"n": change.n, "difference": change.difference, "interval": change.interval} if change.n else None


@action
def open_runs(visit: Visit, picks: list[Pick], rivals: list[Pick], problem: str) -> Json:
    """The stored runs of `picks` and of any `rivals`. If a pick has none, what decoding it again would take."""
    found = _rows_of(visit, picks, problem)
    if lacking := [(results, row) for _, results, row in found if not results.trace_file(row)]:
        results, row = lacking[0]
        if not results.plan:
            raise SemieError("These rows come with no traces and no plan.json, so their runs cannot be shown.")
        needs_data = not _at_hand(results, row.dataset)[1]
        again = {"model": results.plan.model, "needsData": needs_data}
        return {"again": again | {"refusal": _refusal(visit, results.plan, needs_data)}}
    found += _rows_of(visit, rivals, problem, required=False)
    stored = [(pick, load_trace(file), row) for pick, results, row in found if (file := results.trace_file(row))]
    task, known = _at_hand(found[0][1], picks[0].dataset)
    runs = [visit.visitor.open(trace) for _, trace, _ in stored]
    grading = Grading(task, known[problem]) if task and problem in known else None
    return {"race": _beside_rows(visit, runs, grading, [(pick, row) for pick, _, row in stored])}


@action
def decode_again(visit: Visit, picks: list[Pick], problem: str, data: str = "") -> Json:
    """Runs that have taken no step yet. `data` is the path of a local copy of the data set."""
    found = _rows_of(visit, picks, problem)
    grading = _grading(visit, *found[0][1:], data)
    chosen = [_settings(results, row, grading.problem) for _, results, row in found]
    for settings in chosen:
        visit.host.check_judge(settings)
    with visit.models.turn():
        engine = visit.models.engine(found[0][2].model, chosen[0].dtype)
        voted_on = grading.task.answer_form(grading.problem)
        traces = [new_trace(engine, grading.problem.prompt, settings, answer_form=voted_on) for settings in chosen]
    tokens = sum(row.generated_tokens for _, _, row in found)
    return {"runs": [visit.visitor.open(trace).whole() for trace in traces], "tokens": tokens}


@action
def decoded(visit: Visit, picks: list[Pick], problem: str, runs: Lanes, data: str = "") -> Json:
    """The runs of `decode_again`, once finished, as a race."""
    found = _rows_of(visit, picks, problem)
    grading = _grading(visit, *found[0][1:], data)
    return _beside_rows(visit, [visit.run(key) for key in runs], grading, [(pick, row) for pick, _, row in found])


def _beside_rows(
    visit: Visit, runs: list[OpenRun], grading: Grading | None, rows: list[tuple[Pick, ResultRow]]
) -> Json:
    """Another device or release can decode differently, and that must not pass for the recorded run."""
    labels = [
        pick.label
        if run.trace.cost.generated_tokens == row.generated_tokens and correct in (None, row.correct)
        else f"{pick.label} (differs from its row)"
        for run, correct, (pick, row) in zip(runs, grades_of(visit, runs, grading)["correct"], rows, strict=True)
    ]
    return show_race(visit, runs, grading, labels)


def _grading(visit: Visit, results: Results, row: ResultRow, data: str) -> Grading:
    task, known = _at_hand(results, row.dataset)
    if not task:
        visit.host.check_private("Loading a data set")
        task, known = _load(results, f"{row.dataset}={data.strip()}")
    if row.problem not in known:
        raise SemieError(f"{row.dataset:.60} has no problem {row.problem:.60}.")
    return Grading(task, known[row.problem])


def _refusal(visit: Visit, plan: Plan, needs_data: bool) -> str | None:
    """Why this server would not decode a run of the plan again. The page must not offer what it then refuses."""
    try:
        visit.host.check_judge(plan.settings)
        if needs_data:
            visit.host.check_private("Loading a data set")
        visit.models.check_offered(plan.model)
    except SemieError as error:
        return str(error)
    return None


def _rows_of(
    visit: Visit, picks: list[Pick], problem: str, required: bool = True
) -> list[tuple[Pick, Results, ResultRow]]:
    opened = [(pick, open_results(visit, pick.source)) for pick in picks[:12]]
    found = [(pick, results, row) for pick, results in opened if (row := pick.rows(results).get(problem))]
    if required and not found:
        raise SemieError(f"These results have no run of problem {problem:.60}.")
    return found


def _at_hand(results: Results, dataset: str) -> tuple[Task | None, dict[str, Problem]]:
    """The problems, if they are built in or in a known file. A click must not start a download."""
    request = results.request
    spec = request.dataset if request and "=" in request.dataset else dataset
    if results.plan and (spec == _BUILT_IN or spec != dataset):
        try:
            return _load(results, spec)
        except SemieError:
            pass  # the file has moved or changed, and the rows can be read without it
    return None, {}


def _load(results: Results, spec: str) -> tuple[Task, dict[str, Problem]]:
    if not results.plan or results.plan.dataset not in TASK_NAMES:
        raise SemieError("These rows have no plan.json that names their data set.")
    task = open_task(spec)
    problems = task.problems()
    if task.name == "custom" and fingerprint(problems) != results.fingerprint:
        problems = [with_added_line(problem) for problem in problems]
    if fingerprint(problems) != results.fingerprint:
        raise SemieError(f"This copy of {task.name} differs from the one that these results were measured on.")
    return task, {problem.id: problem for problem in problems}


def _settings(results: Results, row: ResultRow, problem: Problem) -> Settings:
    for cell in results.plan.cells([problem]) if results.plan else []:
        if cell.key == (row.problem, row.decoder, row.budget, row.variant):
            return cell.settings
    raise SemieError("The folder's plan.json does not describe this run, so it cannot be decoded again.")


def _outcome(row: ResultRow) -> Json:
    return {"correct": row.correct, "tokens": row.generated_tokens}
