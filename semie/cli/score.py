"""Score a judge on labelled pairs: wrong merges, wrong splits and time."""

import argparse
import json
import sys
import time

from semie.cli.options import (
    add_column_flag,
    add_server_flags,
    add_setting_flags,
    given_settings,
    models_of,
    settings_of,
    table_of,
)
from semie.explain.case import defaults_for
from semie.explain.pairs import labelled_pairs, score_judge
from semie.explain.reasons import explain
from semie.judges.fitted import KINDS, parse_weights
from semie.judges.registry import reads_whole_answers
from semie.judges.views import read
from semie.settings import JUDGE_SETTINGS, Settings
from semie.tables.pairs import load_pairs
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a table of labelled pairs, such as one with the columns first, second and same"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_server_flags(parser)
    add_setting_flags(parser, JUDGE_SETTINGS, Settings())
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    given, file = given_settings(args), load_pairs(table_of(args))
    if own := given.get("judge_weights"):
        defaults = Settings(**KINDS[parse_weights(own).kind])
    else:  # use the defaults that `semie fit` and `semie cluster` use for these rows
        defaults = defaults_for(file.rows)
    settings, pairs = settings_of(args, defaults), labelled_pairs(file.rows)
    for line in (*file.notes, *file.warnings):
        print(one_line(line), file=sys.stderr)
    judge = models_of(args).judge(settings)
    # Timed here, where the model is newly loaded and so has no cached scores.
    started = time.perf_counter()
    score = score_judge(pairs, judge)
    milliseconds = 1000 * (time.perf_counter() - started) / len(pairs)
    if args.json:
        mistakes = [pair.group for pair, _ in score.mistakes]
        print(json.dumps(vars(score) | {"milliseconds_per_pair": milliseconds, "mistakes": mistakes}))
        return
    for pair, verdict in score.mistakes:
        print(f"{one_line(pair.group)}: {explain(verdict, settings)}")
        for sample in pair.samples:
            print(f"    {one_line(read(sample, 'answer' if reads_whole_answers(settings) else 'sentence'))}")
    print(f"Wrong merges: {score.wrong_merges} of {score.different_pairs} pairs that differ")
    print(f"Wrong splits: {score.wrong_splits} of {score.same_pairs} pairs that mean the same")
    print(f"Time: {milliseconds:.1f} ms a pair")
