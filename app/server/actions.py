"""The one way from the browser to the server: named actions with checked arguments.

The browser asks for each step when it wants it. So Stop needs no cancelling, a hidden tab misses nothing, and a
closed tab simply stops asking.
"""

import base64
import binascii
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, validate_call

from semie.app.server.host import Host
from semie.app.server.recordings import Recordings
from semie.app.server.shared_models import SharedModels
from semie.app.server.visitors import RECORDED, Lost, OpenRun, Visitor, Visitors
from semie.errors import SemieError

Action = TypeVar("Action", bound=Callable[..., Any])
Key = Annotated[str, Field(max_length=400)]  # names something that the server holds for a visitor

MAX_UPLOAD_BYTES = 64 * 2**20
_ACTIONS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Visit:
    """The first argument of every action."""

    visitor: Visitor
    host: Host
    models: SharedModels
    recordings: Recordings

    def run(self, key: str) -> OpenRun:
        if key.startswith(RECORDED):
            return self.visitor.open(self.recordings.by_key(key), key)
        return self.visitor.runs[key]


class Upload(BaseModel):
    """A file that the browser read. It never touches the server's disk."""

    name: str = Field(max_length=300)
    base64: str
    pasted: bool = False

    def data(self) -> bytes:
        if len(self.base64) > MAX_UPLOAD_BYTES * 4 / 3 + 4:
            raise SemieError(f"{self.name} is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MB.")
        try:
            return base64.b64decode(self.base64)
        except (binascii.Error, ValueError):
            raise SemieError(f"{self.name} did not arrive whole. Try again.") from None

    def content(self) -> bytes | str:
        """Pasted text has no encoding to guess."""
        return self.data().decode(errors="replace") if self.pasted else self.data()


class Piece(BaseModel):
    """Part of the browser's copy of something. `first` is its place."""

    first: int = Field(ge=0)
    text: str


class _Request(BaseModel):
    visitor: str = Field(min_length=8, max_length=64)
    action: str
    args: dict[str, Any] = {}


def action(function: Action) -> Action:
    """Offers `module.function` to the browser. A tab's main module goes by its folder's name."""
    module = function.__module__.removesuffix(".tab").rpartition(".")[2]
    name = f"{module}.{function.__name__}"
    _ACTIONS[name] = validate_call(function, config={"arbitrary_types_allowed": True})  # type: ignore[call-overload]
    return function


class Server:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.models = SharedModels(host)
        self.recordings = Recordings(host.recordings)
        self._visitors = Visitors()

    def call(self, request: Any) -> dict[str, Any]:
        """{"result": …}, or {"error": one line}, with the key as "lost" if the browser's copy would help."""
        try:
            asked = _Request.model_validate(request)
            if asked.action not in _ACTIONS:
                raise SemieError(f"The server has no action {asked.action:.60}. Reload the page.")
            visit = Visit(self._visitors[asked.visitor], self.host, self.models, self.recordings)
            return {"result": _ACTIONS[asked.action](visit, **asked.args)}
        except Lost as error:
            return {"error": str(error), "lost": error.key}
        except SemieError as error:
            return {"error": str(error).encode(errors="replace").decode()}
        except ValidationError as error:
            first = error.errors()[0]
            return {"error": f"Bad value for {'.'.join(map(str, first['loc'])):.80}: {first['msg']}."}
        except Exception as error:
            logging.getLogger("semie").exception("An action failed")
            return {
                "error": f"The server failed with {type(error).__name__}; its log has the details. Your run is safe."
            }
