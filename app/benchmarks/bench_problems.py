"""From a benchmark's point to its problems, and from a problem to its runs."""

from dataclasses import asdict

from pydantic import BaseModel, Field

from semie.app.benchmarks.folders import Results, open_results
from semie.app.compare.race import RowLane, show_race
from semie.app.server.actions import Visit, action
from semie.bench.results.rows import ResultRow, caseless
from semie.bench.results.stats import paired
from semie.bench.running.folder import fingerprint
from semie.bench.tasks import TASK_NAMES, Task, open_task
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
        wanted = caseless((self.model, self.dataset, self.decoder, self.budget, self.variant))
        return {row.problem: row for row in results.rows if caseless(row.configuration) == wanted}


@action
def listing(visit: Visit, a: Pick, b: Pick | None = None) -> Json:
    results = open_results(visit.host, a.source)
    first, second = a.rows(results), b.rows(open_results(visit.host, b.source)) if b else {}
    _, known = _at_hand(results, a.dataset)
    problems = [
        {
            "id": key,
            "prompt": known[key].prompt[:240] if key in known else "",
            "a": _outcome(first[key]),
            "b": _outcome(second[key]) if key in second else None,
        }
        for key in sorted(first, key=lambda key: (len(key), key))
    ]
    change = paired(*({key: row.correct for key, row in rows.items()} for rows in (first, second)))
    return {"problems": problems, "paired": asdict(change) if change.n else None}


@action
def open_runs(visit: Visit, picks: list[Pick], rivals: list[Pick], problem: str) -> Json:
    """The stored runs of `picks` and of any `rivals`. If a pick has none, what decoding it again would take."""
    found = _rows_of(visit, picks, problem)
    if lacking := [(results, row) for _, results, row in found if not results.trace_file(row)]:
        results, row = lacking[0]
        if not results.plan:
            raise SemieError("These rows come with no traces and no plan.json, so their runs cannot be shown.")
        return {"again": {"model": results.plan.model, "needsData": not _at_hand(results, row.dataset)[1]}}
    found += _rows_of(visit, rivals, problem, required=False)
    stored = [(pick, load_trace(file), row) for pick, results, row in found if (file := results.trace_file(row))]
    task, known = _at_hand(found[0][1], picks[0].dataset)
    traces, lanes = [trace for _, trace, _ in stored], [RowLane(pick.label, row) for pick, _, row in stored]
    return {"race": show_race(visit, traces, "benchmark", task, known.get(problem), lanes)}


@action
def decode_again(visit: Visit, picks: list[Pick], problem: str, data: str = "") -> Json:
    """A race that has taken no step yet. `data` is the path of a local copy of the data set."""
    found = _rows_of(visit, picks, problem)
    _, results, row = found[0]
    task, known = _at_hand(results, row.dataset)
    if not task:
        visit.host.check_private("Loading a data set")
        task, known = _load(results, f"{row.dataset}={data.strip()}")
    if problem not in known:
        raise SemieError(f"{row.dataset:.60} has no problem {problem:.60}.")
    runs = [_settings(results, row, known[problem]) for _, results, row in found]
    for settings in runs:
        visit.host.check_judge(settings)
    with visit.models.turn():
        engine = visit.models.engine(row.model)
        traces = [new_trace(engine, known[problem].prompt, settings) for settings in runs]
    lanes = [RowLane(pick.label, row) for pick, _, row in found]
    race = show_race(visit, traces, "benchmark", task, known[problem], lanes)
    return {"race": race, "tokens": sum(lane.row.generated_tokens for lane in lanes)}


def _rows_of(
    visit: Visit, picks: list[Pick], problem: str, required: bool = True
) -> list[tuple[Pick, Results, ResultRow]]:
    opened = [(pick, open_results(visit.host, pick.source)) for pick in picks[:12]]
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
