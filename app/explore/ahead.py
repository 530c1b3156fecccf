"""Explore on a site: every recording, to play and to save."""

from semie.app.site.ahead import Ahead


def make(ahead: Ahead) -> None:
    ahead.ask("explore.recordings")
    for name in (*ahead.server.recordings.runs, *ahead.server.recordings.lanes):
        ahead.ask("explore.save", family=[run["id"] for run in ahead.ask("explore.open_recording", name=name)])
