"""Questions on a site: the recorded set."""

from semie.app.questions.sets import RECORDED_SET
from semie.app.site.ahead import Ahead


def make(ahead: Ahead) -> None:
    for action in ("questions.view", "questions.csv"):
        ahead.ask(action, key=RECORDED_SET, corrections={}, grades={})
