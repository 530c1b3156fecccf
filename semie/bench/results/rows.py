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
_LARGEST = 1e15  # the largest amount accepted, which keeps whole numbers exact and every sum finite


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
    trace: str = ""  # a path as the file gives it, which is untrusted, so check it before opening it
    miss: str = ""  # for a wrong answer, one of MISSES

    @property
    def configuration(self) -> tuple[str, str, str, int, str]:
        """The fields that identify a configuration. Rows that share them make one point on a plot."""
        return self.model, self.dataset, self.decoder, self.budget, self.variant


@lru_cache(maxsize=4096)  # it is called for every row, and there are few distinct configurations
def caseless(configuration: tuple[str, str, str, int, str]) -> tuple[str | int, ...]:
    """Returns a configuration with its names case-folded, for matching across files.

    Within one file this is not needed, because reading gives each name a single spelling.
    """
    return tuple(part.casefold() if isinstance(part, str) else part for part in configuration)


def column_of(setting: str) -> str:
    """Returns the column name for a varied setting.

    The seed's is `base_seed`, because the `seed` column holds each run's own, derived from that and the problem.
    """
    return "base_seed" if setting == "seed" else setting


def settings_in(variant: str) -> dict[str, str]:
    """Parses a variant such as "alpha=0.67,seed=1" into its settings. Returns {} if any part is not a setting."""
    parts = [part.partition("=") for part in variant.split(",")]
    return {name: value for name, _, value in parts} if all(name in SPECS and value for name, _, value in parts) else {}


def read_results(file: TableFile) -> list[ResultRow]:
    """Reads the rows of a results folder, or of a table in any supported format. An empty file gives no rows."""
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
            raise row.error(
                f"repeats the problem and settings of line {lines[key]}; "
                "to keep both, give them different names in a column called variant"
            )
        lines[key] = row.line
    return results


def _result(row: Row, spellings: dict[tuple[str, str], str]) -> ResultRow:
    def name(column: str, default: str | None = None) -> str:
        """Returns the name as it was first spelt in this column, so that a change of case makes no second point."""
        text = row.label(column, default)
        return spellings.setdefault((column, text.casefold()), text)

    budget, tokens, correct = _amount(row, "budget"), _amount(row, "generated_tokens"), row.flag("correct")
    if budget is None or not budget.is_integer():
        raise row.error("budget must be a whole number (1 for greedy decoding)")
    if tokens is None or correct is None:
        raise row.error(f"{'generated_tokens' if tokens is None else 'correct'} is empty")
    miss = row.label("miss", "")
    seed = row.label("seed", "")  # read as text, since a 64-bit seed would lose digits as a float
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
