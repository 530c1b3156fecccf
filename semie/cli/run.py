"""Decode one prompt and show each step."""

import argparse
from pathlib import Path

from semie.cli.options import add_model_flags, add_setting_flags, models_of, settings_of
from semie.files import check_writable
from semie.search.run import Run, new_trace
from semie.settings import SPECS, Settings, check_prompt
from semie.trace.file import save_trace, trace_to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT")
    add_model_flags(parser)
    parser.add_argument("--json", action="store_true", help="print the trace, and nothing else")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the trace, even after Ctrl-C")
    add_setting_flags(parser, SPECS, Settings())


def run(args: argparse.Namespace) -> None:
    from semie.cli.live import LiveView

    settings = settings_of(args, Settings())
    check_prompt(args.prompt)
    if args.out:
        check_writable(args.out)
    models = models_of(args)
    engine = models.engine(args.model, settings.dtype)
    start = new_trace(engine, args.prompt, settings)
    search = Run.of(start, engine, models.judge)
    view = None if args.json else LiveView(start)
    try:
        for step in search:
            if view:
                view.show_step(step)
        if view:
            view.show_answer(search.trace)
        else:
            print(trace_to_json(search.trace))
    finally:
        if args.out:
            save_trace(search.trace, args.out)
