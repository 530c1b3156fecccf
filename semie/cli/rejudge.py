"""List the steps of a saved trace that another judge would change."""

import argparse
import json
from dataclasses import asdict

from semie.cli.options import add_server_flags, add_setting_flags, given_settings, models_of, settings_of
from semie.errors import SemieError
from semie.explain.rejudge import changes
from semie.settings import JUDGE_SETTINGS, is_plugin
from semie.trace.file import load_trace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE", help="settings that you do not give stay as in this trace")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_server_flags(parser)
    add_setting_flags(parser, (*JUDGE_SETTINGS, "estimator", "alpha", "width"), None)


def run(args: argparse.Namespace) -> None:
    trace = load_trace(args.trace)
    if "judge" not in args and is_plugin(trace.settings.judge):
        # A trace may come from anyone, so it never decides which code runs.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Name the judge to use with --judge.")
    if "width" not in args and is_plugin(trace.settings.width):
        raise SemieError(
            f"This run used its own width rule, {trace.settings.width}. Name the rule to use with --width."
        )
    settings = settings_of(args, trace.settings.with_judge(given_settings(args).get("judge", trace.settings.judge)))
    models = models_of(args)
    changed = changes(trace, settings, models.judge(settings), models.own_function(settings.width))
    if args.json:
        print(json.dumps({"steps": len(trace.steps), "changes": [asdict(change) for change in changed]}))
        return
    for change in changed:
        figures = "{} → {} meanings, Ĥ_sem {:.2f} → {:.2f}, B_t {} → {}".format(
            *change.clusters, *change.semantic_entropy, *change.branching_factor
        )
        print(f"Step {change.step}: {figures}" + (", and different branches are kept" if change.other_beams else ""))
    print(f"{len(changed)} of {len(trace.steps)} steps would change.")
