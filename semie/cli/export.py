"""Write a saved trace as one self-contained page."""

import argparse
from pathlib import Path

from semie.cli.overwriting import add_overwrite_flag
from semie.outputs import write_once
from semie.trace.file import load_trace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", type=Path, metavar="TRACE")
    parser.add_argument("--html", type=Path, required=True, metavar="FILE")
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    from semie.view.export import export_html

    trace = load_trace(args.trace)
    write_once(args.html, export_html(trace).encode(), args.overwrite, [args.trace])
