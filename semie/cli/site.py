"""Write the page as static files, which any web host can serve."""

import argparse
from pathlib import Path

from semie.cli.overwriting import add_overwrite_flag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write; other files there stay")
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="list the traces in DIR as recorded runs")
    parser.add_argument("--results", type=Path, metavar="DIR", help="show this results folder, or those in it")
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    from semie.app.site.build import script_files, site_files
    from semie.app.site.folder import check_site, write_site

    sources = f"{args.recordings}\n{args.results}"
    expected = {**script_files(), "replies/any": None, "index.html": None}
    check_site(args.folder, expected, sources, args.overwrite)  # before the long build
    files = site_files(args.recordings, args.results)
    write_site(args.folder, files, sources, args.overwrite)
    print(f"Wrote {len(files)} files, {sum(map(len, files.values())) / 1e6:.1f} MB, to {args.folder}.")
    print("To look at them, run python3 -m http.server there, and go to http://localhost:8000.")
