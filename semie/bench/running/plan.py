"""Lists the runs of a benchmark: decoders × budgets × problems, or one of the paper's ablations."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from semie.bench.results.rows import column_of
from semie.bench.running.vary import Varied, combinations
from semie.bench.tasks.problem import Problem
from semie.engine.catalogue import LARGE_NLI_MODEL
from semie.errors import SemieError
from semie.settings import DECODER_DEFAULTS, RULES, Settings

ABLATIONS = ("judges", "rollouts")  # the paper's Table 4 and Table 5


@dataclass(frozen=True)
class Cell:
    """One run of a benchmark, which gives one row of the results."""

    problem: Problem
    settings: Settings
    variant: str = ""
    columns: tuple[tuple[str, object], ...] = ()  # the varied settings, which become extra columns of its row

    @property
    def key(self) -> tuple[str, str, int, str]:
        return self.problem.id, self.settings.decoder, self.settings.budget, self.variant


@dataclass(frozen=True)
class Plan:
    """What a benchmark runs on each problem: the model, decoders, budgets and variants."""

    model: str
    dataset: str
    settings: Settings  # its decoder and budget are replaced by each of those listed below
    decoders: tuple[str, ...]
    budgets: tuple[int, ...]
    ablation: str | None = None
    vary: Varied = field(default_factory=dict)
    given: tuple[str, ...] = ()  # the settings that the user set explicitly, which override a decoder's own defaults

    def __post_init__(self) -> None:
        # Keep only the names in `given` that change a run, so that two commands with the same runs have equal plans.
        plain, owned = (
            Settings(decoder=self.settings.decoder),
            {name for each in self.decoders for name in DECODER_DEFAULTS.get(each, {})},
        )
        telling = [
            name for name in sorted(owned & set(self.given)) if getattr(self.settings, name) == getattr(plain, name)
        ]
        object.__setattr__(self, "given", tuple(telling))
        if self.ablation and self.vary:
            raise SemieError("Choose --ablation or --vary, not both.")
        if not self.decoders or not self.budgets:
            raise SemieError("Choose at least one decoder and one budget.")
        if self.ablation not in (None, *ABLATIONS):
            raise SemieError(f"The ablation must be one of {', '.join(ABLATIONS)}, not {self.ablation!r}.")
        if self.ablation and self.decoders != ("semie",):
            raise SemieError("An ablation varies SEMIE alone. Leave out the other decoders.")
        self.configurations()  # raises a SemieError if any of them is invalid

    def cells(self, problems: Sequence[Problem]) -> list[Cell]:
        """Returns every run, ordered by problem so that runs which share a prompt are adjacent."""
        configurations = self.configurations()
        return [
            Cell(
                problem, replace(settings, seed=problem_seed(settings.seed, problem)), variant, self._columns(settings)
            )
            for problem in problems
            for variant, settings in configurations
        ]

    def configurations(self) -> list[tuple[str, Settings]]:
        """Returns (variant name, settings) for each run that is made on a problem."""
        return [
            variant
            for decoder in dict.fromkeys(self.decoders)
            for budget in dict.fromkeys(self.budgets)
            for variant in self._variants(
                replace(self.settings.for_decoder(decoder, self.given), budget=budget)
            ).items()
        ]

    def flat(self) -> dict[str, Any]:
        """Returns the plan as one flat dict, which is equal for two plans that make the same runs."""
        parts = asdict(self) | {"decoders": sorted(set(self.decoders)), "budgets": sorted(set(self.budgets))}
        del parts["settings"]
        return asdict(self.settings) | parts | {"vary": {name: sorted(values) for name, values in self.vary.items()}}

    def _variants(self, base: Settings) -> dict[str, Settings]:
        return _ablated(base, self.ablation) if self.ablation else combinations(base, self.vary)

    def _columns(self, settings: Settings) -> tuple[tuple[str, object], ...]:
        return tuple((column_of(name), getattr(settings, name)) for name in self.vary)


def problem_seed(seed: int, problem: Problem) -> int:
    """Derives a problem's seed. It is the same for every decoder and judge, so that they draw the same samples."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{problem.id}".encode()).digest()[:4], "big")


def _ablated(base: Settings, ablation: str) -> dict[str, Settings]:
    """Returns the settings of each variant in one of the paper's ablations, keyed by the variant's name."""
    if ablation == "rollouts":
        lengths = [max(1, base.max_tokens // parts) for parts in (100, 10, 1)]
        return {f"m={m},L={n}": replace(base, rollouts=m, lookahead=n, cap=False) for m in (1, 5, 10) for n in lengths}
    controls = {f"judge={judge}": base.with_judge(judge) for judge in ("none", "random", "all")}
    if base.judge != "nli":
        return controls | {"judge=semantic": base}
    rules = {f"rule={rule}": replace(base, rule=rule, view="sentence") for rule in ("fitted", *RULES)}
    full = {f"view=full,rule={rule},checks=off": replace(base, rule=rule, view="full", checks="off") for rule in RULES}
    others = {"view=history": replace(base, view="history"), "checks=off": replace(base, checks="off")}
    papers = replace(base, rule="strict", view="full", checks="off", judge_model=base.judge_model or LARGE_NLI_MODEL)
    return controls | rules | others | full | {"judge=nearest-to-paper": papers}
