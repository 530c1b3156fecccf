"""What a site can say of a host's own run, which holds only the scores that its search needed."""

from dataclasses import replace

from semie.app.server.host import Host
from semie.app.server.recordings import FOLDER, recorded_key
from semie.app.site.precompute import Precomputer
from semie.trace.file import load_trace, save_trace


def test_a_pair_that_was_scored_one_way_shows_that_score(tmp_path):
    trace = load_trace(FOLDER / "lane-semie.json.gz")
    index, step, verdict = next(
        (index, step, verdict)
        for index, step in enumerate(trace.steps)
        for verdict in step.verdicts
        if verdict.forward and verdict.reason == "fitted" and not verdict.same and len(step.verdicts) > 1
    )
    only = replace(step, verdicts=(replace(verdict, backward=None),))
    save_trace(replace(trace, steps=(*trace.steps[:index], only, *trace.steps[index + 1 :])), tmp_path / "mine.json")

    site, subject = Precomputer(Host(recordings=tmp_path)), recorded_key("host/mine.json")
    what_if = {"subject": subject, "index": index, "changes": {}}
    turned = site.ask("clusters.pair", what_if=what_if, a=verdict.b, b=verdict.a)
    assert turned["forward"] is None and turned["backward"]["entailment"] == verdict.forward.entailment
