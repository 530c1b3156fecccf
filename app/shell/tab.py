"""Actions that belong to no tab: the server's status, stopping a request, reading a chat file, and freeing memory."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from semie.app.form import FIRST_DECODER
from semie.app.server.actions import Key, Upload, Visit, action
from semie.app.server.shared_models import ServerStatus
from semie.app.shell import runs  # noqa: F401  (importing registers its actions)
from semie.chat import Chat, chat_from
from semie.engine.catalogue import default_model
from semie.search.decoders import vote_judge
from semie.settings import Settings
from semie.tables.messages import parse_messages


@action
def status(visit: Visit) -> ServerStatus:
    """Returns the server's status for this visitor. It also drops paused searches that have expired."""
    visit.models.searches.free()
    others = len(visit.scheduler.visitors - {visit.visitor.key})
    return replace(visit.models.status(visit.visitor.key), others=others, held=visit.memory.size)


@action
def stop(visit: Visit, tickets: Annotated[list[Key], Field(max_length=16)]) -> None:
    """Stops the visitor's requests that have these tickets."""
    visit.visitor.stopped.extend(filter(None, tickets))


@action
def warm_up(visit: Visit) -> str:
    """Loads the default model and judges ahead of the first run, and returns that model's name."""
    if not visit.models.status(visit.visitor.key).model:
        with visit.models.loading("" if visit.host.server else "PyTorch"), visit.models.turn():
            visit.models.engine("")
            # Only the judges of the page's first run. Any other is loaded when a run needs it.
            first = Settings(decoder=FIRST_DECODER)
            visit.models.judge(first)
            visit.models.judge(vote_judge(first))
    return visit.host.model or default_model()


@action
def read_chat(visit: Visit, file: Upload) -> Chat:
    """Reads an uploaded file of chat messages."""
    return chat_from(parse_messages(file.data(), file.name), Settings())


@action
def leave(visit: Visit) -> None:
    """Drops the visitor's caches when the page closes. Their traces are kept, in case it is a reload."""
    visit.models.searches.free(visit.visitor.key)


@action
def forget(visit: Visit, keys: list[Key]) -> None:
    """Drops these items of the visitor's work from the server's memory."""
    for key in keys:
        visit.visitor.forget(key)
