"""Teach the judge from labelled pairs, and save it as a file for --judge."""

import argparse
import sys
from pathlib import Path

from semie.cli.options import add_column_flag, add_setting_flags, models_of, settings_of, table_of
from semie.cli.overwriting import add_overwrite_flag, for_a_receipt
from semie.errors import SemieError, count
from semie.explain.case import defaults_for
from semie.explain.learnt import fingerprint, judge_file, learnt_in
from semie.explain.pairs import labelled_pairs
from semie.explain.teaching import errors, examples_of, held_out_errors, taught
from semie.judges.fitted import weights_for
from semie.judges.registry import is_fitted
from semie.outputs import Output, claimed
from semie.receipts import OutputWithReceipt, Recipe
from semie.tables.pairs import load_pairs
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="PAIRS", help="a table of labelled pairs, such as one with the columns first, second and same"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as judge.json")
    add_overwrite_flag(parser)
    add_setting_flags(parser, ("judge", "judge_model", "view", "checks", "threshold"), None)
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() != ".json":
        raise SemieError(f"A judge's file must end in .json, so name it {args.out.stem}.json.")
    with claimed(args.out, args.overwrite, [args.file]) as output:
        _teach(args, output)


def _teach(args: argparse.Namespace, output: Output) -> None:
    file = load_pairs(table_of(args))
    pairs, settings = labelled_pairs(file.rows), settings_of(args, defaults_for(file.rows))
    if not is_fitted(settings):
        raise SemieError(
            "Only the default judge can be taught. Do not give --checks off, and give --judge only a .json file "
            "from semie fit."
        )
    recipe = Recipe("semie fit", for_a_receipt(settings, defaults_for(file.rows)), list(map(fingerprint, pairs)))
    saved, earlier = OutputWithReceipt(output, recipe), Path(args.judge) if settings.judge_weights else None
    # Skip the check when the output is the judge that is being taught further, since that file is meant to be replaced.
    if not (earlier and args.out.exists() and earlier.samefile(args.out)):
        saved.check()
    for line in (*file.notes, *file.warnings):
        print(one_line(line), file=sys.stderr)
    start, learnt = weights_for(settings), learnt_in(earlier) if earlier else set()
    new = [pair for pair in pairs if fingerprint(pair) not in learnt]
    examples = examples_of(new, models_of(args).judge(settings)) if new else []
    if not examples and len(new) == len(pairs):
        raise SemieError(
            "These pairs cannot teach the judge. In each, the texts are equal or the text before them "
            "already conflicts."
        )
    saved.write(judge_file(taught(start, examples) if examples else start, learnt | set(map(fingerprint, new))))
    print(f"Learnt from {count(len(examples), 'pair')} of {start.kind}.")
    if known := len(pairs) - len(new):
        print(one_line(f"Left out {count(known, 'pair')} that {earlier} has learnt from already."))
    if decided := len(new) - len(examples):
        print(
            f"Left out {count(decided, 'pair')} that cannot teach the judge: "
            "the texts are equal, or the text before them already conflicts."
        )
    if examples:
        after = held_out_errors(start, examples)
        print(
            f"Wrong before: {errors(start, examples)}. Wrong after: "
            f"{after}, with each pair tested on a judge that was taught without it."
        )
