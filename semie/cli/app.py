"""Serve the page."""

import argparse
import gc
import os
from pathlib import Path

from semie.cli.options import add_model_flags, server_of
from semie.errors import SemieError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=7860, help="default: 7860")
    add_model_flags(parser)
    parser.add_argument("--offer", action="append", default=[], metavar="MODEL", help="list this model too; repeatable")
    parser.add_argument("--judge", metavar="file.py:name", help="offer your own judge in the page")
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="list the traces in DIR as recorded runs")
    parser.add_argument("--auth", metavar="[USER:]PASSWORD", help="ask for a password (or set SEMIE_AUTH)")
    parser.add_argument("--share", action="store_true", help="also serve through a public Gradio link")


def run(args: argparse.Namespace) -> None:
    from semie.app.server.host import Host

    auth = os.environ.get("SEMIE_AUTH") or None if args.auth is None else args.auth
    if auth is not None and not auth.split(":", 1)[-1]:
        raise SemieError("--auth needs a password that is not empty.")
    # Asked now, so that a wrong address, key or name stops the host and not a visitor.
    server = server_of(args)
    engine = server.engine(args.model) if server else None
    host = Host(
        address=args.host,
        port=args.port,
        model=engine.name if engine else args.model,
        offered=tuple(map(server.name_of, args.offer) if server else args.offer),
        trust_remote_code=args.trust_remote_code,
        judge=args.judge,
        recordings=args.recordings,
        auth=auth,
        share=args.share,
        server=server,
        served=engine.served if engine else None,
    )
    # Gradio's modules live as long as the server, and searching them for garbage slows the start.
    gc.disable()
    try:
        from semie.app.page import serve

        gc.freeze()
    finally:
        gc.enable()
    serve(host)
