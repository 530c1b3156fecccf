"""Compare, on one prompt: the decoders grow side by side."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import gradio as gr

from semie.answers.numeric import extract_number
from semie.app.form import Fields, Form, fills, on, race_buttons, view_of
from semie.app.server.actions import Visit, action
from semie.app.server.shared_models import TURN_SECONDS
from semie.app.server.visitors import OpenRun
from semie.bench.results.rows import ResultRow
from semie.bench.tasks import Task
from semie.bench.tasks.custom import one_question
from semie.bench.tasks.problem import Problem
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.search.run import Batch, Run, new_trace
from semie.settings import DECODERS
from semie.trace import Trace
from semie.view.frames import Json


def build(shared: Fields) -> None:
    with gr.Row(elem_classes="s-controls"):
        own = {
            "prompt": gr.Textbox(label="Prompt to race on", max_lines=4, scale=12, min_width=300),
            "expected": gr.Textbox(
                label="Expected answer", placeholder="optional", max_lines=1, scale=2, min_width=130
            ),
            "budget": gr.Number(3, label="Budget G", scale=1, min_width=90),
            "cap": gr.Checkbox(True, label="Cap at G·T", scale=2, min_width=140),
        }
        race, stop = race_buttons("race")
    fills(view_of("race").submit, "race.fillForm", own)
    on(race.click, "race.start", shared | own)
    on(stop.click, "race.stop", {})


@dataclass(frozen=True)
class RowLane:
    """A lane that stands for a benchmark's row."""

    label: str
    row: ResultRow

    def label_for(self, trace: Trace, correct: bool | None) -> str:
        """Another device or release can decode differently, and that must not pass for the recorded run."""
        same = trace.cost.generated_tokens == self.row.generated_tokens and correct in (None, self.row.correct)
        return self.label if same or not trace.answer else f"{self.label} (differs from its row)"


@dataclass
class _Race:
    runs: list[OpenRun]
    task: Task | None
    problem: Problem | None
    lanes: list[RowLane]  # one for each run, or none

    def vote_key(self, text: str) -> str | None:
        return self.task.vote_key(self.problem, text) if self.task and self.problem else extract_number(text)

    def verdicts(self) -> list[bool | None]:
        answers = [run.trace.answer for run in self.runs]
        return [self.task.grade(self.problem, a.text) if self.task and self.problem and a else None for a in answers]


@dataclass
class _Racing:
    """A race's searches, with their shared cache."""

    runs: list[Run]
    batch: Batch

    @property
    def finished(self) -> bool:
        return not self.batch


def show_race(
    visit: Visit,
    traces: Sequence[Trace],
    source: str,
    task: Task | None,
    problem: Problem | None,
    lanes: Sequence[RowLane] = (),
) -> Json:
    order = sorted(range(len(traces)), key=lambda at: (DECODERS.index(traces[at].decoder), traces[at].settings.budget))
    runs = [visit.visitor.open(traces[at], source) for at in order]
    race = _Race(runs, task, problem, [lanes[at] for at in order if lanes])
    return reopen(visit, visit.visitor.races.add(race))


@action
def recorded(visit: Visit) -> Json:
    return show_race(visit, visit.recordings.race(), "recorded", *one_question(visit.recordings.expected_in_race))


@action
def start(visit: Visit, form: Form, decoders: list[str], expected: str) -> Json:
    prompt = form.checked_prompt()
    if not decoders:
        raise SemieError("Choose at least one decoder.")
    settings = [form.settings(decoder=decoder) for decoder in dict.fromkeys(decoders)]
    task, problem = one_question(expected) if expected.strip() else (None, None)
    with visit.models.turn():
        traces = [new_trace(visit.models.engine(form.model or ""), prompt, each) for each in settings]
    return show_race(visit, traces, "live", task, problem)


@action
def reopen(visit: Visit, race: str) -> Json:
    held: _Race = visit.visitor.races[race]
    runs, verdicts = [visit.visitor.keep(run).whole() for run in held.runs], held.verdicts()
    for at, lane in enumerate(held.lanes):
        runs[at]["header"]["label"] = lane.label_for(held.runs[at].trace, verdicts[at])
    return {
        "id": race,
        "runs": runs,
        "correct": verdicts,
        "expected": held.problem.answer if held.problem else "",
    }


@action
def advance(visit: Visit, race: str, have: list[int]) -> Json:
    """A short turn in which every decoder moves on by the same number of tokens."""
    held: _Race = visit.visitor.races[race]

    def resume(engine: Engine) -> _Racing:
        runs = [Run(run.trace, engine, visit.models.judge(run.trace.settings), held.vote_key) for run in held.runs]
        return _Racing(runs, Batch(engine, runs))

    if not all(run.trace.answer for run in held.runs):
        with visit.models.working_on(visit.visitor.key, race, held.runs[0].trace.model, resume) as racing:
            deadline, stepped = time.monotonic() + TURN_SECONDS, False
            while racing.batch and not (stepped and time.monotonic() > deadline):
                stepped |= bool(racing.batch.tick())
            for opened, run in zip(held.runs, racing.runs, strict=True):
                visit.visitor.keep(opened).grow(run.trace)
    return {"runs": [run.since(count) for run, count in zip(held.runs, have, strict=False)], "correct": held.verdicts()}
