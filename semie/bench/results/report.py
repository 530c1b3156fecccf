"""Turns result rows into plain JSON data, for the page to draw and `semie report` to print."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any, NotRequired, TypeVar

from typing_extensions import TypedDict

from semie.bench.results.misses import MISSES
from semie.bench.results.p_best import LAMBDAS, Observed, p_best
from semie.bench.results.reported import REPORTED
from semie.bench.results.rows import ResultRow, caseless, column_of, settings_in
from semie.bench.results.stats import paired, pareto_frontier, wilson_interval
from semie.errors import SemieError
from semie.tables import write_csv

PAPER_METHODS = ("semie", "eden", "beam", "best-of-n")
AXES = ("mean_tokens", "mean_computed_tokens", "mean_seconds")
MAX_POINTS = 2000

Data = dict[str, Any]
_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Point(TypedDict):
    """The summary of one configuration's rows. A mean is None unless every row has that cost."""

    decoder: str
    budget: int
    variant: str
    settings: dict[str, str]  # the settings that its variant names
    n: int
    correct: int
    accuracy: float
    interval: list[float]
    misses: dict[str, int] | None
    best_accuracy: float | None  # the accuracy if the answer rule had always picked a right answer among those kept
    mean_tokens: float
    mean_computed_tokens: float | None
    mean_judge_pairs: float | None
    mean_seconds: float | None
    efficiency: NotRequired[float | None]


class Ranking(TypedDict):
    p_best: dict[str, list[float]]
    mean_p_best: dict[str, float]


class Overall(Ranking):
    """P(best), averaged over the panels that have every method."""

    panels: int


class Sweep(TypedDict):
    """A line of variants that differ in only one setting."""

    decoder: str
    budget: int
    setting: str
    fixed: str
    points: list[int]  # indices into the panel's `ablations`


class Panel(Ranking):
    """The results of one model on one data set."""

    model: str
    dataset: str
    points: list[Point]
    same_problems: bool
    # The Pareto frontier for each axis that all points have, as indices into `points`, cheapest first.
    frontier: dict[str, list[int]]
    ablations: list[Point]
    grids: list[Data]
    sweeps: list[Sweep]


def report(rows: Sequence[ResultRow], methods: Sequence[str] | None = None) -> Data:
    """Returns the whole report, with one panel for each model and data set.

    P(best) is computed among `methods`: by default the paper's four, or every decoder if the rows have fewer than two
    of those.
    """
    if len({row.configuration for row in rows}) > MAX_POINTS:
        raise SemieError(f"the results are over the limit of {MAX_POINTS:,} configurations")
    decoders = sorted({row.decoder for row in rows if not row.variant})
    if methods is None:
        from_paper = [method for method in PAPER_METHODS if method in decoders]
        methods = from_paper if len(from_paper) >= 2 else decoders
    elif missing := [method for method in methods if method not in decoders]:
        raise SemieError(f"the results have no decoder {missing[0]!r}; they have {', '.join(decoders) or 'none'}")
    panels = [_panel(group, methods) for group in _grouped(rows, lambda row: (row.model, row.dataset)).values()]
    return {"panels": panels, "overall": overall(panels, methods), "lambdas": list(LAMBDAS), "reported": REPORTED}


def ranking(rows: Iterable[ResultRow], methods: Collection[str]) -> Ranking:
    """Returns P(best) among `methods`, from the rows of one model and data set. Rows with a variant are ignored."""
    ranked = (row for row in rows if not row.variant and row.decoder in methods)
    observed = defaultdict(list)
    for _, own in sorted(_grouped(ranked, lambda row: row.configuration).items()):
        tokens = tuple(row.generated_tokens for row in own)
        observed[own[0].decoder].append(Observed(sum(row.correct for row in own), tokens))
    curves = p_best(observed) if observed else {}
    return {"p_best": curves, "mean_p_best": {method: fmean(curve) for method, curve in curves.items()}}


def point(rows: Sequence[ResultRow]) -> Point:
    """Summarises the rows of one configuration."""
    correct = sum(row.correct for row in rows)
    misses = {miss: sum(row.miss == miss for row in rows) for miss in MISSES}
    is_split = correct + sum(misses.values()) == len(rows)
    return {
        "decoder": rows[0].decoder,
        "budget": rows[0].budget,
        "variant": rows[0].variant,
        "settings": settings_in(rows[0].variant),
        "n": len(rows),
        "correct": correct,
        "accuracy": correct / len(rows),
        "interval": list(wilson_interval(correct, len(rows))),
        "misses": misses if is_split else None,
        "best_accuracy": (correct + misses["outscored"]) / len(rows) if is_split else None,
        "mean_tokens": fmean(row.generated_tokens for row in rows),
        "mean_computed_tokens": _mean([row.computed_tokens for row in rows]),
        "mean_judge_pairs": _mean([row.judge_pairs for row in rows]),
        "mean_seconds": _mean([row.seconds for row in rows]),
    }


def comparison(before: Sequence[ResultRow], after: Sequence[ResultRow]) -> list[Data]:
    """Compares two sets of results, for each configuration that both have.

    Each entry lists the problems that were fixed and broken, and has both summaries over the shared problems.
    """
    later = _grouped(after, lambda row: caseless(row.configuration))
    changes = []
    for configuration, old in sorted(_grouped(before, lambda row: row.configuration).items()):
        new = later.get(caseless(configuration), [])
        if shared := {row.problem for row in old} & {row.problem for row in new}:
            change = paired({row.problem: row.correct for row in old}, {row.problem: row.correct for row in new})
            changes.append(
                dict(zip(("model", "dataset", "decoder", "budget", "variant"), configuration, strict=True))
                | asdict(change)
                | {"before": point([row for row in old if row.problem in shared])}
                | {"after": point([row for row in new if row.problem in shared])}
            )
    return changes


