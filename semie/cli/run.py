"""Decode one prompt or chat, and show each step."""

import argparse
import sys
from pathlib import Path

from semie.chat import Message, chat_from
from semie.cli.options import add_model_flags, add_setting_flags, models_of, settings_of
from semie.cli.outputs import check_output
from semie.search.run import Run, new_trace
from semie.settings import SPECS, Settings
from semie.tables.messages import read_messages
from semie.trace.file import save_trace, trace_to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("prompt", nargs="?", metavar="PROMPT")
    asked.add_argument("--messages", type=Path, metavar="FILE", help="a chat: a JSON list of {role, content}")
    add_model_flags(parser)
    parser.add_argument("--json", action="store_true", help="print the trace, and nothing else")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the trace, even after Ctrl-C")
    add_setting_flags(parser, SPECS, Settings())


def run(args: argparse.Namespace) -> None:
    from semie.cli.live import LiveView

    settings = settings_of(args, Settings())
    prompt = _messages(args.messages) if args.messages else args.prompt
    chat_from(prompt, settings)  # before the model loads
    if args.out:
        check_output(args.out, *filter(None, [args.messages]))
    models = models_of(args)
    engine = models.engine(args.model, settings.dtype)
    start = new_trace(engine, prompt, settings)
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


def _messages(path: Path) -> list[Message]:
    messages, warnings = read_messages(path)
    for warning in warnings:
        print(f"semie: {warning}", file=sys.stderr)
    return messages
