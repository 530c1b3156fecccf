"""The Explore tab: one run, step by step."""

import time
from typing import Any

import gradio as gr

from semie.app.form import Fields, Form, fills, on, settings_fields, view_of
from semie.app.server.actions import Upload, Visit, action
from semie.app.server.host import Host
from semie.debug.branch import branch_from_node
from semie.engine.base import Engine
from semie.search.run import Run, new_trace
from semie.trace.file import parse_trace, trace_to_json
from semie.view.export import export_html
from semie.view.frames import Json

_TURN_SECONDS = 2.0


def build(host: Host) -> Fields:
    """Returns the settings, which other tabs use too."""
    with gr.Row(elem_id="explore-controls", elem_classes="s-controls"):
        prompt = gr.Textbox(
            label="Prompt",
            show_label=False,
            container=False,
            placeholder="Type a question, then press Step or Play",
            max_lines=4,
            scale=20,
            min_width=300,
            elem_id="prompt",
            html_attributes={"aria-label": "Prompt"},
        )
        buttons = {
            name: gr.Button(name.title(), variant="primary" if name == "play" else "secondary", **_button(name))
            for name in ("step", "play", "stop", "reset", "settings")
        }
    with gr.Column(elem_id="explore-settings-panel"):
        settings = settings_fields(host)
    view = view_of("explore")
    fields = {"prompt": prompt} | settings
    for name, button in buttons.items():
        on(button.click, f"explore.{name}", fields)
    on(prompt.submit, "explore.play", fields)
    fills(view.submit, "explore.fillForm", fields)
    return settings


def _button(name: str) -> dict[str, Any]:
    return {"elem_id": f"explore-{name}", "size": "md", "scale": 1, "min_width": 62}


@action
def recordings(visit: Visit) -> list[tuple[str, str]]:
    return [(name, recording.title) for name, recording in visit.recordings.runs.items()]


@action
def open_recording(visit: Visit, name: str) -> Json:
    trace = visit.recordings.trace(name)
    recording = visit.recordings.runs[name]
    opened = visit.visitor.open(trace, "recorded", recording.title)
    return opened.whole() | {"recording": name, "step": recording.step, "note": recording.note}


@action
def open_file(visit: Visit, file: Upload) -> Json:
    return visit.visitor.open(parse_trace(file.data(), file.name), "opened", file.name).whole()


@action
def open_run(visit: Visit, run: str) -> Json:
    return visit.visitor.run(run).whole()


@action
def start(visit: Visit, form: Form) -> Json:
    prompt, settings = form.checked_prompt(), form.settings()
    with visit.models.turn():
        trace = new_trace(visit.models.engine(form.model or ""), prompt, settings)
        visit.models.judge(trace.settings)
    visit.models.free(visit.visitor.key)
    return visit.visitor.open(trace, "live").whole()


@action
def step(visit: Visit, run: str, have: int) -> Json:
    """The steps after the first `have`. A new one is computed only if the browser has them all."""
    opened = visit.visitor.run(run)

    def resume(engine: Engine) -> Run:
        return Run(opened.trace, engine, visit.models.judge(opened.trace.settings))

    def wanted() -> bool:
        return len(opened.trace.steps) == have and not opened.trace.answer

    # A step with a long lookahead takes several turns, so that it starves nobody.
    while wanted():
        with visit.models.working_on(visit.visitor.key, run, opened.trace.model, resume) as search:
            deadline = time.monotonic() + _TURN_SECONDS
            while wanted() and time.monotonic() < deadline:
                if search.tick():
                    opened.grow(search.trace)
    return opened.since(have) | ({"family": opened.outcomes()} if opened.trace.answer else {})


@action
def continue_from(visit: Visit, run: str, node: int) -> Json:
    opened = visit.visitor.run(run)
    return visit.visitor.branch(opened, branch_from_node(opened.trace, node)).whole()


@action
def save(visit: Visit, run: str) -> str:
    return trace_to_json(visit.visitor.run(run).with_branches())


@action
def export(visit: Visit, run: str) -> str:
    return export_html(visit.visitor.run(run).with_branches())
