"""The actions that list the problems behind a point of a benchmark's plot, and open the runs of one problem."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from semie.app.compare.folders import Results, open_results
from semie.app.compare.race import Grading, RaceReply, show_race
from semie.app.server.actions import Visit, action
from semie.bench.results.rows import ResultRow, caseless
from semie.bench.results.stats import Paired, paired
from semie.bench.running.plan import Plan
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.search.run import new_trace
from semie.settings import Settings


class Pick(BaseModel):
    """Identifies one point of a plot: a decoder's configuration in one source of results."""

    source: str
    model: str
    dataset: str
    decoder: str
    budget: int
    variant: str = ""
    label: str = Field("", max_length=300)  # the name to show on its lane of the race

    def rows(self, results: Results) -> dict[str, ResultRow]:
        """Returns this point's rows, keyed by problem."""
        return results.points.get(caseless((self.model, self.dataset, self.decoder, self.budget, self.variant)), {})


@dataclass(frozen=True)
class ListedRun:
    """One problem's line in the list for a point."""

    id: str
    prompt: str
    correct: bool
    tokens: float


@dataclass(frozen=True)
class DecodingOffer:
    """The reply when runs have no stored trace: what decoding them again would need."""

    model: str
    needs_data: bool
    refusal: str | None  # why the server would refuse, so that the page does not offer it


@action
def listing(visit: Visit, pick: Pick) -> list[ListedRun]:
    """Returns a line for each problem that this point was measured on."""
    results = open_results(visit, pick.source)
    rows, prompts = pick.rows(results), {problem.id: problem.prompt[:240] for problem in results.problems_at_hand()}
    return [
        ListedRun(key, prompts.get(key, ""), rows[key].correct, rows[key].generated_tokens)
        for key in sorted(rows, key=lambda key: (len(key), key))
    ]


@action
def against(visit: Visit, a: Pick, b: Pick) -> Paired:
    """Returns B's accuracy minus A's, compared problem by problem."""
    sides = (pick.rows(open_results(visit, pick.source)) for pick in (a, b))
    return paired(*({key: row.correct for key, row in rows.items()} for rows in sides))


@action
def open_runs(visit: Visit, picks: list[Pick], rivals: list[Pick], problem: str) -> RaceReply | DecodingOffer:
    """Returns a race of one problem's stored runs, for `picks` and for any `rivals` that have a trace.

    If one of the picks has no trace, it returns an offer to decode them again instead.
    """
    found = _rows_of(visit, picks, problem)
    first = found[0][1]
    for results in (results for _, results, row in found if not results.has_trace(row)):
        if not results.plan:
            raise SemieError("These rows come with no traces and no plan.json, so their runs cannot be shown.")
        needs_data = not results.problems_at_hand()
        return DecodingOffer(results.plan.model, needs_data, _refusal(visit, results.plan, needs_data))
    found += _rows_of(visit, rivals, problem, required=False)
    lanes = [(visit.visitor.open(own.trace(row)), pick.label, row) for pick, own, row in found if own.has_trace(row)]
    grading = Grading.of(visit, first, problem) if first.problems_at_hand() else None
    return show_race(visit, lanes, grading)


@action
def decode_again(visit: Visit, picks: list[Pick], problem: str, data: str = "") -> RaceReply:
    """Starts a race that decodes a problem again with each pick's settings, and returns it before its first step.

    `data` is the path of a local copy of the data set.
    """
    found = _rows_of(visit, picks, problem)
    grading = Grading.of(visit, found[0][1], problem, data)
    chosen = [_settings(results, row, grading.problem) for _, results, row in found]
    for settings in chosen:
        visit.host.check_judge(settings)
    with visit.models.turn():
        engine = visit.models.engine(found[0][2].model, chosen[0].dtype)
        voted_on = grading.task.answer_form(grading.problem)
        traces = [new_trace(engine, grading.problem.prompt, settings, answer_form=voted_on) for settings in chosen]
    lanes = [(visit.visitor.open(trace), pick.label, row) for trace, (pick, _, row) in zip(traces, found, strict=True)]
    return show_race(visit, lanes, grading)


def _refusal(visit: Visit, plan: Plan, needs_data: bool) -> str | None:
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


def _settings(results: Results, row: ResultRow, problem: Problem) -> Settings:
    for cell in results.plan.cells([problem]) if results.plan else []:
        if cell.key == (row.problem, row.decoder, row.budget, row.variant):
            return cell.settings
    raise SemieError("The folder's plan.json does not describe this run, so it cannot be decoded again.")
