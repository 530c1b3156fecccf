"""Decode one prompt or chat, and show each step."""

import argparse
import itertools
import shlex
import sys
import tempfile
from pathlib import Path

from semie.chat import Message, chat_from
from semie.cli.options import add_model_flags, add_setting_flags, given_settings, models_of, settings_of
from semie.cli.outputs import check_output
from semie.errors import SemieError
from semie.search.run import Run, new_trace
from semie.settings import SPECS, Settings, is_plugin
from semie.tables.messages import read_messages
from semie.trace import Trace
from semie.trace.file import load_trace, save_trace, trace_to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("prompt", nargs="?", metavar="PROMPT")
    asked.add_argument("--messages", type=Path, metavar="FILE", help="a chat: a JSON list of {role, content}")
    asked.add_argument("--resume", type=Path, metavar="TRACE", help="go on with a saved run, with its own settings")
    add_model_flags(parser)
    parser.add_argument("--json", action="store_true", help="print the trace, and nothing else")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the trace, even after Ctrl-C")
    add_setting_flags(parser, SPECS, Settings())


def run(args: argparse.Namespace) -> None:
    from semie.cli.live import LiveView

    if args.out:
        check_output(args.out, *filter(None, [args.messages]))
    search = _resumed(args) if args.resume else _started(args)
    view = None if args.json else LiveView(search.trace)
    try:
        for step in itertools.chain(search.trace.steps, search):
            if view:
                view.show_step(step)
        if view:
            view.show_answer(search.trace)
        else:
            print(trace_to_json(search.trace))
    except SemieError as error:
        if not search.trace.served or not search.trace.steps:
            raise
        raise SemieError(f"{error} {_how_to_resume(search.trace, args.out)}") from None
    finally:
        if args.out:
            save_trace(search.trace, args.out)


def _started(args: argparse.Namespace) -> Run:
    settings = settings_of(args, Settings())
    prompt = _messages(args.messages) if args.messages else args.prompt
    chat_from(prompt, settings)  # before the model loads
    models = models_of(args)
    engine = models.engine(args.model, settings.dtype)
    return Run.of(new_trace(engine, prompt, settings), engine, models.judge)


def _resumed(args: argparse.Namespace) -> Run:
    trace, given, models = load_trace(args.resume), given_settings(args), models_of(args)
    for name, value in given.items():
        if value != (own := getattr(trace.settings, name)):
            raise SemieError(f"A resumed run keeps its settings, and its {name} is {own!r:.100}.")
    if is_plugin(trace.settings.judge) and "judge" not in given:
        # A trace may come from anyone, so it never decides which code runs.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Name it with --judge to run it.")
    if args.model and models.name_of(args.model) != trace.model:
        raise SemieError(f"This run was made with {trace.model}, so it cannot go on with {args.model}.")
    return Run.of(trace, models.engine(trace.model, trace.settings.dtype), models.judge)


def _how_to_resume(trace: Trace, out: Path | None) -> str:
    """A server may come back, so the steps are kept even if no file was named."""
    if out is None:
        save_trace(trace, out := Path(tempfile.mkdtemp(prefix="semie-")) / "run.json")
    return f"To go on, give --resume {shlex.quote(str(out))} in place of the prompt."


def _messages(path: Path) -> list[Message]:
    messages, warnings = read_messages(path)
    for warning in warnings:
        print(f"semie: {warning}", file=sys.stderr)
    return messages
