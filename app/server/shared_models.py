"""The models that all visitors share."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from semie.app.server.host import Host
from semie.app.server.memory_budget import MemoryBudget
from semie.app.server.request import this_request
from semie.app.server.searches import Searches, Work
from semie.engine.base import Engine
from semie.engine.catalogue import default_model
from semie.engine.hub import Download, cached_folder
from semie.engine.served.allowance import Allowance
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.judges.plugin import load_function
from semie.judges.reader import LoadPairModel
from semie.judges.registry import asks_language_model
from semie.memory import in_words, memory_budget
from semie.models import Models
from semie.search.allotment import largest_extent
from semie.search.decoders import DECODER_PARTS
from semie.search.own_width import WidthFunction
from semie.search.run import Run
from semie.settings import Settings
from semie.trace import Trace

_IN_USE_SECONDS = 60


@dataclass(frozen=True)
class ServerStatus:
    """What the page's status line shows about the server."""

    model: str  # the model that this visitor used last
    dtype: str | None
    activity: str
    progress: float | None
    requests_left: int | None  # what is left of the visitors' allowance, if they use the host's key
    others: int = 0  # visitors who are using the models now
    held: int = 0  # bytes of the memory budget that are in use


@dataclass
class _Loaded:
    name: str
    asked_dtype: str | None
    engine: Engine
    used: dict[str, float] = field(default_factory=dict)  # when each visitor last used it


