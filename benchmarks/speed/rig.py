"""The models, prompts and clock that the measurements share."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from benchmarks.table import Row
from semie.engine.hub import model_folder
from semie.engine.packing import pack_linear_layers
from semie.engine.runtime import best_device, loading
from semie.engine.transformer import TransformerEngine
from semie.judges.nli_model import NliModel
from semie.models import Models
from semie.search.run import Run, new_trace
from semie.settings import Settings


def prompt(number: int = 0) -> str:
    """About as long as a GSM8K question."""
    return (
        f"A school of {420 + 30 * number} pupils plans a trip. A third go by train, at ${12 + number} a ticket. "
        "The others go by coach. A coach has 40 seats and costs $350 for the day, and lunch is $6 for each pupil. "
        "How much does the whole trip cost? Explain each step."
    )


def faster(work: str, against: str, ours: float, theirs: float, target: float | None, note: str = "") -> Row:
    measured = f"{theirs / ours:.2f}× faster ({ours:.1f} s against {theirs:.1f} s){note}"
    return Row(work, against, measured, f"≥ {target:g}×" if target else "", theirs / ours >= target if target else None)


def now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def timed(work: Callable[[], Any]) -> float:
    started = now()
    work()
    return now() - started


@contextmanager
def forward_times(model: Any) -> Iterator[list[float]]:
    """Collects the seconds of each forward pass."""
    seconds: list[float] = []
    before = model.register_forward_pre_hook(lambda *_: seconds.append(-now()))
    after = model.register_forward_hook(lambda *_: seconds.append(seconds.pop() + now()))
    yield seconds
    before.remove()
    after.remove()


@dataclass
class Rig:
    name: str  # or a folder
    random_weights: bool

    @cached_property
    def models(self) -> Models:
        return Models()

    @cached_property
    def engine(self) -> TransformerEngine:
        """As the product loads it, warmed up. It never ends a text, so that every run does the work that it states."""
        engine = self.models.engine(self.name)
        assert isinstance(engine, TransformerEngine)
        engine.end_ids = frozenset()
        self._start(engine, prompt(9), max_tokens=10).finish()
        return engine

    @cached_property
    def plain_model(self) -> Any:
        """As transformers loads it."""
        with loading(self.name, "a language model"):
            model = AutoModelForCausalLM.from_pretrained(model_folder(self.name), dtype=self.engine.model.dtype)
        model.generation_config.eos_token_id = None
        return model.to(best_device()).eval()

    @cached_property
    def packed_model(self) -> Any:
        """With transformers' own layers, and weights that are packed as the engine's are."""
        return pack_linear_layers(copy.deepcopy(self.plain_model))

    def start(self, text: str, **settings: Any) -> Run:
        return self._start(self.engine, text, **settings)

    def forget_pairs(self) -> None:
        if not self.random_weights and isinstance(nli := self.models.nli("fragments"), NliModel):
            nli.forget()

    def _start(self, engine: TransformerEngine, text: str, **settings: Any) -> Run:
        trace = new_trace(engine, text, Settings(judge="none" if self.random_weights else "nli", **settings))
        return Run.of(trace, engine, self.models.judge)
