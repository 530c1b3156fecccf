"""Actions that belong to no tab: the models' state, and a visitor's coming and going."""

from typing import Any

from semie.app.server.actions import Key, Visit, action
from semie.app.shell import runs  # noqa: F401  (importing registers its actions)
from semie.engine.catalogue import default_model
from semie.settings import Settings


@action
def status(visit: Visit) -> dict[str, Any]:
    visit.models.free_idle()
    return visit.models.status()


@action
def warm_up(visit: Visit) -> str:
    """Returns the model that a visitor gets who names none."""
    if not visit.models.status()["model"]:
        with visit.models.turn():
            visit.models.engine("")
            visit.models.judge(Settings())
    return visit.host.model or default_model()


@action
def leave(visit: Visit) -> None:
    """The caches go. The traces stay for a reload."""
    visit.models.free(visit.visitor.key)


@action
def forget(visit: Visit, keys: list[Key]) -> None:
    for key in keys:
        visit.visitor.runs.discard(key)
        visit.visitor.jobs.discard(key)
