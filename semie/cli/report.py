"""Summarise a results folder, or compare two."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from semie.cli.options import add_column_flag, table_of
from semie.cli.overwriting import add_overwrite_flag
from semie.errors import SemieError
from semie.outputs import claimed
from semie.receipts import OutputWithReceipt, Recipe
from semie.view.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder with results.jsonl, or a file of such rows")
    parser.add_argument(
        "second",
        metavar="DIR2",
        nargs="?",
        help="a second folder of results, to list the problems that it gets right or wrong unlike the first",
    )
    parser.add_argument("--methods", metavar="A,B", help="the decoders that P(best) ranks (default: the paper's four)")
    parser.add_argument(
        "--csv", metavar="FILE", type=Path, help="also write the first folder's accuracies and costs as CSV"
    )
    add_overwrite_flag(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    from semie.bench.results.report import comparison, points_csv, report
    from semie.bench.results.rows import RESULTS_FILE, read_results
    from semie.bench.running.folder import cautions

    methods = [method.strip() for method in args.methods.split(",")] if args.methods else None
    folders = [args.folder] if args.second is None else [args.folder, args.second]
    runs = [read_results(table_of(args, folder)) for folder in folders]
    for folder, rows in zip(folders, runs, strict=True):
        if not rows:
            raise SemieError(f"{folder} has no results yet")
        for caution in cautions(Path(folder), len(rows)):
            print(printable(f"{folder}: {caution}"), file=sys.stderr)
    data = report(runs[0], methods)
    if args.second is not None:
        data["comparison"] = comparison(*runs)
        if not data["comparison"]:
            raise SemieError("the two folders share no problem under the same model, decoder, budget and variant")
        second = report(runs[1], methods)
        data["second"] = {"panels": second["panels"], "overall": second["overall"]}
    if args.csv:
        within = [Path(folder, name) for folder in folders for name in (RESULTS_FILE, "plan.json", "request.json")]
        with claimed(args.csv, args.overwrite, [*folders, *within]) as output:
            table = OutputWithReceipt(output, Recipe("semie report", {}, runs[0]))
            table.check()
            table.write(points_csv(data["panels"]))
    if args.json:
        print(json.dumps(data))
    elif args.second is not None:
        _print_comparison(data["comparison"])
    else:
        _print_report(data)


def _print_report(data: dict[str, Any]) -> None:
    for panel in data["panels"]:
        print(printable(f"{panel['model']} on {panel['dataset']}"))
        if panel["points"]:
            frontier = panel["frontier"]["mean_tokens"]
            marks = ["yes" if index in frontier else "" for index in range(len(panel["points"]))]
            _print_points(panel["points"], "frontier", marks)
        if not panel["same_problems"]:
            print("  These points were not all measured on the same problems.")
        _print_p_best("  Mean P(best)", panel["mean_p_best"])
        if panel["ablations"]:
            ratios = [f"{entry['efficiency']:.2f}x" if entry["efficiency"] else "" for entry in panel["ablations"]]
            _print_points(panel["ablations"], "saving", ratios)
        _print_misses([point for point in panel["points"] + panel["ablations"] if point["misses"]])
        print()
    if data["overall"]["panels"] > 1:
        _print_p_best(f"Mean P(best) over {data['overall']['panels']} panels", data["overall"]["mean_p_best"])
    if any(panel["mean_p_best"] for panel in data["panels"]):
        _print_p_best("Mean P(best) as reported in the paper", data["reported"]["table_3"]["mean_p_best"])


def _print_points(points: list[dict[str, Any]], last_column: str, last_cells: list[str]) -> None:
    rows = [
        [
            _name(point),
            point["budget"],
            point["n"],
            f"{point['accuracy']:.1%}",
            "{:.0%} to {:.0%}".format(*point["interval"]),
            f"{point['mean_tokens']:.0f}",
            "" if point["mean_seconds"] is None else f"{point['mean_seconds']:.1f}",
            last,
        ]
        for point, last in zip(points, last_cells, strict=True)
    ]
    _print_table(["decoder", "G", "n", "accuracy", "95% interval", "tokens", "seconds", last_column], rows)


def _print_misses(points: list[dict[str, Any]]) -> None:
    if points:
        print("  Wrong answers, by how the search lost the right one:")
        rows = [[_name(p), p["budget"], *p["misses"].values(), f"{p['best_accuracy']:.1%}"] for p in points]
        _print_table(["decoder", "G", *points[0]["misses"], "best ended answer"], rows)


def _print_p_best(title: str, shares: dict[str, float]) -> None:
    if len(shares) > 1:
        ranked = sorted(shares, key=shares.__getitem__, reverse=True)
        print(printable(f"{title}: " + ", ".join(f"{method} {shares[method]:.1%}" for method in ranked)))


def _print_comparison(changes: list[dict[str, Any]]) -> None:
    for change in changes:
        before, after = change["before"], change["after"]
        low, high = (100 * end for end in change["interval"])
        lines = [
            f"{change['model']} on {change['dataset']}: {_name(change)}, G={change['budget']}, n={change['n']}",
            f"  accuracy  {before['accuracy']:.1%} to {after['accuracy']:.1%}: {100 * change['difference']:+.1f} points"
            f" (95% interval {low:+.1f} to {high:+.1f}, p={change['p_value']:.2g})",
            f"  tokens    {before['mean_tokens']:.0f} to {after['mean_tokens']:.0f}",
            f"  fixed     {_some(change['fixed'])}",
            f"  broken    {_some(change['broken'])}",
        ]
        print(*map(printable, lines), sep="\n", end="\n\n")


def _name(point: dict[str, Any]) -> str:
    return f"{point['decoder']} {point['variant']}".strip()


def _some(problems: list[str]) -> str:
    listed = ", ".join(problems[:12]) + (", ..." if len(problems) > 12 else "")
    return f"{len(problems)} ({listed})" if problems else "0"


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table padded with spaces. It is never fitted to the terminal's width, so no figure is cut short."""
    table = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        cells = [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        print("  " + "  ".join(cells).rstrip())
