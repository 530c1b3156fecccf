"""Serve the page."""

import argparse
import gc
import os
from dataclasses import replace
from pathlib import Path

from semie.cli.options import add_model_flags, given_settings, server_of
from semie.engine.device_choice import named_device
from semie.engine.served.allowance import REQUESTS_AN_HOUR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=7860, help="default: 7860")
    add_model_flags(parser)
    parser.add_argument(
        "--offer",
        action="append",
        default=[],
        metavar="MODEL",
        help="add this model to the page's list; may be repeated",
    )
    parser.add_argument(
        "--judge",
        metavar="file.json|file.py:name",
        help="a judge's file from semie fit to start with, or your own function to list under Settings",
    )
    parser.add_argument("--scorer", metavar="file.py:name", help="offer your own scorer, under Settings")
    parser.add_argument(
        "--width", metavar="file.py:name", help="your own rule for the number of branches, to list under Settings"
    )
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="list the traces in DIR as recorded runs")
    parser.add_argument("--auth", metavar="[USER:]PASSWORD", help="ask for a password (or set SEMIE_AUTH)")
    token = "print a secret link that logs you in as the owner, also through a proxy such as Jupyter's"
    parser.add_argument("--token", action="store_true", help=token)
    parser.add_argument("--share", action="store_true", help="also serve through a public Gradio link")
    allowance = "the requests an hour that all visitors together may make with SEMIE_API_KEY (default: %(default)s)"
    parser.add_argument("--allowance", type=int, default=REQUESTS_AN_HOUR, metavar="N", help=allowance)


def run(args: argparse.Namespace) -> None:
    from semie.app.server.host import Host
    from semie.app.server.token_gate import new_token

    judge = given_settings(args)
    host = Host(
        address=args.host,
        port=args.port,
        model=args.model,
        offered=tuple(args.offer),
        trust_remote_code=args.trust_remote_code,
        judge=judge["judge"],
        judge_weights=judge.get("judge_weights"),
        scorer=args.scorer,
        width=args.width,
        recordings=args.recordings,
        auth=os.environ.get("SEMIE_AUTH") or None if args.auth is None else args.auth,
        token=new_token() if args.token else None,
        share=args.share,
        server=server_of(args),
        allowance=args.allowance,
    )
    if named_device() not in (None, "cpu"):
        from semie.engine.runtime import best_device  # only here, since importing torch delays the start

        best_device()  # so that a missing GPU stops the server's start, and not a visitor's run
    # Contact the model server now, so that a wrong address, key or name stops the start and not a visitor's run.
    if host.server:
        engine, *others = map(host.server.engine, (args.model, *args.offer))
        host = replace(host, model=engine.name, offered=tuple(each.name for each in others), served=engine.served)
    # Gradio's modules live as long as the server, and searching them for garbage slows the start.
    gc.disable()
    try:
        from semie.app.page import serve

        gc.freeze()
    finally:
        gc.enable()
    serve(host)
