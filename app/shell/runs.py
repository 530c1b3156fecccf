"""Runs as every tab meets them: opening one, taking a step, and taking it back from the browser."""

import json
import time
from typing import Annotated

from pydantic import Field

from semie.app.server.actions import MAX_UPLOAD_BYTES, Key, Piece, Visit, action
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.search.run import Run
from semie.trace.file import parse_trace
from semie.view.frames import Json

_TURN_SECONDS = 2.0


@action
def whole(visit: Visit, run: Key) -> Json:
    return visit.run(run).whole()


@action
def step(visit: Visit, run: Key, have: Annotated[int, Field(ge=0)]) -> Json:
    """The steps after the first `have`. A new one is computed only if the browser has them all."""
    opened = visit.run(run)

    def resume(engine: Engine) -> Run:
        return Run.of(opened.trace, engine, visit.models.judge)

    def level(search: Run) -> bool:
        """A race may have moved the run on meanwhile."""
        return len(search.trace.steps) == len(opened.trace.steps)

    def wanted() -> bool:
        return len(opened.trace.steps) <= have and not opened.trace.answer

    model, dtype = opened.trace.model, opened.trace.settings.dtype
    # A step with a long lookahead takes several turns, so that it starves nobody.
    while wanted():
        with visit.models.working_on(visit.visitor.key, run, model, resume, level, dtype) as search:
            deadline = time.monotonic() + _TURN_SECONDS
            while wanted() and time.monotonic() < deadline:
                if search.tick():
                    opened.grow(search.trace)
    return opened.since(have)


@action
def restore(visit: Visit, key: Key, pieces: list[Piece]) -> None:
    """The joined pieces are checked like any file. Two tabs may have stored pieces that overlap, or leave a gap."""
    if sum(len(piece.text) for piece in pieces) > 2 * MAX_UPLOAD_BYTES:
        raise SemieError(f"This run is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MB for a trace.")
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
    visit.visitor.open(parse_trace(data, "The browser's copy of this run"), key)
