"""Score a judge on labelled pairs: wrong merges, wrong splits and time."""

import argparse
import json

from semie.cli.options import add_setting_flags, models_of, settings_of
from semie.debug.explain import explain
from semie.debug.pairs import labelled_pairs, score_judge
from semie.debug.samples import read_samples_file
from semie.judges.views import read
from semie.settings import JUDGE_SETTINGS, Settings
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table with group, text and same; two rows a group")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_setting_flags(parser, JUDGE_SETTINGS, Settings())


def run(args: argparse.Namespace) -> None:
    settings = settings_of(args, Settings())
    pairs = labelled_pairs(read_samples_file(args.file))
    score = score_judge(pairs, models_of(args).judge(settings))
    if args.json:
        print(json.dumps(vars(score) | {"mistakes": [pair.group for pair, _ in score.mistakes]}))
        return
    for pair, verdict in score.mistakes:
        print(f"{one_line(pair.group)}: {explain(verdict, settings)}")
        for sample in pair.samples:
            print(f"    {one_line(read(sample, 'sentence'))}")
    print(f"Wrong merges: {score.wrong_merges} of {score.different_pairs} pairs that differ")
    print(f"Wrong splits: {score.wrong_splits} of {score.same_pairs} pairs that mean the same")
    print(f"Time: {score.milliseconds_per_pair:.1f} ms a pair")
