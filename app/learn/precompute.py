"""Precomputes the Learn tab for a static site: a reply for every position of every lesson's controls."""

from itertools import product

from semie.app.learn.tab import PICTURES
from semie.app.site.precompute import Precomputer


def make(site: Precomputer) -> None:
    site.ask("learn.sightings")
    for name, (_, controls) in PICTURES.items():
        for positions in product(*controls.values()):
            site.ask("learn.picture", name=name, state=dict(zip(controls, positions, strict=True)))
