"""Prints the tables of docs/results.md from results folders, with paired 95% intervals.

python -m benchmarks.results assets/results/decoders assets/results/judges
"""

import sys
from collections import defaultdict

import numpy as np

from semie.bench.results.report import report
from semie.bench.results.rows import ResultRow, read_results
from semie.bench.results.stats import paired

Rows = dict[str, ResultRow]  # by problem

_RIVALS = ("greedy", "adaptive-consistency")
_UNCLUSTERED = "judge=none"


def difference(before: Rows, after: Rows) -> str:
    change = paired(*({problem: row.correct for problem, row in rows.items()} for rows in (before, after)))
    return "{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * each for each in (change.difference, *change.interval)))


def saving(before: Rows, after: Rows) -> str:
    """A ratio of mean tokens, with a bootstrap over the problems that both ran."""
    tokens = np.array([(before[problem].generated_tokens, row.generated_tokens) for problem, row in after.items()])
    sums = np.random.default_rng(0).choice(tokens, (4000, len(tokens))).sum(axis=1)
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    return f"{tokens[:, 0].sum() / tokens[:, 1].sum():.2f}× ({low:.2f} to {high:.2f})"


def main(folder: str) -> None:
    rows = read_results(folder)
    points: dict[tuple[str, int, str], Rows] = defaultdict(dict)
    for row in rows:
        points[row.decoder, row.budget, row.variant][row.problem] = row
    [panel] = report(rows)["panels"]
    print(f"\n{panel['model']} on {panel['dataset']}")
    for place, point in enumerate(panel["points"] + panel["ablations"]):
        decoder, budget, variant = key = point["decoder"], point["budget"], point["variant"]
        own = points[key]
        cells = [variant or decoder, budget, f"n={len(own)}", f"{point['accuracy']:.0%}", f"{point['mean_tokens']:.0f}"]
        if variant:
            unclustered = points[decoder, budget, _UNCLUSTERED]
            cells += [difference(unclustered, own), saving(unclustered, own)]
        else:
            cells += [f"{point['mean_computed_tokens']:.0f}", f"{point['mean_seconds']:.1f} s"]
            cells += [f"{rival}: {difference(points[rival, budget, ''], own)}" for rival in _RIVALS]
            cells += [" ".join(axis for axis, places in panel["frontier"].items() if place in places)]
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
