"""Precomputes the Explore tab for a static site: every recording, both for playing and for saving as a file."""

from semie.app.site.precompute import Precomputer


def make(site: Precomputer) -> None:
    site.ask("explore.recordings")
    for name in (*site.server.recordings.runs, *site.server.recordings.lanes):
        site.ask("explore.save", family=[run["id"] for run in site.ask("explore.open_recording", name=name)])
