"""Precomputes the Questions tab for a static site: the recorded sets and each of their answers."""

from semie.app.shell.sets import RECORDED_SETS
from semie.app.site.precompute import Precomputer


def make(site: Precomputer) -> None:
    for key in RECORDED_SETS:
        asked = {"key": key, "corrections": {}, "grades": {}, "rulings": {}}
        site.ask("questions.csv", **asked)
        for index in range(site.ask("questions.view", **asked)["total"]):
            site.ask("questions.answer", index=index, **asked)
