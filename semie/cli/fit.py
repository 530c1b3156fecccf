"""Teach the judge from labelled pairs, and save it as a file for --judge."""

import argparse
import sys
from pathlib import Path

from semie.cli.options import add_column_flag, add_setting_flags, models_of, settings_of, table_of
from semie.debug.pairs import labelled_pairs
from semie.debug.teaching import errors, examples_of, held_out_errors, taught
from semie.decision.case import defaults_for
from semie.errors import SemieError, count
from semie.files import check_output, write_whole
from semie.judges.fitted import weights_for
from semie.judges.registry import is_fitted
from semie.tables.pairs import load_pairs
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="PAIRS", help="a table with first, second and same; or two rows a group")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as judge.json")
    add_setting_flags(parser, ("judge", "judge_model", "view", "checks", "threshold"), None)
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() != ".json":
        raise SemieError(f"--judge knows a judge's file by its ending, so name it {args.out.stem}.json.")
    check_output(args.out, "a judge's file", args.file)
    file, models = load_pairs(table_of(args)), models_of(args)
    pairs, settings = labelled_pairs(file.rows), settings_of(args, defaults_for(file.rows))
    if not is_fitted(settings):
        raise SemieError(
            "Only the default judge has weights. Leave out --checks off, and any --judge but a .json file."
        )
    for line in (*file.notes, *file.warnings):
        print(one_line(line), file=sys.stderr)
    start, examples = weights_for(settings), examples_of(pairs, models.judge(settings))
    if not examples:
        raise SemieError("No weights can learn from these pairs: each is two equal texts, or branches that conflict.")
    write_whole(args.out, (taught(start, examples).text + "\n").encode())
    print(f"Learnt from {count(len(examples), 'pair')} of {start.kind}.")
    if decided := len(pairs) - len(examples):
        print(
            f"Left out {count(decided, 'pair')} of equal texts or of branches that conflict, which no weights decide."
        )
    print(f"Wrong before: {errors(start, examples)}. Wrong after, each held out: {held_out_errors(start, examples)}.")
