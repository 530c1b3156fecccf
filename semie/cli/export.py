"""Write a saved trace as one self-contained page."""

import argparse
from pathlib import Path

from semie.files import check_output, write_whole
from semie.trace.file import load_trace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", type=Path, metavar="TRACE")
    parser.add_argument("--html", type=Path, required=True, metavar="FILE")


def run(args: argparse.Namespace) -> None:
    from semie.view.export import export_html

    trace = load_trace(args.trace)
    check_output(args.html, "an exported run", args.trace)
    write_whole(args.html, export_html(trace).encode())
