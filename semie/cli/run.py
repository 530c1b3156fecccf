"""Decode one prompt or chat, and show each step."""

import argparse
import itertools
import shlex
import sys
import tempfile
from pathlib import Path

from semie.chat import chat_from
from semie.cli.options import add_model_flags, add_setting_flags, given_settings, models_of, settings_of
from semie.errors import SemieError
from semie.files import check_output
from semie.search.run import Run, new_trace
from semie.settings import SPECS, Settings, is_plugin
from semie.tables.messages import read_messages
from semie.trace import Trace
from semie.trace.file import load_trace, save_trace, trace_to_json
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("prompt", nargs="?", metavar="PROMPT")
    asked.add_argument("--messages", type=Path, metavar="FILE", help="a chat: a JSON list of {role, content}")
    asked.add_argument("--resume", type=Path, metavar="TRACE", help="go on with a saved run, with its own settings")
    add_model_flags(parser)
    parser.add_argument("--json", action="store_true", help="print the trace, and nothing else")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save each step here (default: the resumed file)")
    add_setting_flags(parser, SPECS, Settings())


def run(args: argparse.Namespace) -> None:
    from semie.cli.live import LiveView

    earlier = load_trace(args.resume) if args.resume else None
    out = args.out or (args.resume if earlier and earlier.status != "finished" and args.resume.is_file() else None)
    meanwhile = out and _for_unfinished_steps(out, args.messages)
    search = _resumed(args, earlier) if earlier else _started(args)
    view = None if args.json else LiveView(search.trace)
    try:
        for number, step in enumerate(itertools.chain(search.trace.steps, search), 1):
            # Writing a long run after every step would take longer than the steps. A kill costs it at most 1%.
            if meanwhile and number > len(earlier.steps if earlier else ()) and number % (1 + number // 100) == 0:
                save_trace(search.trace, meanwhile)
            if view:
                view.show_step(step)
    except SemieError as error:
        if not search.trace.steps or not (search.trace.served or search.trace.settings.own_code or meanwhile):
            raise
        meanwhile = meanwhile or Path(tempfile.mkdtemp(prefix="semie-")) / "run.json"  # the fault may be mended
        resume = f"To go on, give --resume {shlex.quote(str(meanwhile))} in place of the prompt."
        raise SemieError(f"{error} {resume}") from None
    finally:
        _save(search.trace, out, meanwhile)
    if view:
        view.show_answer(search.trace)
    else:
        print(trace_to_json(search.trace))


def _for_unfinished_steps(out: Path, messages: Path | None) -> Path | None:
    """`out`, or a file beside it: only a finished run replaces a finished one. A pipe can be written only once."""
    check_output(out, "a trace", *filter(None, [messages]))
    if out.is_file() and out.stat().st_size and load_trace(out).status == "finished":
        return _for_unfinished_steps(out.with_stem(f"{out.stem}.unfinished"), messages)
    return out if out.is_file() or not out.exists() else None


def _save(trace: Trace, out: Path | None, meanwhile: Path | None) -> None:
    if trace.steps and (path := out if trace.status == "finished" else meanwhile or out):
        save_trace(trace, path)
        if meanwhile and meanwhile != path:
            meanwhile.unlink(missing_ok=True)
        elif out and out != path:
            print(one_line(f"{out} keeps its finished run. The new steps are in {path}."), file=sys.stderr)


def _started(args: argparse.Namespace) -> Run:
    settings = settings_of(args, Settings())
    prompt = read_messages(args.messages) if args.messages else args.prompt
    chat_from(prompt, settings)  # before the model loads
    models = models_of(args)
    engine = models.engine(args.model, settings.dtype)
    scorer, width = models.own_function(settings.scorer), models.own_function(settings.width)
    return Run.of(new_trace(engine, prompt, settings), engine, models.judge, scorer, width)


def _resumed(args: argparse.Namespace, trace: Trace) -> Run:
    given, models = given_settings(args), models_of(args)
    for name, value in given.items():
        if value != (own := getattr(trace.settings, name)):
            raise SemieError(f"A resumed run keeps its settings, and its {name} is {own!r:.100}.")
    if is_plugin(trace.settings.judge) and "judge" not in given:
        # A trace may come from anyone, so it never decides which code runs.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Name it with --judge to run it.")
    if args.model and models.name_of(args.model) != trace.model:
        raise SemieError(f"This run was made with {trace.model}, so it cannot go on with {args.model}.")
    scorer, width = models.own_function(given.get("scorer")), models.own_function(given.get("width"))
    return Run.of(trace, models.engine(trace.model, trace.settings.dtype), models.judge, scorer, width)