def points_csv(panels: Sequence[Data], first: Sequence[str] = ()) -> bytes:
    """Returns a CSV table with a line for every point and ablation. `first` names panel keys to put in front."""
    columns = [*first, "model", "dataset", "decoder", "budget", "variant", "n", "accuracy", "low", "high", *AXES]
    columns.append("mean_judge_pairs")
    lines = [
        panel
        | entry
        | dict(zip(("low", "high"), entry["interval"], strict=True))
        | {column_of(name): value for name, value in entry["settings"].items()}
        for panel in panels
        for entry in panel["points"] + panel["ablations"]
    ]
    columns += [
        name
        for name in dict.fromkeys(column_of(name) for line in lines for name in line["settings"])
        if name not in columns
    ]
    return write_csv(columns, [[line.get(column) for column in columns] for line in lines])


def _panel(rows: list[ResultRow], methods: Sequence[str]) -> Panel:
    groups = [group for _, group in sorted(_grouped(rows, lambda row: row.configuration).items())]
    plain = [group for group in groups if not group[0].variant]
    points = [point(group) for group in plain]
    as_mappings: Sequence[Mapping[str, Any]] = points
    ablations = _with_efficiency([point(group) for group in groups if group[0].variant])
    ablations.sort(key=lambda entry: (entry["decoder"], entry["budget"], _grid_cell(entry) or ()))
    return {
        "model": rows[0].model,
        "dataset": rows[0].dataset,
        "points": points,
        "same_problems": len({frozenset(row.problem for row in group) for group in plain}) <= 1,
        "frontier": {
            axis: pareto_frontier([(entry[axis], entry["accuracy"]) for entry in as_mappings])
            for axis in AXES
            if all(entry[axis] is not None for entry in as_mappings)
        },
        **ranking(rows, methods),
        "ablations": ablations,
        "grids": _grids(ablations),
        "sweeps": _sweeps(ablations),
    }


def overall(panels: Sequence[Ranking], methods: Sequence[str]) -> Overall:
    """Averages P(best) over the panels that have every method. A panel that lacks one would inflate the others."""
    complete = [panel["p_best"] for panel in panels if methods and set(panel["p_best"]) == set(methods)]
    curves = {
        method: [fmean(column) for column in zip(*(panel[method] for panel in complete), strict=True)]
        for method in (methods if complete else ())
    }
    means = {method: fmean(curve) for method, curve in curves.items()}
    return {"panels": len(complete), "p_best": curves, "mean_p_best": means}


def _with_efficiency(ablations: list[Point]) -> list[Point]:
    """Adds Table 4's efficiency to each ablation: the tokens spent with no clustering, divided by its own."""
    unclustered = {(a["decoder"], a["budget"]): a["mean_tokens"] for a in ablations if a["variant"] == "judge=none"}
    for entry in ablations:
        tokens = unclustered.get((entry["decoder"], entry["budget"]))
        comparable = entry["mean_tokens"] >= 1 and not _grid_cell(entry)
        entry["efficiency"] = tokens / entry["mean_tokens"] if tokens and comparable else None
    return ablations


def _grids(ablations: list[Point]) -> list[Data]:
    """Returns heat maps like Table 5, one per decoder and budget: a list per m, with a value or None per L."""
    grids = []
    on_grid = filter(_grid_cell, ablations)
    for (decoder, budget), entries in _grouped(on_grid, lambda entry: (entry["decoder"], entry["budget"])).items():
        cells: dict[tuple[int, int], Mapping[str, Any]] = {
            cell: entry for entry in entries if (cell := _grid_cell(entry))
        }
        rollouts, lookaheads = sorted({m for m, _ in cells}), sorted({length for _, length in cells})
        grid: Data = {"decoder": decoder, "budget": budget, "m": rollouts, "L": lookaheads}
        for figure in ("n", "accuracy", "mean_tokens"):
            grid[figure] = [[cells.get((m, length), {}).get(figure) for length in lookaheads] for m in rollouts]
        grids.append(grid)
    return grids


def _sweeps(ablations: list[Point]) -> list[Sweep]:
    """Groups the variants into lines along which one setting changes. The seed gets no line, since it only repeats."""
    lines = defaultdict(list)
    for index, entry in enumerate(ablations):
        for name in sorted(entry["settings"].keys() - {"seed"}):
            fixed = ",".join(f"{other}={value}" for other, value in entry["settings"].items() if other != name)
            lines[entry["decoder"], entry["budget"], name, fixed].append((_sort_key(entry["settings"][name]), index))
    return [
        Sweep(decoder=decoder, budget=budget, setting=setting, fixed=fixed, points=[at for _, at in sorted(line)])
        for (decoder, budget, setting, fixed), line in lines.items()
        if len(line) > 1
    ]


def _sort_key(value: str) -> tuple[float, str]:
    """Returns a sort key that orders numbers by value, and other text alphabetically."""
    return float(value) if re.fullmatch(r"-?[0-9]+\.?[0-9]*(e[-+]?[0-9]+)?", value) else 0.0, value


def _grid_cell(ablation: Point) -> tuple[int, int] | None:
    """Returns (m, L) if this is a variant of the rollouts ablation, and otherwise None."""
    match = re.fullmatch(r"m=(\d{1,9}), ?L=(\d{1,9})", ablation["variant"])
    return (int(match[1]), int(match[2])) if match else None


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
