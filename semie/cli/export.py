"""Write a saved trace as one self-contained page, or its whole figure as an SVG file."""

import argparse
from pathlib import Path

from semie.cli.overwriting import add_overwrite_flag
from semie.outputs import write_once
from semie.trace.file import load_trace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", type=Path, metavar="TRACE")
    kinds = parser.add_mutually_exclusive_group(required=True)
    kinds.add_argument("--html", type=Path, metavar="FILE", help="a page that plays the run")
    kinds.add_argument("--svg", type=Path, metavar="FILE", help="a figure of every step, for a paper or a slide")
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    from semie.view.export import export_html, export_svg

    trace = load_trace(args.trace)
    text = export_html(trace) if args.html else export_svg(trace)
    write_once(args.html or args.svg, text.encode(), args.overwrite, [args.trace])
