"""Loads models when they are first needed, and builds judges from them."""

from collections.abc import Callable
from typing import Any

from semie.engine.base import Engine
from semie.engine.catalogue import EMBEDDING_MODEL, NLI_MODEL, default_model
from semie.engine.hub import Progress, model_folder
from semie.judges.base import Judge
from semie.judges.controls import NoClustering, RandomClustering
from semie.judges.entailment import ByEntailment, Scorer
from semie.judges.meaning import Comparison, MeaningJudge, by_exact_text
from semie.judges.plugin import by_function, load_function
from semie.judges.similarity import Embedder, by_similarity
from semie.settings import Settings


class Models:
    """Holds one model of each kind. Asking for another frees the old one first."""

    def __init__(
        self,
        progress: Progress | None = None,
        trusted_model: str | None = None,
        on_load: Callable[[str], None] | None = None,
    ) -> None:
        """Only `trusted_model` may run code of its own."""
        self._progress = progress
        self._trusted_model = trusted_model
        self._on_load = on_load
        self._held: dict[str, tuple[str, Any]] = {}

    def fetch(self, name: str) -> None:
        """Downloads without loading."""
        model_folder(name, self._progress, with_code=name == self._trusted_model)

    def engine(self, name: str | None = None) -> Engine:
        from semie.engine.loading import load_engine

        chosen = default_model() if name is None else name
        return self._get("engine", chosen, lambda: load_engine(chosen, self._progress, chosen == self._trusted_model))

    def nli(self, name: str | None = None) -> Scorer:
        from semie.judges.nli_model import load_nli

        return self._get("nli", name or NLI_MODEL, lambda: load_nli(name or NLI_MODEL, self._progress))

    def embedder(self, name: str | None = None) -> Embedder:
        from semie.judges.embedding_model import load_embedder

        chosen = name or EMBEDDING_MODEL
        return self._get("embedder", chosen, lambda: load_embedder(chosen, self._progress))

    def judge(self, settings: Settings, scorer: Scorer | None = None) -> Judge:
        """The judge that `settings` describe. `scorer` stands in for the NLI model."""
        if settings.judge == "none":
            return NoClustering()
        if settings.judge == "random":
            return RandomClustering(settings.seed)
        return MeaningJudge(self._comparison(settings, scorer), settings.view)

    def _comparison(self, settings: Settings, scorer: Scorer | None) -> Comparison:
        if settings.judge == "nli":
            return ByEntailment(scorer or self.nli(settings.judge_model), settings.rule, settings.checks)
        if settings.judge == "embedding":
            return by_similarity(self.embedder(settings.judge_model), settings.similarity)
        if settings.judge == "exact":
            return by_exact_text
        return by_function(self._get("plugin", settings.judge, lambda: load_function(settings.judge)))

    def _get(self, kind: str, name: str, load: Callable[[], Any]) -> Any:
        if kind not in self._held or self._held[kind][0] != name:
            self._held.pop(kind, None)
            if self._on_load:
                self._on_load(name)
            self._held[kind] = (name, load())
        return self._held[kind][1]
