"""Precomputes the Clusters tab for a static site: every reply about a recorded step or question that needs no model."""

from itertools import permutations

from tqdm import tqdm

from semie.app.shell.sets import RECORDED_SETS
from semie.app.site.precompute import Precomputer
from semie.settings import SPECS
from semie.view.frames import Json


def make(site: Precomputer) -> None:
    recordings = site.server.recordings
    names = (*recordings.runs, *recordings.lanes)
    runs = [run for name in names for run in site.ask("explore.open_recording", name=name)]
    cases = [(run["id"], index, run["header"]["judged"]) for run in runs for index in range(len(run["steps"]))]
    for key in RECORDED_SETS:
        questions = site.ask("questions.view", key=key, corrections={}, grades={}, rulings={})["total"]
        cases += [(key, index, True) for index in range(questions)]
    for case in tqdm(cases, "Steps and questions", disable=None, leave=False):
        _case(site, *case)
    for run, other in permutations(runs, 2):
        if run["header"]["prompt"] == other["header"]["prompt"]:
            site.ask_if_recorded("clusters.miss", run=run["id"], other=other["id"])


def _case(site: Precomputer, subject: str, index: int, what_ifs: bool) -> None:
    """Precomputes one step or question as recorded, and with `what_ifs` also with each single setting changed.

    Pairs are explained only for the recorded settings and for changes of the rule.
    """
    settings = site.ask("clusters.open_case", subject=subject, index=index)["settings"]

    def look(changes: Json) -> Json | None:
        what_if = {"subject": subject, "index": index, "changes": changes}
        view = site.ask_if_recorded("clusters.view", what_if=what_if, judge_all=False)
        if view and changes.keys() <= {"rule"}:
            for a, b in _pairs_with_a_verdict(view):
                site.ask_if_recorded("clusters.pair", what_if=what_if, a=a, b=b)
        return view

    recorded = look({})
    if settings["judge"] == "nli":
        site.ask_if_recorded("clusters.teachable", subject=subject, index=index)
    for name in recorded["controls"] if recorded and what_ifs else ():
        for value in SPECS[name].choices:
            if value != settings[name]:
                look({name: value})


def _pairs_with_a_verdict(view: Json) -> list[tuple[int, int]]:
    return [pair for a, b, *_ in view["cells"] or () for pair in ((a, b), (b, a))]
