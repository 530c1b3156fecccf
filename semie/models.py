"""Loads models when they are first needed, and builds judges from them."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from semie.engine.base import Engine
from semie.engine.catalogue import (
    ADAPTERS,
    ANSWER_NLI_MODEL,
    EMBEDDING_MODEL,
    MULTILINGUAL_EMBEDDING_MODEL,
    MULTILINGUAL_NLI_MODEL,
    NLI_MODEL,
    default_model,
)
from semie.engine.hub import DownloadListener, model_folder
from semie.engine.served.server import SERVED, ModelServer
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.judges.plugin import load_function
from semie.judges.reader import LoadPairModel, PairModel, for_grading, scores_of
from semie.judges.registry import judge_kind, model_name
from semie.judges.similarity import Embedder
from semie.settings import Settings, is_plugin
from semie.sharing import in_one_slice


class Models:
    """Loads models and keeps one for each purpose, such as writing or judging.

    Asking for another model for a purpose frees the old one first, unless something still uses it.
    """

    def __init__(
        self,
        progress: DownloadListener | None = None,
        trusted_model: str | None = None,
        while_loading: Callable[[str], AbstractContextManager[None]] | None = None,
        server: ModelServer | None = None,
    ) -> None:
        """Only `trusted_model` may run code of its own. If `server` is given, all language models run on it."""
        self._server = server
        self._progress = progress
        self._trusted_model = trusted_model
        self._while_loading = while_loading
        self._held: dict[str, Any] = {}
        self._alive: WeakValueDictionary[tuple[str, ...], Any] = WeakValueDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles only the arguments, so that a worker process loads its own models or connects by itself."""
        return type(self), (self._progress, self._trusted_model, self._while_loading, self._server)

    def fetch(self, name: str) -> Path | None:
        """Downloads a model without loading it, and returns its folder. Returns None if models run on a server."""
        return None if self._server else model_folder(name, self._progress, with_code=name == self._trusted_model)

    def name_of(self, model: str | None) -> str:
        """Returns the name that runs record for this language model, or for the default one if it is None."""
        if self._server:
            return self._server.name_of(model)
        if model and model.endswith(SERVED):  # a trace records the model's name, but not the server's address
            raise SemieError(f"{model:.100} is a model on a server. Name the server with --server or semie.connect.")
        return default_model() if model is None else model

    def engine(self, name: str | None = None, dtype: str | None = None) -> Engine:
        """Returns the language model that writes, loading it if need be."""
        return self._engine("writing", self.name_of(name), dtype)

    def nli(self, name: str = NLI_MODEL) -> PairModel:
        """Returns an NLI model, or one of our adapters merged into its model. The default ones all stay loaded."""
        from semie.judges.nli_model import load_nli

        adapter = Path(str(files("semie.assets")), "judges", f"{name}.safetensors") if name in ADAPTERS else None
        base, is_default = ADAPTERS.get(name, name), name in (NLI_MODEL, ANSWER_NLI_MODEL, MULTILINGUAL_NLI_MODEL)
        purpose = name if adapter or is_default else "judging"
        return self._get(purpose, (base, "nli", name), lambda: load_nli(base, self._progress, adapter))

    def read(self, question: str, response: str, gold: str) -> float:
        """Returns the probability that the response gives the gold answer, for the grader.

        It always uses our trained model, whichever judge the run uses.
        """
        return scores_of([for_grading(question, response, gold)], self.nli)[0].entailment

    def embedder(self, name: str | None = None) -> Embedder:
        """Returns the embedding model of this name, or the default one."""
        from semie.judges.embedding_model import load_embedder

        chosen = name or EMBEDDING_MODEL
        purpose = chosen if chosen in (EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL) else "embedding"
        return self._get(purpose, (chosen, "embedder"), lambda: load_embedder(chosen, self._progress))

    def judge(self, settings: Settings, load: LoadPairModel | None = None) -> Judge:
        """Builds the judge that `settings` describe. If `load` is given, the judge gets its NLI models from that."""
        kind = judge_kind(settings.judge)
        return kind.build(settings, load if load and kind.model == "nli" else self._model_of(settings))

    def own_function(self, reference: str | None) -> Callable[..., Any] | None:
        """Loads the user's scorer or width rule. Returns None unless `reference` has the form file.py:name."""
        if not reference or not is_plugin(reference):
            return None
        return self._get(reference, (reference, "function"), lambda: load_function(reference))

    def _model_of(self, settings: Settings) -> Any:
        """Returns what the judge's `build` takes besides the settings, as `JudgeKind.model` describes."""
        if judge_kind(settings.judge).model == "engine":
            return self._engine("replying as a judge", self.name_of(settings.judge_model or None), None)
        if (name := model_name(settings)) is None:
            return None
        match judge_kind(settings.judge).model:
            case "nli":
                self.nli(name)  # load it now, so that the loading time is not counted in a run's seconds
                return self.nli
            case "embedder":
                return self.embedder
        return self._get("own judge", (name, "function"), lambda: load_function(name))

    def _engine(self, purpose: str, name: str, dtype: str | None) -> Engine:
        if server := self._server:
            if dtype:
                raise SemieError(f"The server chooses its model's dtype, so {dtype} cannot be asked for.")
            return self._get(purpose, (name, "served"), lambda: server.engine(name))
        from semie.engine.loading import load_engine

        trusted = name == self._trusted_model
        return self._get(
            purpose, (name, "engine", dtype or ""), lambda: load_engine(name, self._progress, trusted, dtype)
        )

    def _get(self, purpose: str, key: tuple[str, ...], load: Callable[[], Any]) -> Any:
        """Returns the model with this key, calling `load` if it is not in memory, and holds it for `purpose`.

        `key` starts with the model's name. Two purposes that want the same model share it.
        """

        def load_once() -> Any:
            if (model := self._alive.get(key)) is None:  # another visitor may have asked first
                if self._held.pop(purpose, None) is not None:
                    gc.collect()  # so that the old model is freed before the new one is loaded
                with self._while_loading(key[0]) if self._while_loading else nullcontext():
                    model = self._alive[key] = load()
            return model

        self._held[purpose] = model = self._alive.get(key) or in_one_slice(load_once)
        return model