class SharedModels:
    """Loads models and judges for all visitors, within what the host offers, and unloads those that nobody uses."""

    def __init__(self, host: Host, memory: MemoryBudget) -> None:
        self.host, self._memory = host, memory
        self.searches = Searches()
        trusted = host.model if host.trust_remote_code else None
        self._allowance = Allowance(host.allowance) if host.lends_key else None
        server = host.server and replace(host.server, allowance=self._allowance)
        self._models = Models(self._note_download, trusted, self.loading, server)
        self._loaded: list[_Loaded] = []
        self._activity = ""
        self._progress: float | None = None

    def status(self, visitor: str) -> ServerStatus:
        """Returns this visitor's model, and what the server is loading. It can be called outside a turn."""
        own = max(self._loaded, key=lambda loaded: loaded.used.get(visitor, 0.0), default=None)
        left = self._allowance.left if self._allowance else None
        model, dtype = (own.name, own.engine.dtype) if own else ("", None)
        return ServerStatus(model, dtype, self._activity, self._progress, left)

    @contextmanager
    def turn(self) -> Iterator[Models]:
        """Takes a turn, which must surround any use of a model.

        Other visitors' turns run whenever this one calls a model.
        """
        with this_request().turn():
            yield self._models

    @contextmanager
    def working_on(
        self,
        job: str,
        model: str,
        start: Callable[[Engine], Work],
        usable: Callable[[Work], bool] = lambda work: True,
        dtype: str | None = None,
    ) -> Iterator[Work]:
        """Takes a turn and yields the job's search, resumed with its cache.

        `start` builds a new search if there is none, if it was dropped between turns, or if `usable` rejects it.
        """
        with self.turn(), self.searches.resumed(this_request(), job, self.engine(model, dtype), start, usable) as work:
            try:
                yield work
            finally:
                self.engine(model, dtype)  # marks the model as used now, since the turn may have been long

    def engine(self, name: str, dtype: str | None = None) -> Engine:
        """Returns the engine for a model, and loads it if needed.

        Call it during a turn. An empty name means the host's model, and no dtype means the one that suits the device.
        """
        name = self.check_offered(name.strip() or self.host.model or default_model())
        loaded = self._find(name, dtype) or self._load(name, dtype)
        now = time.monotonic()
        loaded.used = {key: at for key, at in loaded.used.items() if at > now - _IN_USE_SECONDS}
        loaded.used[this_request().visitor.key] = now
        return loaded.engine

    def check_offered(self, name: str) -> str:
        """Refuses a model that a public server does not offer. Returns the model's name as traces record it."""
        if self.host.public and name not in self.host.listed_models and name != (self.host.model or default_model()):
            raise SemieError(f"This server does not offer the model {name:.100}.")
        return self._models.name_of(name)

    def must_download(self, name: str) -> bool:
        """Returns whether using this model would start a download that neither the host nor a visitor has chosen."""
        if self.host.server or name == self.host.model or any(each.name == name for each in self._loaded):
            return False
        self.check_offered(name)
        is_here = os.path.isdir(os.path.expanduser(name)) or cached_folder(name)
        return not is_here and name != (self.host.model or default_model())

    def check_fits(self, engine: Engine, settings: Settings, prompt_tokens: int = 0) -> None:
        """Refuses settings whose cache could outgrow a visitor's share of memory.

        It is called before a run begins, so that the run does not fail halfway.
        """
        size = engine.memory_for(largest_extent(DECODER_PARTS[settings.decoder].pin(settings), prompt_tokens))
        self._memory.check(size, "With these settings a run may need", "Lower m, G, L or T")

    def judge(self, settings: Settings, load: LoadPairModel | None = None) -> Judge:
        """Returns the judge for these settings, if the host allows it.

        Call it during a turn if the judge needs a model.
        """
        self.host.check_judge(settings)
        if asks_language_model(settings) and not settings.judge_model:
            # so that it loads no model that the host did not choose
            settings = replace(settings, judge_model=self.host.model)
        return self._models.judge(settings, load)

    def own_function(self, reference: str | None) -> Callable[..., Any] | None:
        """Returns the host's scorer or width rule if `reference` names it, and else None. Call it during a turn."""
        if reference == self.host.width:
            return self._width
        return self._models.own_function(reference) if reference == self.host.scorer else None

    def offered_width(self, settings: Settings) -> WidthFunction | None:
        """Returns the host's width rule if these settings name it. It needs no turn."""
        return self._width if settings.width == self.host.width else None

    def run(self, trace: Trace, engine: Engine) -> Run:
        """Checks a trace's settings, loads its judges, and returns a `Run` that continues it. Call it during a turn."""
        self.check_fits(engine, trace.settings, len(trace.prompt_token_ids))
        named = Settings(scorer=trace.settings.scorer, width=trace.settings.width)
        self.host.check_judge(named)
        return Run.of(trace, engine, self.judge, self.own_function(named.scorer), self.own_function(named.width))

    def read(self, question: str, response: str, gold: str) -> float:
        """Returns the grading model's score for a response against the gold answer.

        It takes its own turn, so that grading which needs no model never waits for one.
        """
        with self.turn() as models:
            return models.read(question, response, gold)

    @contextmanager
    def loading(self, name: str) -> Iterator[None]:
        """Shows in the status line that `name` is loading, for as long as the block runs."""
        self._note_loading(name)
        try:
            yield
        finally:
            self._note_loading("")

    @cached_property
    def _width(self) -> WidthFunction | None:
        """Returns the host's width rule. It is loaded once, so that an edit to its file cannot change a run halfway."""
        reference = self.host.own_code.get("width")
        return load_function(reference) if reference else None

    def _find(self, name: str, dtype: str | None) -> _Loaded | None:
        named = (each for each in self._loaded if each.name == name)
        return next((each for each in named if (each.engine.dtype == dtype if dtype else not each.asked_dtype)), None)

    def _load(self, name: str, dtype: str | None) -> _Loaded:
        with self.loading(name):
            with this_request().aside():
                folder = self._models.fetch(name)  # before unloading, so that a wrong name unloads nothing
            if found := self._find(name, dtype):
                return found
            self._free_unused()
            if self._loaded and folder:
                self._check_room(name, folder)
            engine = self._models.engine(name, dtype)
        if not (found := self._find(name, dtype)):  # another visitor may have asked at the same time
            self._loaded.append(found := _Loaded(name, dtype, engine))
            self._memory.budget = memory_budget(engine.device_memory)
        return found

    def _free_unused(self) -> None:
        """Unloads the models that no search is running on and that no other visitor has used lately.

        If those in use were unloaded too, two visitors could restart each other's work for ever.
        """
        since, asker = time.monotonic() - _IN_USE_SECONDS, this_request().visitor.key
        for loaded in list(self._loaded):
            lately = any(at > since for visitor, at in loaded.used.items() if visitor != asker)
            if not lately and not self.searches.are_running_on(loaded.engine):
                self._loaded.remove(loaded)
                self.searches.free(engine=loaded.engine)

    def _check_room(self, name: str, folder: Path) -> None:
        """Refuses to load a model that does not fit in the free memory.

        It counts twice the size of the files, which is what 16-bit weights take while they load.
        """
        needed = 2 * sum(file.stat().st_size for file in folder.iterdir() if file.suffix in (".safetensors", ".bin"))
        if needed > psutil.virtual_memory().available:
            raise SemieError(
                f"{name} needs {in_words(needed)} of memory, and does not fit beside {self._loaded[-1].name}, which is "
                "in use. Choose that one, or try again a minute after its last step."
            )

    def _note_download(self, download: Download) -> None:
        if download.done < download.total:
            self._activity, self._progress = str(download), download.done / download.total
        else:
            self._note_loading(download.model)

    def _note_loading(self, name: str) -> None:
        self._activity, self._progress = name and f"Loading {name}", None
