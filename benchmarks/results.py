"""Prints the tables of docs/results.md from results folders, with paired 95% intervals.

python -m benchmarks.results assets/results/decoders assets/results/judges
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from semie.bench.results.report import Data, report
from semie.bench.results.rows import ResultRow, read_results
from semie.bench.results.stats import paired
from semie.tables import TableFile

Rows = dict[str, ResultRow]  # by problem
Runs = dict[tuple[str, int, str], Rows]  # by decoder, budget and variant

_RIVALS = ("greedy", "semie", "adaptive-consistency")
_REFERENCES = ("judge=none", "m=1,L=4", "width=paper")  # the variants that each ablation's others are compared with


def difference(before: Rows, after: Rows) -> str:
    """Formats the change in accuracy in percentage points, with its paired 95% interval."""
    change = paired(*({problem: row.correct for problem, row in rows.items()} for rows in (before, after)))
    return "{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * each for each in (change.difference, *change.interval)))


def saving(before: Rows, after: Rows) -> str:
    """Formats how many times more tokens `before` used than `after`, with a bootstrap interval over the problems."""
    tokens = np.array([(before[problem].generated_tokens, row.generated_tokens) for problem, row in after.items()])
    sums = np.random.default_rng(0).choice(tokens, (4000, len(tokens))).sum(axis=1)
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    return f"{tokens[:, 0].sum() / tokens[:, 1].sum():.2f}× ({low:.2f} to {high:.2f})"


def decoder_lines(panel: Data, runs: Runs) -> Iterator[list[str]]:
    """Yields a table row for each point, with its gain over each rival decoder at the same budget."""
    for point in panel["points"]:
        rivals = {name: runs[name, point["budget"], ""] for name in _RIVALS if runs[name, point["budget"], ""]}
        computed = [f"{point['mean_computed_tokens']:.0f} computed"] if point["mean_computed_tokens"] else []
        gains = (f"{name}: {difference(rows, _own(point, runs))}" for name, rows in rivals.items())
        yield [*_figures(point), *computed, *gains]


def ablation_lines(panel: Data, runs: Runs) -> Iterator[list[str]]:
    """Yields a table row for each variant, with its accuracy and tokens compared to the reference variant."""
    for point in panel["ablations"]:
        reference = next(filter(None, (runs[point["decoder"], point["budget"], name] for name in _REFERENCES)))
        own = _own(point, runs)
        yield [*_figures(point), difference(reference, own), saving(reference, own)]


def frontier_lines(panel: Data, runs: Runs, axis: str) -> Iterator[list[str]]:
    """Yields a table row for each point of the frontier after the cheapest, with its gain over the next cheaper one."""
    # Greedy ignores its budget, so it stands on the frontier once for each.
    winners = {point["accuracy"]: point for point in (panel["points"][place] for place in panel["frontier"][axis])}
    for cheaper, point in pairwise(winners.values()):
        gain = difference(_own(cheaper, runs), _own(point, runs))
        yield [*_figures(point), f"{cheaper['decoder']}, G={cheaper['budget']}: {gain}"]


def _own(point: Data, runs: Runs) -> Rows:
    return runs[point["decoder"], point["budget"], point["variant"]]


def _figures(point: Data) -> list[str]:
    name = f"{point['variant'] or point['decoder']}, G={point['budget']}"
    costs = [f"{point['mean_tokens']:.0f} tokens"]
    costs += [f"{point['mean_seconds']:.1f} s"] if point["mean_seconds"] is not None else []
    return [name, f"n={point['n']}", f"{point['accuracy']:.0%}", *costs]


def _print(title: str, lines: Iterable[list[str]]) -> None:
    if table := [f"| {' | '.join(cells)} |" for cells in lines]:
        print("", title, *table, sep="\n")


def main(folder: str) -> None:
    rows = read_results(TableFile(str(folder)))
    runs: Runs = defaultdict(dict)
    for row in rows:
        runs[row.decoder, row.budget, row.variant][row.problem] = row
    [panel] = report(rows)["panels"]
    _print(f"{panel['model']} on {panel['dataset']}", [*decoder_lines(panel, runs), *ablation_lines(panel, runs)])
    for axis in ("mean_tokens", "mean_seconds"):
        if axis in panel["frontier"]:
            _print(f"The frontier in {axis}", frontier_lines(panel, runs, axis))


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
