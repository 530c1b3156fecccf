"""Runs as every tab meets them: opening one, taking a step, and taking it back from the browser."""

import json
from typing import Annotated

from pydantic import Field

from semie.app.server.actions import Key, Piece, Visit, action
from semie.app.server.growing import grow
from semie.errors import SemieError
from semie.view.frames import Json


@action
def whole(visit: Visit, run: Key) -> Json:
    return visit.run(run).whole()


@action
def step(visit: Visit, run: Key, have: Annotated[int, Field(ge=0)]) -> Json:
    """The steps after the first `have`. A new one is computed only if the browser has them all."""
    opened = visit.run(run)
    if len(opened.trace.steps) <= have and not opened.trace.answer:
        grow(visit, [opened], lambda _: len(opened.trace.steps) > have)
    return opened.since(have)


@action
def restore(visit: Visit, key: Key, pieces: list[Piece]) -> None:
    """The joined pieces are checked like any file. Two tabs may have stored pieces that overlap, or leave a gap."""
    visit.holdings.check(sum(len(piece.text) for piece in pieces), "This run needs over", "Use a shorter one")
    document: Json = {}
    steps: list[Json] = []
    try:
        for piece in pieces:
            if piece.first <= len(steps):
                document = json.loads(piece.text)
                steps[piece.first :] = document["steps"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SemieError("The browser's copy of this run is damaged.") from None
    data = json.dumps(document | {"steps": steps}, separators=(",", ":")).encode()
    visit.visitor.open(visit.read_trace(data, "The browser's copy of this run"), key)
