"""The one way from the browser to the server: named actions with checked arguments.

The browser asks for each step when it wants it, so a hidden tab misses nothing, and a closed one stops asking. A
request that is under way ends when the browser stops it by its ticket, or hangs up.
"""

import base64
import binascii
import logging
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, validate_call
from pydantic_core import to_jsonable_python

from semie.app.server.host import Host
from semie.app.server.memory_budget import MemoryBudget
from semie.app.server.recordings import Recordings
from semie.app.server.request import PageRequest
from semie.app.server.scheduler import Scheduler
from semie.app.server.shared_models import SharedModels
from semie.app.server.sizes import size_of
from semie.app.server.visitors import RECORDED, Lost, OpenRun, Visitor, Visitors
from semie.errors import SemieError
from semie.memory import memory_budget
from semie.sharing import Stopped, sharing_by
from semie.tables import TableFile, gathering_warnings
from semie.tables.layouts import parse_columns
from semie.tables.schema import columns_chosen_by
from semie.trace import Trace
from semie.trace.file import parse_trace

Action = TypeVar("Action", bound=Callable[..., Any])
Key = Annotated[str, Field(max_length=400)]  # names something that the server holds for a visitor

MAX_UPLOAD_BYTES = 64 * 2**20
# Requests that handle more memory than this wait for a turn. A file of a megabyte or two takes about this much.
_HEAVY_BYTES = 16e6
ACTIONS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Visit:
    """The first argument of every action: the visitor who called it, and the server's shared parts."""

    visitor: Visitor
    host: Host
    models: SharedModels
    recordings: Recordings
    memory: MemoryBudget
    scheduler: Scheduler
    _used: dict[str, Any] = field(default_factory=dict)

    def held(self, key: str) -> Any:
        """Returns the visitor's work with this key, or raises `Lost`.

        It stays available until the request ends, even if the server drops it meanwhile.
        """
        if key not in self._used:
            self._used[key] = self.visitor.work[key]
        return self._used[key]

    def run(self, key: str) -> OpenRun:
        """Returns the visitor's run or the recorded run with this key."""
        if key.startswith(RECORDED):
            return self.visitor.open(self.recordings.by_key(key), key)
        if not isinstance(held := self.held(key), OpenRun):
            raise SemieError("That item of your work is not a run.")
        return held

    def hold(self, key: str, work: Any, name: str) -> None:
        """Stores `work` for the visitor, or raises if it is larger than one visitor's share of memory."""
        self.memory.check(work.size, f"{name} needs", "Use a smaller one")
        self.visitor.work[key] = work

    def read_trace(self, data: bytes, name: str) -> Trace:
        """Parses a trace file. One that is too large for a visitor's share of memory is refused before it is parsed."""
        return parse_trace(data, name, self.memory.share)


class Upload(BaseModel):
    """A file that the browser read. It never touches the server's disk."""

    name: str = Field(max_length=300)
    base64: str
    pasted: bool = False
    columns: str = Field("", max_length=1000)  # column choices of the form ROLE=PATH, separated by commas

    def data(self) -> bytes:
        if len(self.base64) > MAX_UPLOAD_BYTES * 4 / 3 + 4:
            raise SemieError(f"{self.name} is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MB.")
        try:
            return base64.b64decode(self.base64)
        except (binascii.Error, ValueError):
            raise SemieError(f"{self.name} did not arrive whole. Try again.") from None

    def table(self) -> TableFile:
        data = self.data().decode(errors="replace") if self.pasted else self.data()  # pasted text is UTF-8
        return TableFile(self.name, data, parse_columns(filter(str.strip, self.columns.split(","))))


class Piece(BaseModel):
    """One part of the browser's copy of a run, set or benchmark. `first` is the index at which it starts."""

    first: int = Field(ge=0)
    text: str


class _ActionCall(BaseModel):
    visitor: str = Field(min_length=8, max_length=64)
    action: str
    args: dict[str, Any] = {}
    ticket: str = Field("", max_length=64)


def action(function: Action) -> Action:
    """Registers a function as an action, which the browser calls as `module.function`.

    The actions in a tab.py take their folder's name in place of the module's.
    """
    module = function.__module__.removesuffix(".tab").rpartition(".")[2]
    name = f"{module}.{function.__name__}"
    ACTIONS[name] = validate_call(function, config={"arbitrary_types_allowed": True})  # type: ignore[call-overload]
    return function


class Server:
    """Holds the state that all visitors share, and runs their actions."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._visitors, self._scheduler = Visitors(), Scheduler()
        self.memory = MemoryBudget(self._visitors, memory_budget())
        self.models = SharedModels(host, self.memory)
        self.recordings = Recordings(host.recordings)

    def call(self, message: Any, hung_up: threading.Event | None = None) -> dict[str, Any]:
        """Runs an action, and returns {"result": …}, {"stopped": true} or {"error": one line}.

        Beside a result, "warnings" says how an uploaded file was read, where that took a guess.
        Beside an error, "lost" names what the browser should send back, and "failed" marks a bug and not a refusal.
        """
        try:
            asked = _ActionCall.model_validate(message)
            if asked.action not in ACTIONS:
                raise SemieError(f"The server has no action {asked.action:.60}. Reload the page.")
            with gathering_warnings() as warnings, columns_chosen_by("“{}” in the box Columns"):
                reply = {"result": to_jsonable_python(self._act(asked, hung_up or threading.Event()), by_alias=False)}
            # Warn only about a file sent with this request. Other files are the host's, or were warned about on upload.
            has_file = any(isinstance(each, dict) and "base64" in each for each in asked.args.values())
            return reply | {"warnings": list(dict.fromkeys(warnings))} if warnings and has_file else reply
        except Stopped:
            return {"stopped": True}
        except Lost as error:
            return {"error": str(error), "lost": error.key}
        except SemieError as error:
            return {"error": str(error).encode(errors="replace").decode()}
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][-1] if first["loc"] else "the request").replace("_", " ")
            fault = "It is empty" if first.get("input", "") is None else first["msg"]
            return {"error": f"Bad value for {name:.80}. {fault}."}
        except Exception as error:
            logging.getLogger("semie").exception("An action failed")
            said = f"The server failed with {type(error).__name__}; its log has the details. Your run is safe."
            return {"error": said, "failed": True}

    def _act(self, asked: _ActionCall, hung_up: threading.Event) -> Any:
        visitor = self._visitors[asked.visitor]
        visit = Visit(visitor, self.host, self.models, self.recordings, self.memory, self._scheduler)
        request = PageRequest(self._scheduler, self.memory, visitor, asked.ticket, hung_up)
        # Heavy Python work takes a turn, because otherwise each operation of a forward pass would wait for the GIL.
        is_heavy = max(size_of(asked.args), visitor.largest) > _HEAVY_BYTES and not asked.action.startswith("shell.")
        try:
            with sharing_by(request), request.long_turn() if is_heavy else nullcontext():
                return ACTIONS[asked.action](visit, **asked.args)
        finally:
            if visitor.measure():
                self.memory.trim()
