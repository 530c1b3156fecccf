"""Compare, on one prompt: the decoders grow side by side. The browser knows which runs make a race."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from semie.app.form import Form
from semie.app.server.actions import Key, Visit, action
from semie.app.server.growing import grow
from semie.app.server.recordings import recorded_key
from semie.app.server.shared_models import TURN_SECONDS
from semie.app.server.visitors import OpenRun
from semie.bench.tasks import Task
from semie.bench.tasks.custom import one_question
from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.search.run import new_trace
from semie.settings import DECODERS
from semie.sharing import Stopped
from semie.view.frames import Json

Lanes = Annotated[list[Key], Field(min_length=1, max_length=32)]


@dataclass(frozen=True)
class Grading:
    task: Task
    problem: Problem

    @staticmethod
    def against(expected: str, question: str) -> "Grading | None":
        return Grading(*one_question(expected, question)) if expected.strip() else None


def grades_of(visit: Visit, runs: Sequence[OpenRun], grading: Grading | None) -> Json:
    """A lane that has a `why` but is neither right nor wrong is one of which the grader cannot tell."""
    grades = [
        grading.task.grade(grading.problem, run.trace.answer.text, visit.models.read)
        if grading and run.trace.answer
        else None
        for run in runs
    ]
    return {"correct": [each and each.right for each in grades], "why": [each and each.why for each in grades]}


def show_race(visit: Visit, runs: Sequence[OpenRun], grading: Grading | None, labels: Sequence[str] = ()) -> Json:
    """`labels` name the lanes, where their decoders' names would not do."""
    wholes = [run.whole() for run in runs]
    order = sorted(
        range(len(runs)), key=lambda at: (DECODERS.index(runs[at].trace.decoder), runs[at].trace.settings.budget)
    )
    return {
        "runs": [wholes[at] for at in order],
        "labels": [labels[at] if labels else wholes[at]["header"]["label"] for at in order],
        **grades_of(visit, [runs[at] for at in order], grading),
        "expected": grading.problem.answer if grading else "",
    }


@action
def recorded(visit: Visit) -> Json:
    runs = [visit.run(recorded_key(name)) for name in visit.recordings.lanes]
    return show_race(visit, runs, Grading.against(visit.recordings.expected_in_race, runs[0].trace.prompt))


@action
def start(visit: Visit, form: Form, decoders: list[str], expected: str) -> Json:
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
    return show_race(visit, [visit.visitor.open(trace) for trace in traces], grading) | {"expected": expected.strip()}


@action
def grade(visit: Visit, runs: Lanes, expected: str) -> Json:
    lanes = [visit.run(key) for key in runs]
    return grades_of(visit, lanes, Grading.against(expected, lanes[0].trace.prompt))


@action
def advance(visit: Visit, runs: Lanes, have: list[int]) -> list[Json]:
    """A short turn in which every decoder moves on by the same number of tokens."""
    lanes = [visit.run(key) for key in runs]
    deadline = time.monotonic() + TURN_SECONDS
    if not all(lane.trace.answer for lane in lanes):
        with suppress(Stopped):
            grow(visit, lanes, lambda stepped: stepped and time.monotonic() > deadline)
    return [lane.since(count) for lane, count in zip(lanes, have, strict=False)]
