"""Actions that belong to no tab: the models' state, and a visitor's coming and going."""

from typing import Any

from semie.app.server.actions import Visit, action
from semie.settings import Settings


@action
def status(visit: Visit) -> dict[str, Any]:
    visit.models.free_idle()
    return visit.models.status()


@action
def warm_up(visit: Visit) -> None:
    """Asked for once the page is drawn, so that importing torch never delays it."""
    if not visit.models.status()["model"]:
        with visit.models.turn():
            visit.models.engine("")
            visit.models.judge(Settings())


@action
def leave(visit: Visit) -> None:
    """The caches go. The traces stay for a reload."""
    visit.models.free(visit.visitor.key)
