"""No what-if makes an action fail, and an action that does fail ends the build of a site."""

import numpy as np
import pytest

from semie.app.server.actions import ACTIONS, Server
from semie.app.server.host import Host
from semie.app.server.request import this_request
from semie.app.tabs import TABS
from semie.cli import main
from semie.settings import SPECS
from semie.trace import Scores
from tests.app.test_server import ask, job, upload
from tests.support import random_engine

PARAGRAPHS = """question,text
Who was Ada?,Ada was a mathematician. She wrote about an engine. She was born in London.
Who was Ada?,Ada was a poet. She lived in Paris for many years. Her father was a sailor.
Who was Ada?,She was an English mathematician. Her notes describe an engine. London was her home.
"""


class UnsureModel:
    def scores(self, pairs):
        return [Scores(0.4, 0.3, 0.3)] * len(pairs)

    def fits(self, pair):
        return True


def only_in_a_turn(model):
    """Stands in for a loader. Like the real ones, it cannot be called outside a turn."""

    def load(*arguments):
        with this_request().aside():
            return model

    return load


@pytest.mark.parametrize("subject", ["run", "paragraphs"])
def test_every_what_if_loads_its_models_in_a_turn(subject):
    server = Server(Host(model="table"))
    models = server.models._models
    models.fetch, models.engine = lambda name: None, only_in_a_turn(random_engine(0, ends=False))
    models.nli, models.embedder = only_in_a_turn(UnsureModel()), only_in_a_turn(lambda texts: np.eye(len(texts), 400))
    if subject == "run":
        key = ask(server, "explore.start", form={"prompt": "prompt", "rollouts": 8, "max_tokens": 10})["id"]
        ask(server, "jobs.advance", **job({key: 0}))
    else:
        key = ask(server, "questions.start", source={"file": upload("ada.csv", PARAGRAPHS)})["id"]

    what_ifs = [{name: value} for name in ("judge", "rule", "view", "checks") for value in SPECS[name].choices]
    for changes in what_ifs:
        if changes != {"judge": "llm"}:  # a table model cannot say yes or no
            what_if = {"subject": key, "index": 0, "changes": changes}
            assert "clusters" in ask(server, "clusters.view", what_if=what_if), changes
            assert "same" in ask(server, "clusters.pair", what_if=what_if, a=0, b=1), changes


@pytest.mark.action_fails
def test_a_site_is_not_written_if_an_action_fails(tmp_path, monkeypatch, capsys):
    """The build asks for many what-ifs that only a model could answer, and a failure must not pass for one of those."""
    monkeypatch.setattr("semie.app.site.build.TABS", [tab for tab in TABS if tab == "clusters"])
    monkeypatch.setitem(ACTIONS, "clusters.view", lambda visit, **arguments: 1 / 0)
    assert main(["site", str(tmp_path / "site")]) == 2
    assert "clusters.view failed" in capsys.readouterr().err
    assert not (tmp_path / "site" / "index.html").exists()
