"""The `semie` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import errno
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from typing import NoReturn

from semie.engine.device_choice import name_device
from semie.errors import SemieError
from semie.view.terminal import one_line

_COMMANDS = "app run forks ask cluster score fit rejudge bench report grade export site download doctor".split()
_WITHOUT_MODELS = ("report", "export", "site")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SemieError(f"{message} (see `{self.prog} --help`)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status. With no command, it serves the page."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:  # the process is the command's own
        _spare_the_collector()
    if words[:1] == ["--version"]:
        print(f"semie {version('semie-explorer')}")
        return 0
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "app")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show Ĥ
    try:
        args = _parser().parse_args(words)
        if getattr(args, "device", None) is not None:
            name_device(args.device)
        with nullcontext() if words[0] == "app" else _sigterm_as_ctrl_c():
            args.handler(args)
        sys.stdout.flush()
    except SemieError as error:
        print(f"semie: {one_line(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the pipe's reader has exited, as `head` does
        _drop_output()
        return 141
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        _drop_output()
        print(
            f"semie: Cannot write {one_line(str(error.filename or 'the output'))}: {error.strerror}.", file=sys.stderr
        )
        return 2
    return 0


def _spare_the_collector() -> None:
    """Saves the two seconds that Python's garbage collector spends on the objects of torch and transformers.

    It collects young objects less often, and old ones about as often as usual. At exit it collects nothing.
    """
    gc.set_threshold(20_000, 2, 2)
    atexit.register(gc.freeze)


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """Treats SIGTERM as Ctrl-C, so that a job scheduler's stop also saves the work.

    It does nothing outside the main thread, because only that thread gets signals.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _drop_output() -> None:
    """Redirects standard output to the null device, so that Python does not fail again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="semie", description="Run, watch and debug SEMIE. With no command, serve the page.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = importlib.import_module(f"semie.cli.{name}")
        summary = (module.__doc__ or "").strip().splitlines()[0]
        # Abbreviated flags would stop working as soon as a later release adds a similar one.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.add_arguments(command)
        if name not in _WITHOUT_MODELS:
            device = "where the models and judges run (or set SEMIE_DEVICE; default: a GPU if there is one)"
            command.add_argument("--device", metavar="cpu|cuda|cuda:N|mps", help=device)
        command.set_defaults(handler=module.run)
    return parser
