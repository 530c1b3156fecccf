"""Questions on a site: the recorded sets."""

from semie.app.questions.sets import RECORDED_SETS
from semie.app.site.ahead import Ahead


def make(ahead: Ahead) -> None:
    for key in RECORDED_SETS:
        asked = {"key": key, "corrections": {}, "grades": {}, "rulings": {}}
        ahead.ask("questions.csv", **asked)
        for index in range(ahead.ask("questions.view", **asked)["total"]):
            ahead.ask("questions.answer", index=index, **asked)
