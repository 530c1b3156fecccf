"""Compare, on one prompt: the decoders grow side by side. The browser knows which runs make a race."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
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

# A number is found anywhere, but a name cannot be told from the words around it unless it is marked.
_ASK_FOR_A_FINAL_ANSWER = '\n\nEnd with "The answer is" and your answer.'
_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Grading:
    task: Task
    problem: Problem

    @staticmethod
    def against(expected: str) -> "Grading | None":
        return Grading(*one_question(expected)) if expected.strip() else None

    def reading(self, run: OpenRun) -> str | None:
        """The words that were graded. A program is too long to show."""
        if not run.trace.answer or self.task.answer_form(self.problem).kind == "program":
            return None
        return (self.task.reading(self.problem, run.trace.answer.text) or "")[-_SHOWN_CHARACTERS:]


def verdicts(runs: Sequence[OpenRun], grading: Grading | None) -> list[bool | None]:
    answers = [run.trace.answer for run in runs]
    return [grading.task.grade(grading.problem, answer.text) if grading and answer else None for answer in answers]


def show_race(runs: Sequence[OpenRun], grading: Grading | None, labels: Sequence[str] = ()) -> Json:
    """`labels` name the lanes, where their decoders' names would not do."""
    wholes, correct = [run.whole() for run in runs], verdicts(runs, grading)
    order = sorted(
        range(len(runs)), key=lambda at: (DECODERS.index(runs[at].trace.decoder), runs[at].trace.settings.budget)
    )
    return {
        "runs": [wholes[at] for at in order],
        "labels": [labels[at] if labels else wholes[at]["header"]["label"] for at in order],
        "correct": [correct[at] for at in order],
        "graded": [grading and grading.reading(runs[at]) for at in order],
        "expected": grading.problem.answer if grading else "",
    }


@action
def recorded(visit: Visit) -> Json:
    runs = [visit.run(recorded_key(name)) for name in visit.recordings.lanes]
    return show_race(runs, Grading.against(visit.recordings.expected_in_race))


@action
def start(visit: Visit, form: Form, decoders: list[str], expected: str) -> Json:
    prompt = form.checked_prompt()
    if not decoders:
        raise SemieError("Choose at least one decoder.")
    settings = [form.settings(decoder=decoder) for decoder in dict.fromkeys(decoders)]
    grading = Grading.against(expected)
    voted_on = grading.task.answer_form(grading.problem) if grading else None
    if voted_on and voted_on.kind == "words":
        asked = prompt[-1].content.removesuffix(_ASK_FOR_A_FINAL_ANSWER) + _ASK_FOR_A_FINAL_ANSWER
        prompt[-1] = replace(prompt[-1], content=asked)
    with visit.models.turn():
        engine = visit.models.engine(form.model or "", settings[0].dtype)
        traces = [new_trace(engine, prompt, each, answer_form=voted_on) for each in settings]
    for trace in traces:
        visit.models.check_fits(engine, trace.settings, len(trace.prompt_token_ids))
    return show_race([visit.visitor.open(trace) for trace in traces], grading) | {"expected": expected.strip()}


@action
def grade(visit: Visit, runs: Lanes, expected: str) -> Json:
    lanes, grading = [visit.run(key) for key in runs], Grading.against(expected)
    return {"correct": verdicts(lanes, grading), "graded": [grading and grading.reading(lane) for lane in lanes]}


@action
def advance(visit: Visit, runs: Lanes, have: list[int]) -> list[Json]:
    """A short turn in which every decoder moves on by the same number of tokens."""
    lanes = [visit.run(key) for key in runs]
    deadline = time.monotonic() + TURN_SECONDS
    if not all(lane.trace.answer for lane in lanes):
        with suppress(Stopped):
            grow(visit, lanes, lambda stepped: stepped and time.monotonic() > deadline)
    return [lane.since(count) for lane, count in zip(lanes, have, strict=False)]
