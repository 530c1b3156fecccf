"""The Explore tab: starting a run, branching it, and taking it away as a file."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from semie.app.form import Form
from semie.app.server.actions import Key, Upload, Visit, action
from semie.app.server.recordings import Recording, recorded_key
from semie.app.server.visitors import MAX_WORK, Whole
from semie.app.shell.runs import open_branch
from semie.forking.edits import branch_from_node, branch_from_text, with_answer
from semie.search.run import new_trace
from semie.trace import Trace
from semie.trace.file import trace_to_json
from semie.view.export import export_html

Family = Annotated[list[Key], Field(min_length=1, max_length=MAX_WORK)]  # a run, then its branches


@action
def recordings(visit: Visit) -> list[Recording]:
    """Lists all recorded runs, including the unlisted ones that a visitor's stored work may refer to."""
    return [*visit.recordings.runs.values(), *visit.recordings.unlisted.values()]


@action
def open_recording(visit: Visit, name: str) -> list[Whole]:
    """Opens a recording, and returns its run followed by its branches."""
    members = range(1 + len(visit.recordings.trace(name).branches))
    return [visit.run(recorded_key(name, member)).whole() for member in members]


@action
def open_file(visit: Visit, file: Upload) -> list[Whole]:
    """Opens an uploaded trace, and returns its run followed by its branches."""
    trace = visit.read_trace(file.data(), file.name)
    return [visit.visitor.open(run).whole() for run in (trace, *trace.branches)]


@action
def start(visit: Visit, form: Form, answer: str | None = None) -> Whole:
    """Starts a run and returns it before its first step. With a pasted `answer`, the run consists of that text."""
    prompt, settings = form.checked_prompt(), form.settings()
    with visit.models.turn():
        engine = visit.models.engine(form.model or "", settings.dtype)
        trace = new_trace(engine, prompt, settings)
        if answer is None:
            visit.models.run(trace, engine)  # this checks the run and loads its judges
        else:
            trace = with_answer(trace, answer, engine)
    visit.models.searches.free(visit.visitor.key)
    return visit.visitor.open(trace).whole()


@action
def continue_from(visit: Visit, run: Key, node: int) -> Whole:
    """Starts a branch of the run that continues from one node of its tree."""
    return open_branch(visit, branch_from_node(visit.run(run).trace, node))


@action
def rewrite(visit: Visit, run: Key, node: int, text: str) -> Whole:
    """Starts a branch from a text that the visitor edited. `text` replaces the whole path up to the node."""
    trace = visit.run(run).trace
    with visit.models.turn():
        branch = branch_from_text(trace, node, text, visit.models.engine(trace.model, trace.settings.dtype))
    return open_branch(visit, branch)


@action
def save(visit: Visit, family: Family) -> str:
    """Returns a run and its branches as the JSON of one trace file."""
    return trace_to_json(_together(visit, family))


@action
def export(visit: Visit, family: Family, member: int, step: int) -> str:
    """Returns a run and its branches as a standalone HTML page, which opens at this member and step."""
    return export_html(_together(visit, family), member, step)


def _together(visit: Visit, family: list[str]) -> Trace:
    original, *branches = (visit.run(key).trace for key in family)
    return replace(original, branches=tuple(branches))
