"""Races several decoders on one prompt. Only the browser knows which runs belong to a race."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, Field

from semie.answers.grader import Grade
from semie.app.compare.folders import Results, open_results
from semie.app.form import Form
from semie.app.server.actions import Key, Visit, action
from semie.app.server.recordings import recorded_key
from semie.app.server.visitors import OpenRun, Whole
from semie.bench.results.rows import ResultRow
from semie.bench.tasks import Task
from semie.bench.tasks.custom import one_question
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.search.afterwards import AS_SEMIE, Afterwards, meanings_afterwards
from semie.search.decoders import DECODER_PARTS
from semie.search.run import new_trace
from semie.settings import DECODERS

Lane = tuple[OpenRun, str, ResultRow | None]  # a run, its label (or ""), and its row in a benchmark (or None)


class ProblemOrigin(BaseModel):
    """Names the benchmark problem that a race came from, so that the race is graded by that benchmark's task."""

    source: str
    problem: str
    data: str = ""


@dataclass(frozen=True)
class RaceReply:
    """A race as the page gets it. Each list has an entry for each lane."""

    runs: list[Whole]
    labels: list[str]
    correct: list[bool | None]
    why: list[str | None]  # the reason for each grade, also where the grader cannot tell
    expected: str
    # The benchmark's rows, so that the page can say if another device or release now decodes differently.
    rows: list[ResultRow | None]
    picked: str = ""  # how the recorded race was chosen


@dataclass(frozen=True)
class Grading:
    """A problem and the task that grades answers to it."""

    task: Task
    problem: Problem

    @staticmethod
    def against(expected: str, question: str) -> "Grading | None":
        """Returns the grading for an answer that the visitor typed, or None if they typed none."""
        return Grading(*one_question(expected, question)) if expected.strip() else None

    @staticmethod
    def of(visit: Visit, results: Results, problem: str, data: str = "") -> "Grading":
        """Returns the grading for a benchmark's problem. `data` is the path of a local copy of the data set."""
        if not results.problems_at_hand():
            visit.host.check_private("Loading a data set")
        task, problems = results.data_set(data)
        for found in (each for each in problems if each.id == problem):
            return Grading(task, found)
        raise SemieError(f"{task.name} has no problem {problem:.60}.")

    def grade(self, visit: Visit, run: OpenRun) -> Grade | None:
        return self.task.grade(self.problem, run.trace.answer.text, visit.models.read) if run.trace.answer else None


def show_race(visit: Visit, lanes: Sequence[Lane], grading: Grading | None) -> RaceReply:
    """Grades the lanes and returns them as a race, sorted by decoder and budget."""
    lanes = sorted(lanes, key=lambda lane: (DECODERS.index(lane[0].trace.decoder), lane[0].trace.settings.budget))
    grades = [grading.grade(visit, run) if grading else None for run, _, _ in lanes]
    return RaceReply(
        runs=[run.whole() for run, _, _ in lanes],
        labels=[label or DECODER_PARTS[run.trace.decoder].label for run, label, _ in lanes],
        correct=[each.right if each else None for each in grades],
        why=[each.why if each else None for each in grades],
        expected=grading.problem.answer if grading else "",
        rows=[row for _, _, row in lanes],
    )


@action
def recorded(visit: Visit) -> RaceReply:
    """Returns the recorded race, which needs no model."""
    runs = [visit.run(recorded_key(name)) for name in visit.recordings.lanes]
    task, problem = one_question(visit.recordings.race["expected"], runs[0].trace.prompt)
    grading = Grading(task, replace(problem, in_prose=False))  # one of the word problems, which are graded by value
    return replace(show_race(visit, [(run, "", None) for run in runs], grading), picked=visit.recordings.race["picked"])


@action
def afterwards(visit: Visit, run: Key) -> Afterwards:
    """Groups a finished baseline's branches by meaning, which the baseline itself never does."""
    if (recorded := visit.recordings.afterwards(run)) is not None:
        return recorded
    held = visit.run(run)
    if not held.trace.answer:
        raise SemieError("This run has not ended yet.")
    if held.afterwards is None:
        with visit.models.turn():
            held.afterwards = meanings_afterwards(held.trace, visit.models.judge(AS_SEMIE))
    return held.afterwards


@action
def start(visit: Visit, form: Form, decoders: list[str], expected: str) -> RaceReply:
    """Starts a run of the prompt for each decoder, and returns the race before its first step."""
    prompt = form.checked_prompt()
    if not decoders:
        raise SemieError("Choose at least one decoder.")
    settings = [form.settings(decoder=decoder) for decoder in dict.fromkeys(decoders)]
    grading = Grading.against(expected, prompt[-1].content)
    voted_on = grading.task.answer_form(grading.problem) if grading else None
    with visit.models.turn():
        engine = visit.models.engine(form.model or "", settings[0].dtype)
        traces = [new_trace(engine, prompt, each, answer_form=voted_on) for each in settings]
    for trace in traces:
        visit.models.check_fits(engine, trace.settings, len(trace.prompt_token_ids))
    race = show_race(visit, [(visit.visitor.open(trace), "", None) for trace in traces], grading)
    return replace(race, expected=expected.strip())


@action
def grade(
    visit: Visit,
    runs: Annotated[list[Key], Field(min_length=1, max_length=32)],
    expected: str,
    origin: ProblemOrigin | None = None,
) -> list[Grade | None]:
    """Grades each run against `expected`, or by the task of the benchmark problem `origin`.

    Unfinished runs get None.
    """
    lanes = [visit.run(key) for key in runs]
    if origin:
        grading: Grading | None = Grading.of(visit, open_results(visit, origin.source), origin.problem, origin.data)
    else:
        grading = Grading.against(expected, lanes[0].trace.prompt)
    return [grading.grade(visit, run) if grading else None for run in lanes]
