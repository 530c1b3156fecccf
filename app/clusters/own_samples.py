"""The debugger on a user's own samples: pasted, uploaded, or sampled as whole answers."""

from dataclasses import replace

from semie.app.clusters.tab import open_workbench
from semie.app.clusters.workbench import Workbench
from semie.app.server.actions import Upload, Visit, action
from semie.debug.case import case_of_samples, defaults_for, groups_of
from semie.debug.samples import read_samples
from semie.errors import SemieError
from semie.judges.base import Sample
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.settings import Settings
from semie.view.frames import Json

_MAX_SAMPLES = 100  # distinct ones, in the group that is shown


@action
def from_file(visit: Visit, file: Upload, group: str | None = None) -> Json:
    rows = read_samples(file.data(), file.name)
    groups = groups_of(rows, _MAX_SAMPLES)
    name = group if group is not None and group in groups else next(iter(groups))
    return _opened(visit, groups[name], defaults_for(rows), file.name) | {"groups": list(groups), "group": name}


@action
def from_run(visit: Visit, run: str) -> Json:
    trace = visit.visitor.run(run).trace
    samples = [Sample(beam.text, "", trace.prompt, beam.logprob) for beam in trace.final_beams for _ in beam.draws]
    if not samples:
        raise SemieError("No answer has been sampled yet.")
    # The probabilities of whole answers mostly measure their length, so each sample counts once.
    return _opened(visit, samples, replace(WHOLE_ANSWERS, estimator="frequency"), trace.prompt)


def _opened(visit: Visit, samples: list[Sample], settings: Settings, title: str) -> Json:
    case = case_of_samples(samples, settings, visit.models.judge_by_turns(settings))
    return open_workbench(visit, Workbench(case, visit.models, title))
