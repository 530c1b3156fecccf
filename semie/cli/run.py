"""Decode one prompt or chat, and show each step."""

import argparse
import itertools
import shlex
import tempfile
from pathlib import Path

from semie.chat import chat_from
from semie.cli.options import add_model_flags, add_setting_flags, given_settings, models_of, settings_of
from semie.cli.overwriting import add_overwrite_flag
from semie.cli.trace_output import TraceOutput, saving_trace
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
    parser.add_argument("--out", type=Path, metavar="FILE", help="save each step here (default: the resumed file)")
    add_overwrite_flag(parser)
    add_setting_flags(parser, SPECS, Settings())


def run(args: argparse.Namespace) -> None:
    from semie.cli.live import LiveView

    earlier = load_trace(args.resume) if args.resume else None
    out = args.out or (args.resume if earlier and earlier.status != "finished" and args.resume.is_file() else None)
    with saving_trace(out, args.overwrite, [args.messages] if args.messages else []) as output:
        search = _resumed(args, earlier, output) if earlier else _started(args, output)
        view = None if args.json else LiveView(search.trace)
        try:
            for step in itertools.chain(search.trace.steps, output.saving(search)):
                if view:
                    view.show_step(step)
        except SemieError as error:
            raise SemieError(f"{error} {_how_to_go_on(search.trace, output)}".strip()) from None
        finally:
            output.save(search.trace, last=True)
            output.tell_what_waits()
    if view:
        view.show_answer(search.trace)
    else:
        print(trace_to_json(search.trace))


def _how_to_go_on(trace: Trace, output: TraceOutput) -> str:
    """Returns advice on how to resume after an error, or "" if there is none.

    If a server or the user's own code may have failed, it saves the steps to a temporary file even without --out.
    """
    if trace.steps and output.keeps_steps:
        return "The same command resumes."
    if not trace.steps or not (trace.served or trace.settings.own_code):
        return ""
    save_trace(trace, path := Path(tempfile.mkdtemp(prefix="semie-")) / "run.json")
    return f"To go on, give --resume {shlex.quote(str(path))} in place of the prompt."


def _started(args: argparse.Namespace, output: TraceOutput) -> Run:
    settings = settings_of(args, Settings())
    prompt = read_messages(args.messages) if args.messages else args.prompt
    output.check_prompt(chat_from(prompt, settings).prompt)  # before the model loads
    models = models_of(args)
    engine = models.engine(args.model, settings.dtype)
    trace = output.resumed(new_trace(engine, prompt, settings))
    scorer, width = models.own_function(settings.scorer), models.own_function(settings.width)
    return Run.of(trace, engine, models.judge, scorer, width)


def _resumed(args: argparse.Namespace, trace: Trace, output: TraceOutput) -> Run:
    given, models = given_settings(args), models_of(args)
    for name, value in given.items():
        if value != (own := getattr(trace.settings, name)):
            raise SemieError(f"A resumed run keeps its settings, and its {name} is {own!r:.100}.")
    if is_plugin(trace.settings.judge) and "judge" not in given:
        # A trace may come from anyone, so it never decides which code runs.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Name it with --judge to run it.")
    if args.model and models.name_of(args.model) != trace.model:
        raise SemieError(f"This run was made with {trace.model}, so it cannot go on with {args.model}.")
    trace = output.resumed(trace)
    scorer, width = models.own_function(given.get("scorer")), models.own_function(given.get("width"))
    return Run.of(trace, models.engine(trace.model, trace.settings.dtype), models.judge, scorer, width)
