"""Prints the seconds that each feature takes in the page, on the command line and in Python."""

import argparse
import tempfile
from pathlib import Path

import semie
from benchmarks.server import chromium, serving
from benchmarks.waits.features import FEATURES
from benchmarks.waits.ways import Ways


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FEATURE", help=f"any of {', '.join(FEATURES)} (default: all)")
    parser.add_argument("--small", action="store_true", help="leave out the large inputs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, serving() as (url, _):
        ways = Ways(browser, url, Path(folder))
        _load_models(ways)
        print("| Feature | Input | Page | Command | Python |\n" + "| --- " * 5 + "|")
        for feature, run, sizes in map(FEATURES.__getitem__, args.names or FEATURES):
            for size, argument in list(sizes.items())[: 1 if args.small else None]:
                ways.seconds.clear()
                run(ways, argument)
                seconds = map(ways.seconds.get, ("page", "command", "python"))
                cells = ["" if each is None else f"{each:.{1 if each < 10 else 0}f}" for each in seconds]
                print("|", " | ".join([feature, size, *cells]), "|", flush=True)


def _load_models(ways: Ways) -> None:
    """Uses each model once, so that loading it is no part of a time in Python."""
    semie.decode(ways.model, None, "Name a colour.", max_tokens=5)
    semie.cluster(["The sky is blue. Grass is green.", "Snow is white. So is milk."], context="The sky is blue.")


main()
