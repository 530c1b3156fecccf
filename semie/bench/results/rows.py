"""The rows of a results folder: one per problem and configuration."""

import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from semie.bench.results.misses import MISSES
from semie.journal import without_torn_line
from semie.settings import DECODERS, SPECS
from semie.tables import Row, Schema, TableFile, load_table, log_warnings

RESULTS_FILE = "results.jsonl"

_SCHEMA = Schema(
    required=("model", "dataset", "problem", "decoder", "budget", "correct", "generated_tokens"),
    optional=("variant", "computed_tokens", "judge_pairs", "seconds", "seed", "trace", "miss"),
)
_LARGEST = 1e15  # keeps whole numbers exact and every sum finite


@dataclass(frozen=True)
class ResultRow:
    model: str
    dataset: str
    problem: str
    decoder: str
    budget: int
    correct: bool
    generated_tokens: float
    variant: str = ""  # an ablation's settings, such as "judge=none" or "m=5,L=40"
    computed_tokens: float | None = None
    judge_pairs: float | None = None
    seconds: float | None = None
    seed: int | None = None
    trace: str = ""  # as the file gives it, so check it before opening it as a path
    miss: str = ""  # for a wrong answer, one of MISSES

    @property
    def configuration(self) -> tuple[str, str, str, int, str]:
        """What the rows of one point on a plot share."""
        return self.model, self.dataset, self.decoder, self.budget, self.variant


@lru_cache(maxsize=4096)  # asked for every row, and rows share few configurations
def caseless(configuration: tuple[str, str, str, int, str]) -> tuple[str | int, ...]:
    """For matching across files. Within one file, reading gives each name a single spelling."""
    return tuple(part.casefold() if isinstance(part, str) else part for part in configuration)


def column_of(setting: str) -> str:
    """A varied setting's column. A row's `seed` is the run's own, made from this one and the problem."""
    return "base_seed" if setting == "seed" else setting


def settings_in(variant: str) -> dict[str, str]:
    """What a variant such as "alpha=0.67,seed=1" sets. Nothing, if any part names no setting."""
    parts = [part.partition("=") for part in variant.split(",")]
    return {name: value for name, _, value in parts} if all(name in SPECS and value for name, _, value in parts) else {}


def read_results(file: TableFile) -> list[ResultRow]:
    """From a results folder, or a table of rows in any format. A run that has only just started has none yet."""
    if file.data is None and os.path.isdir(os.path.expanduser(file.name)):
        file = replace(file, name=os.path.join(file.name, RESULTS_FILE))
    if isinstance(data := file.content(_SCHEMA), bytes) and len(data) <= _SCHEMA.max_bytes:
        data = without_torn_line(data)
    if not data.strip():
        return []
    results, lines = [], dict[object, int]()
    spellings = {("decoder", decoder): decoder for decoder in DECODERS}
    table = load_table(replace(file, data=data), _SCHEMA)
    log_warnings(table.warnings)
    for row in table.rows:
        results.append(result := _result(row, spellings))
        if (key := (result.configuration, result.problem)) in lines:
            raise row.error(f"repeats the problem and settings of line {lines[key]}; give repeats a variant each")
        lines[key] = row.line
    return results


def _result(row: Row, spellings: dict[tuple[str, str], str]) -> ResultRow:
    def name(column: str, default: str | None = None) -> str:
        """A name keeps its first spelling, so that a change of letter case makes no second point."""
        text = row.label(column, default)
        return spellings.setdefault((column, text.casefold()), text)

    budget, tokens, correct = _amount(row, "budget"), _amount(row, "generated_tokens"), row.flag("correct")
    if budget is None or not budget.is_integer():
        raise row.error("budget must be a whole number (1 for greedy decoding)")
    if tokens is None or correct is None:
        raise row.error(f"{'generated_tokens' if tokens is None else 'correct'} is empty")
    miss = row.label("miss", "")
    seed = row.label("seed", "")  # a 64-bit seed would lose digits as a float
    if seed and not re.fullmatch(r"-?[0-9]{1,40}(\.0*)?", seed):
        raise row.error("seed must be a whole number")
    return ResultRow(
        model=name("model"),
        dataset=name("dataset"),
        problem=row.identifier("problem"),
        decoder=name("decoder"),
        budget=int(budget),
        correct=correct,
        generated_tokens=tokens,
        variant=name("variant", ""),
        computed_tokens=_amount(row, "computed_tokens"),
        judge_pairs=_amount(row, "judge_pairs"),
        seconds=_amount(row, "seconds"),
        seed=int(seed.partition(".")[0]) if seed else None,
        trace=row.label("trace", ""),
        miss=miss if not correct and miss in MISSES else "",
    )


def _amount(row: Row, column: str) -> float | None:
    amount = row.number(column)
    if amount is not None and not 0 <= amount <= _LARGEST:
        raise row.error(f"{column} is {amount:g}; it must be between 0 and {_LARGEST:g}")
    return amount
