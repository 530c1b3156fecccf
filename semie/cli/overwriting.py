"""Helpers for the commands that write a file. The rule for when an output may be replaced is in semie/outputs.py."""

import argparse
from dataclasses import asdict
from typing import Any

from semie.outputs import differences
from semie.settings import Settings


def add_overwrite_flag(parser: argparse.ArgumentParser) -> None:
    help = "replace the output even if another command, input or setting made it"
    parser.add_argument("--overwrite", action="store_true", help=help)


def for_a_receipt(settings: Settings, defaults: Settings) -> dict[str, Any]:
    """Returns the settings that differ from the defaults, to record in an output's receipt.

    Defaults are left out, so that a setting added in a later release does not invalidate the receipt.
    """
    return {name: value for name, (_, value) in differences(asdict(defaults), asdict(settings)).items()}
