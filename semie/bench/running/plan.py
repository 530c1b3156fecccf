"""Which runs a benchmark is made of: decoders × budgets × problems, or one of the paper's ablations."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.settings import RULES, Settings

ABLATIONS = ("judges", "rollouts")  # the paper's Table 4 and Table 5


@dataclass(frozen=True)
class Cell:
    """One run: one row of the results."""

    problem: Problem
    settings: Settings
    variant: str = ""

    @property
    def key(self) -> tuple[str, str, int, str]:
        return self.problem.id, self.settings.decoder, self.settings.budget, self.variant


@dataclass(frozen=True)
class Plan:
    model: str
    dataset: str
    settings: Settings  # its decoder and budget give way to the lists below
    decoders: tuple[str, ...]
    budgets: tuple[int, ...]
    ablation: str | None = None

    def __post_init__(self) -> None:
        if not self.decoders or not self.budgets:
            raise SemieError("Choose at least one decoder and one budget.")
        if self.ablation not in (None, *ABLATIONS):
            raise SemieError(f"The ablation must be one of {', '.join(ABLATIONS)}, not {self.ablation!r}.")
        if self.ablation and self.decoders != ("semie",):
            raise SemieError("An ablation varies SEMIE alone. Leave out the other decoders.")
        self.configurations()  # checks each of them

    def cells(self, problems: Sequence[Problem]) -> list[Cell]:
        """Problem by problem, so that runs which share a prompt are neighbours."""
        configurations = self.configurations()
        return [
            Cell(problem, replace(settings, seed=problem_seed(self.settings.seed, problem)), variant)
            for problem in problems
            for variant, settings in configurations
        ]

    def configurations(self) -> list[tuple[str, Settings]]:
        """The runs of one problem, each with the name of its variant."""
        return [
            variant
            for decoder in dict.fromkeys(self.decoders)
            for budget in dict.fromkeys(self.budgets)
            for variant in _variants(replace(self.settings, decoder=decoder, budget=budget), self.ablation).items()
        ]


def problem_seed(seed: int, problem: Problem) -> int:
    """The same for every decoder and judge, so that they meet the same samples."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{problem.id}".encode()).digest()[:4], "big")


def _variants(base: Settings, ablation: str | None) -> dict[str, Settings]:
    if ablation == "judges":
        controls = {f"judge={judge}": base.with_judge(judge) for judge in ("none", "random")}
        if base.judge != "nli":
            return controls | {"judge=semantic": base}
        rules = {f"rule={rule}": replace(base, rule=rule, view="sentence") for rule in RULES}
        return (
            controls
            | rules
            | {"view=history": replace(base, view="history"), "checks=off": replace(base, checks="off")}
        )
    if ablation == "rollouts":
        lengths = [max(1, base.max_tokens // parts) for parts in (100, 10, 1)]
        return {f"m={m},L={n}": replace(base, rollouts=m, lookahead=n, cap=False) for m in (1, 5, 10) for n in lengths}
    return {"": base}
