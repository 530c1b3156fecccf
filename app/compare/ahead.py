"""Compare on a site: the recorded race."""

from semie.app.site.ahead import Ahead


def make(ahead: Ahead) -> None:
    ahead.ask("race.recorded")
