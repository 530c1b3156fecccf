"""Flags that several commands share."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from semie.engine.hub import Download
from semie.engine.served.server import TIMEOUT_SECONDS, ModelServer
from semie.judges.fitted import with_judge_file
from semie.judges.registry import asks_language_model
from semie.models import Models
from semie.settings import DECODER_DEFAULTS, SPECS, Settings, settings_from
from semie.tables import TableFile
from semie.tables.layouts import parse_columns

_METAVARS = {"system": "TEXT", "prefix": "TEXT", "scorer": "file.py:name"}
_FILE_CHOICES = {"judge": ("file.json", "file.py:name"), "width": ("file.py:name",)}


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        help=(
            "a name on the Hugging Face Hub or the server, or a folder (default: a small model that suits this machine)"
        ),
    )
    parser.add_argument("--trust-remote-code", action="store_true", help="run code that the model brings with it")
    add_server_flags(parser)


def add_server_flags(parser: argparse.ArgumentParser) -> None:
    server = "run language models on this OpenAI-style server, such as http://127.0.0.1:8080/v1 (key: SEMIE_API_KEY)"
    parser.add_argument("--server", metavar="URL", help=server)
    timeout = "how long to wait for each of the server's replies (default: %(default)g)"
    parser.add_argument("--timeout", type=float, default=TIMEOUT_SECONDS, metavar="SECONDS", help=timeout)


def add_column_flag(parser: argparse.ArgumentParser) -> None:
    column = "which of the table's columns to use for a purpose, such as text=response.output; may be repeated"
    parser.add_argument("--column", action="append", default=[], metavar="ROLE=PATH", help=column)


def table_of(args: argparse.Namespace, path: str | None = None) -> TableFile:
    """Returns the table at `path`, or else at the FILE argument, with the columns that --column chose."""
    return TableFile(path or args.file, None, parse_columns(args.column))


def add_setting_flags(parser: argparse.ArgumentParser, names: Iterable[str], defaults: Settings | None) -> None:
    """Adds a flag for each of the named settings.

    A flag that is not given stays out of the parsed namespace. `defaults` is used only for the help text.
    """
    group = parser.add_argument_group("settings")
    for name in (name for name in names if name != "judge_weights"):  # --judge reads the weights from a file
        spec, default = SPECS[name], getattr(defaults, name, None)
        flag = "--" + name.replace("_", "-")
        own = (
            ", but some decoders have another default"
            if any(name in each for each in DECODER_DEFAULTS.values())
            else ""
        )
        help = f"{spec.label}. {spec.help}" + ("" if default is None else f" Default: {default}{own}.")
        if spec.kind is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, default=argparse.SUPPRESS, help=help)
        else:
            choices = "|".join(spec.choices + _FILE_CHOICES.get(name, ()))
            metavar = choices or _METAVARS.get(name, "NAME" if spec.kind is str else "N")
            group.add_argument(flag, type=spec.kind, default=argparse.SUPPRESS, metavar=metavar, help=help)


def settings_of(args: argparse.Namespace, defaults: Settings) -> Settings:
    """Returns `defaults`, adjusted for the chosen decoder and overridden by the flags that were given."""
    given = given_settings(args)
    settings = settings_from(asdict(defaults.for_decoder(given.get("decoder", defaults.decoder))) | given)
    # Fill in the served model's name, so that saved files record which model judged.
    if asks_language_model(settings) and (server := server_of(args)):
        return replace(settings, judge_model=server.name_of(settings.judge_model or getattr(args, "model", None)))
    return settings


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Returns only the settings that were given as flags. A judge's file is read into the settings that it holds."""
    return with_judge_file({name: value for name, value in vars(args).items() if name in SPECS})


def models_of(args: argparse.Namespace) -> Models:
    trusted = args.model if getattr(args, "trust_remote_code", False) else None
    return Models(_DownloadLine(), trusted, None, server_of(args))


def server_of(args: argparse.Namespace) -> ModelServer | None:
    return None if getattr(args, "server", None) is None else ModelServer(args.server, args.timeout)


class _DownloadLine:
    """Prints a download's progress: as one updating line in a terminal, or as a line for each tenth in a log."""

    def __init__(self) -> None:
        self._last: tuple[str, int] | None = None

    def __call__(self, download: Download) -> None:
        in_terminal = sys.stderr.isatty()
        mark = (download.model, (1000 if in_terminal else 10) * download.done // max(1, download.total))
        if mark != self._last:
            self._last = mark
            end = "\r" if in_terminal and download.done < download.total else "\n"
            print(download, end=end, file=sys.stderr, flush=True)
