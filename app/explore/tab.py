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
    return [*visit.recordings.runs.values(), *visit.recordings.unlisted.values()]


@action
def open_recording(visit: Visit, name: str) -> list[Whole]:
    """The run, then its branches."""
    members = range(1 + len(visit.recordings.trace(name).branches))
    return [visit.run(recorded_key(name, member)).whole() for member in members]


@action
def open_file(visit: Visit, file: Upload) -> list[Whole]:
    """The run, then its branches."""
    trace = visit.read_trace(file.data(), file.name)
    return [visit.visitor.open(run).whole() for run in (trace, *trace.branches)]


@action
def start(visit: Visit, form: Form, answer: str | None = None) -> Whole:
    """With a pasted `answer`, the run is that text alone."""
    prompt, settings = form.checked_prompt(), form.settings()
    with visit.models.turn():
        engine = visit.models.engine(form.model or "", settings.dtype)
        trace = new_trace(engine, prompt, settings)
        if answer is None:
            visit.models.run(trace, engine)  # which checks it, and loads its judges
        else:
            trace = with_answer(trace, answer, engine)
    visit.models.searches.free(visit.visitor.key)
    return visit.visitor.open(trace).whole()


@action
def continue_from(visit: Visit, run: Key, node: int) -> Whole:
    return open_branch(visit, branch_from_node(visit.run(run).trace, node))


@action
def rewrite(visit: Visit, run: Key, node: int, text: str) -> Whole:
    """`text` is the whole path to the node, as the visitor rewrote it."""
    trace = visit.run(run).trace
    with visit.models.turn():
        branch = branch_from_text(trace, node, text, visit.models.engine(trace.model, trace.settings.dtype))
    return open_branch(visit, branch)


@action
def save(visit: Visit, family: Family) -> str:
    return trace_to_json(_together(visit, family))


@action
def export(visit: Visit, family: Family, member: int, step: int) -> str:
    """The page opens where the visitor was."""
    return export_html(_together(visit, family), member, step)


def _together(visit: Visit, family: list[str]) -> Trace:
    original, *branches = (visit.run(key).trace for key in family)
    return replace(original, branches=tuple(branches))
