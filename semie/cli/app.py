"""Serve the page."""

import argparse
from pathlib import Path

from semie.cli.options import add_model_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=7860, help="default: 7860")
    add_model_flags(parser)
    parser.add_argument("--judge", metavar="file.py:name", help="offer your own judge in the page")
    parser.add_argument(
        "--recordings", type=Path, metavar="DIR", help="list the traces in DIR beside the recorded runs"
    )


def run(args: argparse.Namespace) -> None:
    from semie.app.host import Host
    from semie.app.page import serve

    serve(Host(args.host, args.port, args.model, args.trust_remote_code, args.judge, args.recordings))
